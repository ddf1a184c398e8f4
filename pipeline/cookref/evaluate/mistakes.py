"""Each difference between a gold recipe and its prediction, as far as its corpus has labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cookref.corpus.conventions import Convention
from cookref.evaluate.actions import edges_of, traced_anaphors
from cookref.evaluate.links import Place, matched_actions, places_of, target_of
from cookref.recipe.flow import Flow
from cookref.recipe.records import Antecedent, Mention, Recipe

_LABEL_LINKS = ("steps", "actions", "model_labelled")
_LABEL_ACTIONS = ("actions", "model_labelled", "flow_graphs", "risec")
COMPARED = {*_LABEL_LINKS, *_LABEL_ACTIONS, "reciperef"}


class Quote(NamedTuple):
    """Some words of a step, or with no span all of it."""

    step: int
    start: int = 0
    end: int = 0
    remark: str = ""


class BoxPair(NamedTuple):
    """Both boxes in one frame, as fractions of it."""

    time_seconds: float
    gold: Sequence[float] | None
    predicted: Sequence[float] | None


Side = Sequence[Quote] | str


@dataclass(frozen=True, slots=True)
class Mistake:
    kind: str
    subject: Quote
    gold: Side
    predicted: Side
    distance: int | None = None  # In steps, to the gold antecedent if that was missed.
    sighting: BoxPair | None = None


def mistakes(gold: Recipe, predicted: Recipe, convention: Convention = "steps") -> list[Mistake]:
    found: list[Mistake] = []
    if convention in _LABEL_LINKS:
        found += _of_links(gold, predicted)
    if convention in _LABEL_ACTIONS:
        found += _of_actions(gold, predicted, unspoken=convention == "risec")
    if convention == "reciperef":
        found += _of_ingredients(gold, predicted)
    return found


def quoted(step: int, mention: Mention) -> Quote:
    return Quote(step, mention.start, mention.end, "its unspoken object" * (mention.kind == "zero"))


class _Target(NamedTuple):
    quote: Quote
    relation: str | None


class _Anaphor(NamedTuple):
    quote: Quote
    targets: dict[Place, _Target]

    @property
    def side(self) -> Side:
        return [target.quote for target in self.targets.values()] or "refers to nothing"


def _of_links(gold: Recipe, predicted: Recipe) -> Iterator[Mistake]:
    right, said = _anaphors(gold, gold), _anaphors(predicted, gold)
    for place in sorted(right.keys() | said.keys()):
        wanted, given = right.get(place), said.get(place)
        if kind := _kind(wanted, given):
            ours, theirs = (set(own.targets if own else ()) for own in (wanted, given))
            differing = ours - theirs or theirs - ours or ours
            yield Mistake(
                kind,
                (right if wanted else said)[place].quote,
                wanted.side if wanted else "no such mention",
                given.side if given else "no such mention",
                max((place.step - own.step for own in differing), default=None),
            )


def _kind(wanted: _Anaphor | None, given: _Anaphor | None) -> str | None:
    if wanted is None or given is None:
        return "missed mention" if given is None else "extra mention"
    right, said = wanted.targets, given.targets
    if right.keys() == said.keys():
        named = (own for own in right if own.what != "step" and right[own].relation)
        is_misnamed = any(right[own].relation != said[own].relation for own in named)
        return "wrong relation" if is_misnamed else None
    if said.keys() < right.keys():
        return "missed link"
    return "extra link" if right.keys() < said.keys() else "wrong antecedent"


def _anaphors(recipe: Recipe, gold: Recipe) -> dict[Place, _Anaphor]:
    flow, places = Flow(recipe), places_of(recipe, gold)
    anaphors: dict[Place, _Anaphor] = {}
    for step, mention in recipe.mentions():
        own = anaphors.setdefault(places[mention.id], _Anaphor(quoted(step, mention), {}))
        for link in mention.antecedents:
            own.targets[places[target_of(link)]] = _Target(_antecedent(link, flow), link.relation)
    return anaphors


def _antecedent(link: Antecedent, flow: Flow) -> Quote:
    step, relation = flow.source_step(link), ""
    if link.mention:
        quote, relation = quoted(step, flow.mention[link.mention]), link.relation or ""
    else:
        quote = Quote(
            step, *(flow.action[link.action].verb if link.action else (0, 0)), "its result"
        )
    score = "" if link.score is None else f"{link.score:.0%}"
    remarks = filter(None, [quote.remark, relation.replace("_", "-"), score])
    return quote._replace(remark=", ".join(remarks))


def _of_actions(gold: Recipe, predicted: Recipe, unspoken: bool) -> Iterator[Mistake]:
    """A predicted action stands for the gold one that it matches, as in the score."""
    right = {own.id: Quote(step, *own.verb) for step, own in gold.actions()}
    said = {own.id: Quote(step, *own.verb) for step, own in predicted.actions()}
    verbs = list(right.values())
    matched = {id: verbs[number] for id, number in matched_actions(gold, predicted).items()}
    for verb in sorted(set(verbs) - set(matched.values())):
        yield Mistake("missed action", verb, "an action", "no action")
    for verb in sorted(said[id] for id in said.keys() - matched.keys()):
        yield Mistake("extra action", verb, "no action", "an action")
    wanted, given = _inputs(gold, right, unspoken), _inputs(predicted, said | matched, unspoken)
    for verb in sorted(wanted.keys() | given.keys()):
        ours, theirs = wanted.get(verb, set()), given.get(verb, set())
        gold_side, predicted_side = (sorted(own) or "takes up nothing" for own in (ours, theirs))
        for kind, sources in (("missed edge", ours - theirs), ("extra edge", theirs - ours)):
            for source in sorted(sources):
                yield Mistake(kind, verb, gold_side, predicted_side, verb.step - source.step)


def _inputs(recipe: Recipe, verbs: Mapping[str, Quote], unspoken: bool) -> dict[Quote, set[Quote]]:
    inputs: dict[Quote, set[Quote]] = {}
    for source, target in edges_of(recipe, unspoken):
        inputs.setdefault(verbs[target], set()).add(verbs[source]._replace(remark="its result"))
    return inputs


def _of_ingredients(gold: Recipe, predicted: Recipe) -> Iterator[Mistake]:
    for own in traced_anaphors(gold, predicted):
        counts = own.counts()
        if not counts.correct == counts.predicted == counts.gold:
            sides = ", ".join(own.origins), ", ".join(own.names) or "refers to nothing"
            yield Mistake("wrong ingredients", quoted(own.step, own.mention), *sides)
