"""Captions with no punctuation, as automatic ones are."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cookref.recipe.records import Recipe


class SpokenWord(NamedTuple):
    text: str
    start_seconds: float
    end_seconds: float


@dataclass(frozen=True)
class Transcript(Recipe):
    """Its steps are its cues, until a model cuts its words into sentences."""

    words: tuple[SpokenWord, ...] = field(default=(), repr=False)
    cue_lengths: tuple[int, ...] = field(default=(), repr=False)  # In words.
