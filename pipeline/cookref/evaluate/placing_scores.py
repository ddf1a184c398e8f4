"""How well written steps are placed by what is said, and a wrong pairing is noticed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cookref.evaluate.intervals import Fractions, interval
from cookref.evaluate.links import percent
from cookref.recipe.records import Recipe, Segment
from cookref.runtime.progress import progress
from cookref.speech.placing import place

Pair = tuple[Recipe, Recipe]  # Written, with the true segments; and spoken, as timed steps.


def score_placing(pairs: Sequence[Pair], dishes: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Percentages with their intervals. A step that is given no time counts as wrong.

    Each recipe also meets the captions of the next pair of another dish. `dishes` gives the dish
    of each written recipe's id; without it, every id is a dish of its own.
    """
    placed: list[tuple[int, int]] = []
    refused: list[tuple[int, int]] = []
    noticed: list[tuple[int, int]] = []
    kinds = [(dishes or {}).get(written.id, written.id) for written, _ in pairs]
    for number, (written, spoken) in enumerate(progress(pairs, "Placing")):
        segments = _segments(written, spoken)
        known = [(s.segment, own) for s, own in zip(written.steps, segments, strict=True)]
        hits = [_has_middle(true, own) for true, own in known if true]
        placed.append((sum(hits), len(hits)))
        refused.append((not any(segments), 1))
        later = (*range(number + 1, len(pairs)), *range(number))
        if (other := next((n for n in later if kinds[n] != kinds[number]), None)) is not None:
            noticed.append((not any(_segments(written, pairs[other][1])), 1))
    scores = {"placed": placed, "other_dish_noticed": noticed, "own_refused": refused}
    return {name: _share(fractions) for name, fractions in scores.items() if fractions}


def _segments(written: Recipe, spoken: Recipe) -> list[Segment | None]:
    untimed = replace(written, steps=tuple(replace(step, segment=None) for step in written.steps))
    return [step.segment for step in place(untimed, None, spoken).steps]


def _has_middle(true: Segment, own: Segment | None) -> bool:
    if own is None:
        return False
    return true.start_seconds <= (own.start_seconds + own.end_seconds) / 2 < true.end_seconds


def _share(fractions: Fractions) -> dict[str, Any]:
    right, count = map(sum, zip(*fractions, strict=True))
    return {"percent": percent(right, count), "interval": interval(fractions), "count": count}
