"""Which recipes and boxes a run is scored on."""

from collections.abc import Sequence

from cookref.corpus.corpus import Corpus
from cookref.corpus.scored_boxes import GoldBox
from cookref.errors import CookrefError
from cookref.recipe.records import Recipe


def scored_recipes(corpus: Corpus, split: str) -> list[Recipe]:
    """A corpus or a language with no recipes in the split is scored on dev."""
    if not (recipes := corpus.split(split)):
        raise CookrefError(
            f"The corpus has no {split} recipes. Put some in a folder named {split}."
        )
    parts = set(map(corpus.part_of, recipes))
    return recipes + [own for own in corpus.split("dev") if corpus.part_of(own) not in parts]


def box_lists(boxes: Sequence[GoldBox], corpus: Corpus, split: str) -> dict[str, list[GoldBox]]:
    """The split's own boxes, and those on which the localizer is calibrated."""
    return {
        split: [box for box in boxes if corpus.splits[box.video_id] == split],
        "tuning": tuning_boxes(boxes, corpus),
    }


def tuning_boxes(boxes: Sequence[GoldBox], corpus: Corpus) -> list[GoldBox]:
    """YouCook2-BB's, on videos that no corpus holds out."""
    return [b for b in boxes if b.source == "youcook2-bb" and corpus.splits[b.video_id] == "train"]
