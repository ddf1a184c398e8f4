"""All that one batch teaches a member."""

import random
from functools import cached_property

from torch import Tensor

from cookref.link.batch import Batch, Spans
from cookref.link.clauses import Parse
from cookref.link.graph import Graph
from cookref.link.inputs import Chain
from cookref.link.member import Member
from cookref.link.network import Network, Views
from cookref.link.spans import Words
from cookref.train import losses
from cookref.train.gold import Gold
from cookref.train.params import TrainParams
from cookref.train.teachers import Teachers

_AUXILIARY = 0.3


class Lesson:
    """The graphs and their labels are made once for all the members."""

    def __init__(
        self, model: Network, views: Views, batch: Batch, params: TrainParams, teachers: Teachers
    ) -> None:
        self._model, self._params, self._gold = model, params, Gold(batch, params, teachers)
        self._parse = model.given_parse(views[:1], batch)

    def losses(self, member: Member, words: Words, rng: random.Random) -> tuple[Tensor, Spans]:
        """The loss per sentence, and the spans that the member was asked to link."""
        params, shape, gold, parse = self._params, member.params, self._gold, self._parse
        detecting, linking = shape.mentions != "gold" and params.mention_weight > 0, True
        if params.schedule == "alternating" and detecting:
            linking = rng.random() < 0.5
            detecting = not linking
        total = _AUXILIARY * losses.food_loss(member, words, gold)
        if shape.mentions != "gold" or shape.finds_verbs:
            detection = member.detect(words, gold.batch)
            total += (1 if shape.finds_verbs else _AUXILIARY) * losses.verb_loss(detection, gold)
            if detecting:
                total += params.mention_weight * losses.mention_loss(detection, gold)
            if shape.mentions == "candidates":
                parse = losses.with_rival_spans(detection, parse)
        if shape.finds_verbs:
            total += losses.break_loss(member, words, gold)
            total += losses.owner_loss(member, words, parse, gold)
            total += params.mention_weight * losses.zero_loss(member, words, parse, gold)
        if linking:
            total += self._link_loss(member, words, parse)
        return total / len(gold.batch.sentences.unit), parse.mentions

    def _link_loss(self, member: Member, words: Words, parse: Parse) -> Tensor:
        graph, chain, labels = self._given if parse is self._parse else self._labelled(parse)
        rounds = member.link(words, graph, chain, parse.doubt)
        choosing, naming = losses.link_losses(rounds, graph, labels, member.linker.is_ranking)
        total = choosing + self._params.relation_weight * naming
        if chain is not None:
            total += losses.input_loss(rounds, chain, *self._inputs)
            if self._gold.batch.entry_offsets[-1]:
                links = member.linker.probabilities(graph, rounds[-1].links[:, 0])
                total += losses.entry_loss(member, words, graph, links, self._gold)
        return total

    def _labelled(self, parse: Parse) -> tuple[Graph, Chain | None, Tensor]:
        graph, chain = self._model.graphs(parse)
        return graph, chain, self._gold.links(graph)

    @cached_property
    def _given(self) -> tuple[Graph, Chain | None, Tensor]:
        return self._labelled(self._parse)

    @cached_property
    def _inputs(self) -> tuple[Tensor, Tensor]:
        _, chain, _ = self._given
        assert chain is not None
        return self._gold.inputs(chain)
