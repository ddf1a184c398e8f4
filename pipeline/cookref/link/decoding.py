"""From the model's scores to recipes with mentions and links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from cookref.link.batch import KINDS, NOMINAL, Batch, Example
from cookref.link.network import Links, Network
from cookref.link.pairs import RELATIONS
from cookref.recipe.records import Antecedent, Mention, Recipe
from cookref.text.document import batches


class Linked(NamedTuple):
    recipe: Recipe
    spans: Tensor  # The shared representation of each mention, for localization.


def link_recipes(
    model: Network,
    examples: Sequence[Example],
    given_mentions: bool,
    threshold: float | None = None,
) -> Iterator[Linked]:
    """Resolve each example, with the recipe's own mentions or with those that the model finds."""
    threshold = model.config.model.link_threshold if threshold is None else threshold
    for part in batches([example.document for example in examples]):
        yield from _link_batch(model, Batch(examples[part]), given_mentions, threshold)


@torch.no_grad()
def _link_batch(model: Network, batch: Batch, given: bool, threshold: float) -> list[Linked]:
    words = model.encode(batch)
    spans, verbs, doubt = batch.given_mentions, None, None
    if not given:
        detection = model.detect(words, batch)
        end_to_end = model.config.model.mentions == "candidates"
        kept = detection.prune(batch) if end_to_end else detection.decode()
        spans, verbs = detection.candidates.take(kept), detection.verbs.tolist()
        doubt = detection.logits[kept] if end_to_end else None
    links = model.link(words, spans, batch, doubt)
    graph, chosen = links.graph, (links.probabilities > threshold).nonzero()[:, 0]
    is_mention = ~graph.is_step
    if doubt is not None:
        # A doubtful candidate span counts as a mention only if a link uses it.
        is_mention[graph.mention_node] = doubt > 0
        is_mention[graph.anaphors[chosen]] = is_mention[graph.antecedents[chosen]] = True
    nodes = graph.mention_node if given else (is_mention & ~graph.is_step).nonzero()[:, 0]
    spans = graph.nodes.take(nodes)
    mentions = _mentions(batch, links, nodes, model.is_food(words, spans), given)
    antecedents = _antecedents(
        batch, links, chosen, {node: m.id for node, (_, m) in mentions.items()}
    )
    by_step = defaultdict(list)
    for node, (step, mention) in mentions.items():
        by_step[step].append(replace(mention, antecedents=tuple(antecedents[node])))
    recipes = [_recipe(batch, number, by_step, verbs) for number in range(len(batch.examples))]
    counts = [sum(len(step.mentions) for step in recipe.steps) for recipe in recipes]
    return list(map(Linked, recipes, model.span_vectors(words, spans).split(counts)))


def _mentions(
    batch: Batch, links: Links, nodes: Tensor, is_food: Tensor, given: bool
) -> dict[int, tuple[int, Mention]]:
    """Each node's step, and its mention without links."""
    own = (m for example in batch.examples for _, m in example.recipe.mentions())
    recipe_of, counts = batch.step_recipe.tolist(), [0] * len(batch.examples)
    mentions = {}
    columns = (column.tolist() for column in (nodes, is_food, *links.graph.nodes.take(nodes)))
    for node, food, step, first, last, kind in zip(*columns, strict=True):
        recipe = recipe_of[step]
        id, start, end = f"m{counts[recipe]}", batch.words[first].start, batch.words[last].end
        if given:
            id, start, end = (mention := next(own)).id, mention.start, mention.end
        mentions[node] = (
            step,
            Mention(id, KINDS[kind], start, end, is_food=food if kind == NOMINAL else None),
        )
        counts[recipe] += 1
    return mentions


def _antecedents(
    batch: Batch, links: Links, chosen: Tensor, ids: dict[int, str]
) -> dict[int, list[Antecedent]]:
    graph, antecedents = links.graph, defaultdict(list)
    step = graph.nodes.step[graph.antecedents]
    number = step - step.new_tensor(batch.step_offsets)[batch.step_recipe[step]]
    columns = (
        graph.anaphors,
        graph.antecedents,
        number,
        links.relations.argmax(1),
        links.probabilities,
    )
    for node, target, step, relation, score in zip(
        *(c[chosen].flip(0).tolist() for c in columns), strict=True
    ):
        if target in ids:
            antecedents[node].append(
                Antecedent(ids[target], None, RELATIONS[relation], round(score, 3))
            )
        else:
            antecedents[node].append(Antecedent(None, step, "bridging", round(score, 3)))
    return antecedents


def _recipe(
    batch: Batch, number: int, mentions: dict[int, list[Mention]], verbs: list[int] | None
) -> Recipe:
    recipe, steps = batch.examples[number].recipe, []
    for index, step in enumerate(recipe.steps, start=batch.step_offsets[number]):
        verb = step.verb
        if verbs:
            start, end, _ = batch.words[verbs[index]]
            verb = (start, end) if start < end else None
        steps.append(replace(step, mentions=tuple(mentions[index]), verb=verb))
    return replace(recipe, steps=tuple(steps))
