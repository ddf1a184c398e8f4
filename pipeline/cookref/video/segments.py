"""The parts of a video that recipes' steps lie in."""

from collections.abc import Iterable

from cookref.recipe.records import Recipe, Segment


def segments_of(recipes: Iterable[Recipe]) -> list[Segment]:
    """Each once: translations share theirs."""
    return list(dict.fromkeys(s.segment for r in recipes for s in r.steps if s.segment))
