"""Resolve the split that is scored."""

from cookref.corpus.scored_boxes import read_boxes
from cookref.corpus.store import read_corpus
from cookref.evaluate.params import EvaluateParams
from cookref.link.examples import FeatureStores
from cookref.resolve.corpus_links import predict
from cookref.runtime.device import make_repeatable
from stages._stage import CORPUS, FEATURES, MODEL, PREDICTIONS, read_params, run


def main() -> None:
    make_repeatable()
    corpus, boxes = read_corpus(CORPUS / "recipes"), read_boxes(FEATURES / "scored_boxes.parquet")
    predict(
        MODEL,
        corpus,
        read_params(EvaluateParams).split,
        boxes,
        FeatureStores(FEATURES),
        PREDICTIONS,
    )


if __name__ == "__main__":
    run(main)
