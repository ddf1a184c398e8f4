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
    """What a mention refers to: another mention by its id, or the result of an action.

    A result has its step's number, and the action's id if the recipe has actions.
    """

    mention: str | None = None
    step: int | None = None
    relation: Relation | None = None
    score: float | None = None
    action: str | None = None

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
    action: str | None = None
    entries: tuple[int, ...] = ()  # Positions in the recipe's ingredient list.
    track: tuple[Box, ...] = ()  # Its box in each sampled frame of its step that shows it.


@dataclass(frozen=True, slots=True)
class Action:
    """A verb of the cook's. `inputs` are the earlier actions whose results it takes up."""

    id: str
    verb: tuple[int, int]
    inputs: tuple[str, ...] = ()
    ingredients: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Ingredient:
    """An entry of the ingredient list. `span` is the part of `text` that names the food."""

    text: str
    name: str | None = None
    span: tuple[int, int] | None = None
    actions: tuple[str, ...] = ()  # Those that bring it in.

    def __post_init__(self) -> None:
        if self.span:
            _check_span(*self.span, "an ingredient's name", self.text)

    @property
    def phrase(self) -> str:
        """The name as it was written: "tomatoes" in "2 ripe tomatoes, chopped"."""
        return self.text[slice(*self.span)] if self.span else self.text


@dataclass(frozen=True, slots=True)
class Step:
    """One instruction, with its mentions and actions in the order of the text."""

    text: str
    mentions: tuple[Mention, ...] = ()
    segment: Segment | None = None
    verb: tuple[int, int] | None = None  # Of its last action.
    actions: tuple[Action, ...] = ()
    is_talk: bool | None = None  # Whether it was said and holds no action. None if it was written.

    def __post_init__(self) -> None:
        for mention in self.mentions:
            _check_span(mention.start, mention.end, f"mention {mention.id}", self.text)
        for action in self.actions:
            _check_span(*action.verb, f"action {action.id}", self.text)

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
    ingredients: tuple[Ingredient, ...] = ()

    def __post_init__(self) -> None:
        mentions = self._distinct([mention.id for _, mention in self.mentions()], "a mention")
        actions = self._distinct([action.id for _, action in self.actions()], "an action")
        for _, mention in self.mentions():
            for link in mention.antecedents:
                if link.mention not in mentions and link.step not in range(len(self.steps)):
                    self._refuse(f"mention {mention.id}", link)
            for action in (mention.action, *(link.action for link in mention.antecedents)):
                if action is not None and action not in actions:
                    self._refuse(f"mention {mention.id}", f"action {action}")
            for entry in mention.entries:
                if entry not in range(len(self.ingredients)):
                    self._refuse(f"mention {mention.id}", f"ingredient {entry}")
        for _, own in self.actions():
            for unknown in set(own.inputs) - actions:
                self._refuse(f"action {own.id}", f"action {unknown}")

    def _distinct(self, ids: list[str], what: str) -> set[str]:
        if len(known := set(ids)) < len(ids):
            raise ValueError(f"recipe {self.id} uses {what} id twice")
        return known

    def _refuse(self, source: str, target: object) -> None:
        raise ValueError(f"{source} of recipe {self.id} links to {target}, which does not exist")

    def actions(self) -> Iterator[tuple[int, Action]]:
        """Every action, with the number of its step."""
        for number, step in enumerate(self.steps):
            for action in step.actions:
                yield number, action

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

    def with_actions(self, actions: Iterable[Action]) -> Self:
        """A copy in which each given action replaces the one with its id."""
        new = {action.id: action for action in actions}
        steps = (
            replace(step, actions=tuple(new.get(old.id, old) for old in step.actions))
            for step in self.steps
        )
        return replace(self, steps=tuple(steps))


def _check_span(start: int, end: int, owner: str, text: str) -> None:
    if not 0 <= start < end <= len(text):
        raise ValueError(
            f"span [{start}, {end}) of {owner} does not fit {text!r}: "
            f"need 0 <= start < end <= {len(text)}, in characters"
        )
