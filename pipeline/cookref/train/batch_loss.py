"""All that one batch teaches the text heads."""

import random

from torch import Tensor

from cookref.link.batch import Spans
from cookref.link.clauses import Parse
from cookref.link.network import Network
from cookref.link.spans import WordStates
from cookref.train import losses
from cookref.train.gold import Gold
from cookref.train.params import TrainParams

_AUXILIARY = 0.3


def text_loss(
    model: Network, words: WordStates, gold: Gold, params: TrainParams, rng: random.Random
) -> tuple[Tensor, Spans]:
    """The loss per sentence, and the spans that the model was asked to link."""
    heads, shape, parse = model.heads, model.config.model, model.given_parse(words, gold.batch)
    detecting, linking = shape.mentions != "gold" and params.mention_weight > 0, True
    if params.schedule == "alternating" and detecting:
        linking = rng.random() < 0.5
        detecting = not linking
    total = _AUXILIARY * losses.food_loss(heads, words, gold)
    if shape.mentions != "gold" or shape.finds_verbs:
        detection = heads.detect(words, gold.batch)
        total += (1 if shape.finds_verbs else _AUXILIARY) * losses.verb_loss(detection, gold)
        if detecting:
            total += params.mention_weight * losses.mention_loss(detection, gold)
        if shape.mentions == "candidates":
            parse = losses.with_rival_spans(detection, parse)
    if shape.finds_verbs:
        total += losses.break_loss(heads, words, gold)
        total += losses.owner_loss(heads, words, parse, gold)
        total += params.mention_weight * losses.zero_loss(heads, words, parse, gold)
    if linking:
        total += _link_loss(model, words, parse, gold, params)
    return total / len(gold.batch.sentences.unit), parse.mentions


def _link_loss(
    model: Network, words: WordStates, parse: Parse, gold: Gold, params: TrainParams
) -> Tensor:
    heads, (graph, chain) = model.heads, model.graphs(parse)
    rounds = heads.link(words, graph, chain, parse.doubt)
    choosing, naming = losses.link_losses(rounds, graph, gold.links(graph), heads.linker.is_ranking)
    total = choosing + params.relation_weight * naming
    if chain is not None:
        total += losses.input_loss(rounds, chain, *gold.inputs(chain))
        if gold.batch.entry_offsets[-1]:
            links = heads.linker.probabilities(graph, rounds[-1].links[..., 0])
            total += losses.entry_loss(heads, words, graph, links, gold)
    return total
