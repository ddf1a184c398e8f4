"""Run the frozen encoder layers over every recipe."""

from cookref.corpus.store import read_corpus
from cookref.text.params import TextFeatureParams
from cookref.text.store import write_text_features
from stages._stage import CORPUS, FEATURES, read_params, run


def main() -> None:
    recipes = read_corpus(CORPUS / "recipes").recipes
    write_text_features(recipes, read_params(TextFeatureParams), FEATURES / "text_features")


if __name__ == "__main__":
    run(main)
