"""Joining the box sets' objects to the corpus's mentions: by sentence, then by phrase."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from cookref.corpus.box_sets import Track
from cookref.recipe.records import Mention, Recipe, Step
from cookref.store.tables import Table
from cookref.text.lexicon import is_in

BOXES = Table(
    "boxes",
    {
        "source": pa.string(),
        "video_id": pa.string(),
        "track": pa.int32(),
        "mention": pa.string(),
        "label": pa.string(),
        "time_seconds": pa.float64(),
        "xyxy": pa.list_(pa.float64(), 4),
        "state": pa.string(),
    },
)
_SAME_SENTENCE = 0.6


def write_boxes(tracks: Iterable[Track], recipes: Sequence[Recipe], path: Path) -> Counter[str]:
    """Write the boxes that join a mention, and count what became of each."""
    english = {recipe.id: recipe for recipe in recipes if recipe.language == "en"}
    rows: list[dict[str, Any]] = []
    outcomes: Counter[str] = Counter()
    for number, track in enumerate(tracks):
        matches, failure = _matches(track, english.get(track.video_id))
        own = {
            "source": track.source,
            "video_id": track.video_id,
            "track": number,
            "label": track.phrase,
        }
        for sighting in track.sightings:
            outcomes[f"{track.source}: {failure or f'joined, {sighting.state}'}"] += 1
            if matches and sighting.state != "unusable":
                # Time only settles ties, as between two steps that both say "Stir."
                _, mention = min(
                    matches, key=lambda match: _seconds_off(match[0], sighting.time_seconds)
                )
                rows.append(own | asdict(sighting) | {"mention": mention.id})
    BOXES.write_rows(path, rows)
    return outcomes


def _matches(track: Track, recipe: Recipe | None) -> tuple[list[tuple[Step, Mention]], str]:
    """The mentions that fit best, or why there are none."""
    if recipe is None:
        return [], "the video is not in the corpus"
    if track.phrase is None:
        return [], "an unspoken argument that is not the object"
    sentence, phrase, verb = stems(track.sentence), stems(track.phrase), stems(track.verb)
    steps = [
        step for step in recipe.steps if _overlap(stems(step.text), sentence) >= _SAME_SENTENCE
    ]
    if not steps:
        return [], "no step has the sentence"
    ranked: dict[tuple[float, ...], list[tuple[Step, Mention]]] = {}
    for step in steps:
        words = stems(step.text)
        same_verb = bool(verb & words)
        for mention in step.mentions:
            own = stems(step.phrase(mention))
            if (
                (not track.phrase and same_verb)
                if mention.kind == "zero"
                else _overlap(own, phrase) > 0.5
            ):
                rank = _overlap(words, sentence), same_verb, -len(own ^ phrase)
                ranked.setdefault(rank, []).append((step, mention))
    if not ranked:
        return [], "no mention has the phrase" if track.phrase else "the step has no zero anaphor"
    return ranked[max(ranked)], ""


def stems(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    return {
        re.sub(r"(ies|es|s|e|y)$", "", word) for word in words if not is_in("articles", word, "en")
    }


def _overlap(a: set[str], b: set[str]) -> float:
    """The share of the smaller set that the other has too: the corpus splits long sentences."""
    return len(a & b) / max(min(len(a), len(b)), 1)


def _seconds_off(step: Step, time: float) -> float:
    if step.segment is None:
        return float("inf")
    return max(step.segment.start_seconds - time, time - step.segment.end_seconds, 0)
