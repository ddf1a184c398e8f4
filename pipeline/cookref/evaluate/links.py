"""The strict score: micro precision, recall and F1 over (anaphor, antecedent) pairs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cookref.errors import CookrefError
from cookref.recipe.records import Antecedent, Kind, Mention, Recipe, Relation


class Place(NamedTuple):
    """What must agree for two things to match: a span exactly, a zero anaphor by its step.

    In a step with several gold actions, a zero anaphor and a result must also have the same action.
    """

    step: int
    what: str  # "span", "zero" or "step"
    start: int = 0
    end: int = 0
    action: int = 0


@dataclass(frozen=True, slots=True)
class Link:
    anaphor: Place
    antecedent: Place
    kind: Kind = field(compare=False)
    relation: Relation | None = field(compare=False)
    score: float | None = field(compare=False)
    words: int = field(compare=False)  # Of the longer of its two mentions.

    @property
    def distance(self) -> int:
        return self.anaphor.step - self.antecedent.step


@dataclass(frozen=True, slots=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return percent(*self.f1_fraction)

    @property
    def f1_fraction(self) -> tuple[int, int]:
        return 2 * self.correct, self.predicted + self.gold

    def figures(self, prefix: str = "") -> dict[str, Any]:
        return {prefix + name: getattr(self, name) for name in ("f1", "precision", "recall")}


FAR_STEPS = 6  # Distances from here on are shown as one.
Pair = tuple[Recipe, Recipe]  # Gold and predicted.
Filter = Callable[[Link], bool]


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0


def matched_actions(gold: Recipe, predicted: Recipe) -> dict[str, int]:
    """The number of the gold action whose verb each predicted one overlaps, one to one."""
    matches, first = {}, 0
    for right, said in zip(gold.steps, predicted.steps, strict=False):
        free = dict(enumerate(right.actions, start=first))
        for action in said.actions:
            start, end = action.verb
            overlapping = (
                n for n, own in free.items() if own.verb[0] < end and start < own.verb[1]
            )
            if (number := next(overlapping, None)) is not None:
                matches[action.id] = number
                del free[number]
        first += len(right.actions)
    return matches


def place(step: int, mention: Mention) -> Place:
    if mention.kind == "zero":
        return Place(step, "zero")
    return Place(step, "span", mention.start, mention.end)


def target_of(link: Antecedent) -> str | tuple[int, str | None]:
    """Its key in `places_of`."""
    return link.mention or "" if link.step is None else (link.step, link.action)


def places_of(recipe: Recipe, gold: Recipe) -> dict[str | tuple[int, str | None], Place]:
    """Of each mention by its id, and of each result that is linked to by its step and action."""
    numbers = matched_actions(gold, recipe)
    several = {number for number, step in enumerate(gold.steps) if len(step.actions) > 1}

    def at_action(own: Place, action: str | None) -> Place:
        is_ambiguous = own.what != "span" and own.step in several
        return own._replace(action=numbers.get(action or "", -1)) if is_ambiguous else own

    links = (link for _, mention in recipe.mentions() for link in mention.antecedents)
    return {m.id: at_action(place(step, m), m.action) for step, m in recipe.mentions()} | {
        target_of(a): at_action(Place(a.step, "step"), a.action)
        for a in links
        if a.step is not None
    }


def links_of(recipe: Recipe, gold: Recipe | None = None) -> list[Link]:
    """`gold` is given for a prediction."""
    places = places_of(recipe, gold or recipe)
    words = {
        m.id: 1 if m.kind == "zero" else len(recipe.steps[step].phrase(m).split())
        for step, m in recipe.mentions()
    }
    return [
        Link(
            places[mention.id],
            places[target_of(link)],
            mention.kind,
            link.relation,
            link.score,
            max(words[mention.id], words.get(link.mention or "", 0)),
        )
        for _, mention in recipe.mentions()
        for link in mention.antecedents
    ]


def count(gold: Iterable[object], predicted: Iterable[object]) -> Counts:
    right, said = Counter(gold), Counter(predicted)
    return Counts((right & said).total(), said.total(), right.total())


def count_links(pairs: Iterable[Pair], keep: Filter = bool) -> Counts:
    """Over (gold, predicted) recipes; `keep` selects the links that count on both sides."""
    own = (count(*(filter(keep, links_of(r, pair[0])) for r in pair)) for pair in pairs)
    return sum(own, Counts())


def count_mentions(pairs: Iterable[Pair]) -> Counts:
    own = (count(*([place(*m) for m in recipe.mentions()] for recipe in pair)) for pair in pairs)
    return sum(own, Counts())


def pair_up(gold: Sequence[Recipe], predicted: Sequence[Recipe]) -> list[Pair]:
    """Match recipes by id and language. A recipe with no prediction has all its links missed."""
    known = {(recipe.id, recipe.language): recipe for recipe in gold}
    languages = Counter(recipe.id for recipe in gold)
    known |= {(recipe.id, None): recipe for recipe in gold if languages[recipe.id] == 1}
    said: dict[tuple[str, str | None], Recipe] = {}
    for recipe in predicted:
        name = f"{recipe.id} ({recipe.language or 'no language'})"
        if (own := known.get((recipe.id, recipe.language))) is None:
            raise CookrefError(f"No gold recipe matches {name}. Give the gold `id` and `language`.")
        if [step.text for step in own.steps] != [step.text for step in recipe.steps]:
            raise CookrefError(
                f"The steps of {name} differ from the gold ones, so offsets cannot be compared. "
                "Predict on the gold text, unchanged."
            )
        if said.setdefault((own.id, own.language), recipe) is not recipe:
            raise CookrefError(f"{name} is predicted twice. Keep one prediction a recipe.")
    return [(r, said.get((r.id, r.language), Recipe(r.id, (), r.language))) for r in gold]
