"""A recipe and what its phrases refer to. Gold annotations and predictions share these records."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

Kind = Literal["nominal", "pronoun", "zero"]
Relation = Literal["coreference", "near_identity", "bridging"]


@dataclass(frozen=True, slots=True)
class Segment:
    """The part of a video that shows one step; the end is exclusive."""

    start_seconds: float
    end_seconds: float
    estimated: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.start_seconds < self.end_seconds < math.inf:
            raise ValueError(f"{self}: need finite times with 0 <= start < end")

    def among(self, ascending_seconds: Sequence[float]) -> range:
        """The positions of the times that lie inside."""
        bounds = self.start_seconds, self.end_seconds
        return range(*(bisect_left(ascending_seconds, bound) for bound in bounds))


@dataclass(frozen=True, slots=True)
class Box:
    """Where an object is at one moment, in the pixels of the video as a player shows it."""

    time_seconds: float
    xyxy: tuple[int, int, int, int]
    score: float


@dataclass(frozen=True, slots=True)
class Antecedent:
    """What a mention refers to: another mention by its id, or the result of a whole step."""

    mention: str | None = None
    step: int | None = None
    relation: Relation | None = None
    score: float | None = None

    def __post_init__(self) -> None:
        if (self.mention is None) == (self.step is None):
            raise ValueError(f"{self}: give either a mention or a step")


@dataclass(frozen=True, slots=True)
class Mention:
    """A phrase of a step. Offsets count characters; a zero anaphor points at its verb."""

    id: str
    kind: Kind
    start: int
    end: int
    antecedents: tuple[Antecedent, ...] = ()
    is_food: bool | None = None
    ingredients: tuple[str, ...] = ()
    box: Box | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """One instruction, with its mentions in the order of the text."""

    text: str
    mentions: tuple[Mention, ...] = ()
    segment: Segment | None = None
    verb: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for mention in self.mentions:
            if not 0 <= mention.start < mention.end <= len(self.text):
                raise ValueError(
                    f"span [{mention.start}, {mention.end}) of mention {mention.id} does not fit "
                    f"{self.text!r}: need 0 <= start < end <= {len(self.text)}, in characters"
                )

    def phrase(self, mention: Mention) -> str:
        """The mention's own words, or its verb for a zero anaphor."""
        return self.text[mention.start : mention.end]


@dataclass(frozen=True)
class Recipe:
    """Steps in order, counted from 0. In a corpus, `id` is the id of the video."""

    id: str
    steps: tuple[Step, ...]
    language: str | None = None
    title: str | None = None

    def __post_init__(self) -> None:
        ids = [mention.id for _, mention in self.mentions()]
        known = set(ids)
        if len(known) < len(ids):
            raise ValueError(f"recipe {self.id} uses a mention id twice")
        for _, mention in self.mentions():
            for link in mention.antecedents:
                if link.mention not in known and link.step not in range(len(self.steps)):
                    raise ValueError(
                        f"mention {mention.id} of recipe {self.id} links to {link}, "
                        "which does not exist"
                    )

    def mentions(self) -> Iterator[tuple[int, Mention]]:
        """Every mention, with the number of its step."""
        for number, step in enumerate(self.steps):
            for mention in step.mentions:
                yield number, mention

    def with_mentions(self, mentions: Iterable[Mention]) -> Self:
        """A copy in which each given mention replaces the one with its id."""
        new = {mention.id: mention for mention in mentions}
        steps = (
            replace(step, mentions=tuple(new.get(old.id, old) for old in step.mentions))
            for step in self.steps
        )
        return replace(self, steps=tuple(steps))
