"""The scores of recipes as people write them: verbs, edges between actions, and ingredients."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cookref.corpus.conventions import Convention
from cookref.evaluate.intervals import interval
from cookref.evaluate.links import Counts, Pair, count, count_links, matched_actions, percent
from cookref.recipe.flow import Flow, with_ingredients
from cookref.recipe.records import Mention, Recipe

SURE = 0.9


def action_scores(pairs: Sequence[Pair], convention: Convention) -> dict[str, Any]:
    """Those that the corpus's labels allow."""
    if convention == "reciperef":
        return count_ingredients(pairs).figures("ingredient_")
    unspoken = convention == "risec"
    each = [count_edges([pair], unspoken=unspoken) for pair in pairs]
    scores = sum(each, Counts()).figures("edge_") | {
        "edge_interval": interval([own.f1_fraction for own in each]),
        "long_edge_f1": count_edges(pairs, long=True, unspoken=unspoken).f1,
        "verb_f1": count_verbs(pairs).f1,
        "sure_links": sure_links(pairs),
    }
    if convention == "model_labelled":
        sure = count_links(pairs, lambda link: link.score is None or link.score >= SURE)
        scores["link_f1"] = count_links(pairs).f1
        scores["sure_links"] = {"links": sure.predicted, "right": sure.precision}
    return scores


def count_verbs(pairs: Iterable[Pair]) -> Counts:
    return sum(
        (
            Counts(
                len(matched_actions(gold, said)), *(len(list(r.actions())) for r in (said, gold))
            )
            for gold, said in pairs
        ),
        Counts(),
    )


def count_edges(pairs: Iterable[Pair], long: bool = False, unspoken: bool = False) -> Counts:
    """An edge says that one action takes up what another made.

    A long one passes over a gold action. With `unspoken`, only the edges of zero anaphors count.
    """
    total = Counts()
    for gold, said in pairs:
        verbs = [(step, action.verb[0]) for step, action in gold.actions()]
        sides = []
        for recipe in (gold, said):
            number = matched_actions(gold, recipe)
            place = {own.id: (step, own.verb[0]) for step, own in recipe.actions()}
            place |= {id: verbs[own] for id, own in number.items()}
            sides.append(
                [
                    (number.get(a, a), number.get(b, b))
                    for a, b in edges_of(recipe, unspoken)
                    if not long or any(place[a] < verb < place[b] for verb in verbs)
                ]
            )
        total += count(*sides)
    return total


def edges_of(recipe: Recipe, unspoken: bool) -> set[tuple[str, str]]:
    edges = {(source, own.id) for _, own in recipe.actions() for source in own.inputs}
    if not unspoken:
        return edges
    flow = Flow(recipe)
    zeros = (mention for mention in flow.mention.values() if mention.kind == "zero")
    spoken_for = {(flow.source_action(link), m.action) for m in zeros for link in m.antecedents}
    return {edge for edge in edges if edge in spoken_for}


class Traced(NamedTuple):
    """A gold anaphor, the phrases that it leads back to, and the predicted `ingredients` there."""

    step: int
    mention: Mention
    origins: list[str]
    names: tuple[str, ...]

    def counts(self) -> Counts:
        """An origin's last word matches a name that contains it."""
        words = {phrase.split()[-1].lower() for phrase in self.origins}
        names = {name.lower() for name in self.names}
        found = sum(any(word in name for name in names) for word in words)
        right = sum(any(word in name for word in words) for name in names)
        return Counts(found, found + len(names) - right, len(words))


def traced_anaphors(gold: Recipe, said: Recipe) -> Iterator[Traced]:
    flow, said = Flow(gold), with_ingredients(said)
    for step, mention in gold.mentions():
        if mention.antecedents:
            origins = list(map(flow.phrase, flow.origins([mention])))
            own = _covering_mention(said, step, mention)
            yield Traced(step, mention, origins, own.ingredients if own and own.antecedents else ())


def count_ingredients(pairs: Iterable[Pair]) -> Counts:
    return sum((own.counts() for pair in pairs for own in traced_anaphors(*pair)), Counts())


def _covering_mention(recipe: Recipe, step: int, gold: Mention) -> Mention | None:
    mentions = recipe.steps[step].mentions if recipe.steps else ()
    return next((m for m in mentions if m.kind != "zero" and m.start < gold.end <= m.end), None)


def sure_links(pairs: Sequence[Pair]) -> dict[str, float]:
    """How many links are scored `SURE` or more, and how many of them are right.

    For corpora that link only to actions. A link is right if it comes from the gold link's action;
    those of anaphors to which the corpus gives no link are not judged.
    """
    right = judged = 0
    for gold, said in pairs:
        ours, theirs = Flow(said), Flow(gold)
        number, gold_number = matched_actions(gold, said), matched_actions(gold, gold)
        for step, mention in gold.mentions():
            own = _covering_mention(said, step, mention)
            if mention.kind == "zero":
                action = gold_number[mention.action or ""]
                zeros = (m for m in ours.mention.values() if m.kind == "zero")
                own = next((m for m in zeros if number.get(m.action or "") == action), None)
            sources = {gold_number.get(theirs.source_action(a) or "") for a in mention.antecedents}
            for link in own.antecedents if own and sources else ():
                if (link.score or 0) >= SURE:
                    judged += 1
                    right += number.get(ours.source_action(link) or "", -1) in sources
    return {"links": judged, "right": percent(right, judged)}
