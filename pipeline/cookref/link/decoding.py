"""From the model's scores to recipes with actions, mentions and links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from cookref.link.antecedent_graph import Graph
from cookref.link.batch import KINDS, NOMINAL, Batch, Example
from cookref.link.clauses import Parse
from cookref.link.network import Network
from cookref.link.pairs import RELATIONS
from cookref.link.spans import WordStates
from cookref.recipe.flow import with_linked_inputs
from cookref.recipe.records import Action, Antecedent, Ingredient, Mention, Recipe
from cookref.text.document import batches
from cookref.text.lemmas import plain_name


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
        with torch.no_grad():
            batch = Batch(examples[part])
            words = model.encode(batch)
            parse = (model.given_parse if given_mentions else model.parse)(words, batch)
            linked = _Decoding(model, words, parse, given_mentions, threshold).recipes()
        yield from linked


class _Decoding:
    """One batch. Mentions are kept by their node, and actions by their clause."""

    def __init__(
        self, model: Network, words: WordStates, parse: Parse, given: bool, threshold: float
    ) -> None:
        self._model, self._words, self._batch = model, words, parse.clauses.batch
        self._is_spoken = parse.is_spoken
        self._links = links = model.link(words, parse)
        self._graph = graph = links.graph
        support = links.probabilities
        if model.config.model.pools_links:
            support = _pooled(support, graph)
        self._chosen = (support > threshold).nonzero()[:, 0]
        is_mention = ~graph.is_result
        if parse.doubt is not None:
            # A doubtful candidate span counts as a mention only if a link uses it.
            is_mention[graph.mention_node] = parse.doubt[0] > 0
            is_mention[graph.anaphors[self._chosen]] = True
            is_mention[graph.antecedents[self._chosen]] = True
        nodes = (is_mention & ~graph.is_result).nonzero()[:, 0]
        in_text = nodes[graph.nodes.last[nodes].argsort(stable=True)]
        self._nodes = graph.mention_node if given else in_text
        self._steps: list[int] = graph.clauses.step.tolist()
        self._recipe_of: list[int] = graph.clauses.recipe.tolist()
        self._actions = self._find_actions()
        self._mentions = self._find_mentions(given)

    def recipes(self) -> list[Linked]:
        antecedents, (entries, listed) = self._antecedents(), self._entries()
        mentions, actions = defaultdict(list), defaultdict(list)
        clause_of = self._graph.nodes.unit.tolist()
        for node, mention in self._mentions.items():
            mentions[self._steps[clause_of[node]]].append(
                replace(mention, antecedents=tuple(antecedents[node]), entries=tuple(listed[node]))
            )
        for clause, action in self._actions.items():
            actions[self._steps[clause]].append(action)
        recipes, batch = [], self._batch
        spoken = [False] * len(entries) if self._is_spoken is None else self._is_spoken.tolist()
        for example, first, own, is_spoken in zip(
            batch.examples, batch.step_offsets, entries, spoken, strict=False
        ):
            steps = (
                replace(
                    step,
                    mentions=tuple(mentions[index]),
                    actions=tuple(actions[index]),
                    verb=actions[index][-1].verb if actions[index] else None,
                    is_talk=not actions[index] if is_spoken else None,
                )
                for index, step in enumerate(example.recipe.steps, start=first)
            )
            recipe = replace(example.recipe, steps=tuple(steps), ingredients=own)
            recipes.append(recipe if self._links.chain else with_linked_inputs(recipe))
        counts = [sum(len(step.mentions) for step in recipe.steps) for recipe in recipes]
        vectors = self._model.span_vectors(self._words, self._graph.nodes.take(self._nodes))
        return list(map(Linked, recipes, vectors.split(counts)))

    def _find_actions(self) -> dict[int, Action]:
        clauses, chain, words = self._graph.clauses, self._links.chain, self._batch.words
        inputs: dict[int, list[int]] = defaultdict(list)
        if chain is not None:
            kept = self._links.inputs > self._model.config.model.input_threshold
            for later, earlier in _rows(chain.anaphors[kept], chain.antecedents[kept]):
                inputs[later].insert(0, earlier)
        actions: dict[int, Action] = {}
        counts = [0] * len(self._batch.examples)
        for clause, (has_verb, first, last) in enumerate(
            _rows(clauses.has_verb, *clauses.verbs[1:3])
        ):
            if has_verb:
                recipe, verb = self._recipe_of[clause], (words[first].start, words[last].end)
                taken = tuple(actions[earlier].id for earlier in inputs[clause])
                actions[clause] = Action(f"a{counts[recipe]}", verb, taken)
                counts[recipe] += 1
        return actions

    def _action_id(self, clause: int) -> str | None:
        return self._actions[clause].id if clause in self._actions else None

    def _find_mentions(self, given: bool) -> dict[int, Mention]:
        """Without their links."""
        batch, spans = self._batch, self._graph.nodes.take(self._nodes)
        own = (m for example in batch.examples for _, m in example.recipe.mentions())
        mentions, counts = {}, [0] * len(batch.examples)
        is_food = self._model.is_food(self._words, spans)
        for node, food, clause, first, last, kind in _rows(self._nodes, is_food, *spans):
            recipe = self._recipe_of[clause]
            id, start, end = f"m{counts[recipe]}", batch.words[first].start, batch.words[last].end
            if given:
                id, start, end = (mention := next(own)).id, mention.start, mention.end
            is_known = kind == NOMINAL and self._model.config.knows_food
            mentions[node] = Mention(
                id,
                KINDS[kind],
                start,
                end,
                (),
                food if is_known else None,
                action=self._action_id(clause),
            )
            counts[recipe] += 1
        return mentions

    def _antecedents(self) -> dict[int, list[Antecedent]]:
        graph, links, antecedents = self._graph, self._links, defaultdict(list)
        columns = (
            graph.anaphors,
            graph.antecedents,
            graph.nodes.unit[graph.antecedents],
            links.relations.argmax(1),
            links.probabilities,
        )
        for node, target, clause, relation, score in _rows(
            *(c[self._chosen.flip(0)] for c in columns)
        ):
            if target in self._mentions:
                link = Antecedent(self._mentions[target].id, None, RELATIONS[relation])
            else:
                step = self._steps[clause] - self._batch.step_offsets[self._recipe_of[clause]]
                link = Antecedent(None, step, "bridging", action=self._action_id(clause))
            antecedents[node].append(replace(link, score=round(score, 3)))
        return antecedents

    def _entries(self) -> tuple[list[tuple[Ingredient, ...]], dict[int, list[int]]]:
        """Each recipe's list with its names, and the entries that each node means."""
        batch = self._batch
        listed: dict[int, list[int]] = defaultdict(list)
        lists = [example.recipe.ingredients for example in batch.examples]
        if not (any(lists) and self._model.config.knows_lists):
            return lists, listed
        names, beliefs = self._model.entries(self._words, self._links)
        nodes = (~self._graph.is_result).nonzero()[:, 0]
        recipe = self._graph.clauses.recipe[self._graph.nodes.unit[nodes]]
        for number, belief in beliefs.items():
            own = nodes[recipe == number]
            rows, entries = (belief > self._model.config.model.input_threshold).nonzero().unbind(1)
            for node, entry in _rows(own[rows], entries):
                listed[node].append(entry)
        spans = ((batch.words[a].start, batch.words[b].end) for a, b in _rows(*names[1:3]))
        return [
            tuple(_named(own, next(spans), e.recipe.language) for own in e.recipe.ingredients)
            for e in batch.examples
        ], listed


def _pooled(beliefs: Float[Tensor, " pair"], graph: Graph) -> Float[Tensor, " pair"]:
    """All of an anaphor's belief speaks for its best link, as it may be split among several."""
    band = graph.to_band(beliefs)
    return graph.to_pairs(band.scatter(1, band.argmax(1, keepdim=True), band.sum(1, keepdim=True)))


def _named(entry: Ingredient, span: tuple[int, int], language: str | None) -> Ingredient:
    if span[0] == span[1]:
        return Ingredient(entry.text)
    return Ingredient(entry.text, plain_name(entry.text[slice(*span)], language), span)


def _rows(*columns: Tensor) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)
