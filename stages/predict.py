"""Resolve the split that is scored."""

from cookref.core.device import make_repeatable
from cookref.corpus.scored_boxes import read_boxes
from cookref.corpus.store import read_corpus
from cookref.inference.examples import Stores
from cookref.inference.prediction import predict
from cookref.scoring.params import EvaluateParams
from stages._stage import CORPUS, FEATURES, MODEL, PREDICTIONS, read_params, run


def main() -> None:
    make_repeatable()
    corpus, boxes = read_corpus(CORPUS / "recipes"), read_boxes(FEATURES / "scored_boxes.parquet")
    predict(MODEL, corpus, read_params(EvaluateParams).split, boxes, Stores(FEATURES), PREDICTIONS)


if __name__ == "__main__":
    run(main)
