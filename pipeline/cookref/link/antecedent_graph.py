"""Which antecedents each mention may choose among.

Nodes are in the order of the clauses: a clause's mentions, then its result.
"""

from functools import cached_property

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor

from cookref.link.batch import RESULT
from cookref.link.clauses import Parse
from cookref.link.ops import group_sum, pick
from cookref.link.pair_band import Band

REACH_NODES = 128


class Graph(Band):
    def __init__(self, parse: Parse, within_clauses: bool) -> None:
        self.clauses, mentions = parse.clauses, parse.mentions
        spans, end = mentions.join(self.clauses.extents(mentions)), self.clauses.batch.word_count
        place = spans.unit * (end + 1) + spans.last.masked_fill(spans.kind == RESULT, end)
        self.order = place.argsort(stable=True)
        self.nodes = spans.take(self.order)
        self.mention_node, self.result_node = self.order.argsort().split(
            [len(mentions.unit), len(self.clauses)]
        )
        self.is_result, clause = self.nodes.kind == RESULT, self.nodes.unit
        super().__init__(self.clauses.recipe[clause], REACH_NODES)
        self.distance = clause[:, None] - clause[self.candidate]
        self.keep(((self.distance > 0) | within_clauses) & ~self.is_result[:, None])
        self.is_mention = (~self.is_result[:, None]).float()
        self.to_result = self.is_result[self.candidate].float()
        self.to_mention = 1 - self.to_result

    def dot(
        self, own: Float[Tensor, "member node dim"], other: Tensor
    ) -> Float[Tensor, "member pair"]:
        """The anaphor's `own` vector times the antecedent's `other`, without copying either a pair.

        Each block of `reach` nodes is multiplied by itself and by the block before it.
        """
        reach, spare, width = self.reach, -self.size % self.reach, own.shape[2]
        rows = F.pad(own, (0, 0, 0, spare)).view(-1, reach, width)
        # A member's first block meets the last of the member before, but no pair lies there.
        columns = F.pad(F.pad(other, (0, 0, 0, spare)).view(-1, width), (0, 0, reach, 0))
        with torch.autocast(own.device.type, enabled=False):
            products = rows.bmm(columns.unfold(0, 2 * reach, reach))
        return pick(products.view(len(own), -1), self._product_of_pair)

    def clause_sum(self, vectors: Float[Tensor, "member node dim"]) -> Tensor:
        """For each node, the sum over the mentions of its clause."""
        return pick(self.of_clauses(vectors), self.nodes.unit)

    def of_clauses(self, vectors: Float[Tensor, "member node dim"]) -> Tensor:
        """For each clause, the sum over its mentions."""
        return group_sum(vectors * self.is_mention, self.nodes.unit, len(self.clauses))

    def usage(self, links: Float[Tensor, "member pair"]) -> Float[Tensor, "3 member node back"]:
        """How much anaphors take each candidate: in earlier clauses, in this one, and later."""
        running = F.pad(self.received(links).cumsum(2), (1, 0)).flatten(1)
        until = pick(running, self._clause_edges).view(len(links), 4, self.size, self.reach)
        return until.diff(dim=1).transpose(0, 1)

    def per_clause(self, band: Float[Tensor, "... node back"], shift: int = 0) -> Tensor:
        """Sum each row within each candidate's clause, or the clause `shift` further back."""
        sums = band.new_zeros(*band.shape[:-1], self.reach + 2)
        sums.scatter_add_(-1, self.distance.expand_as(band), band)
        wanted = (self.distance + shift).clamp(min=0) if shift else self.distance
        return sums.gather(-1, wanted.expand_as(band))

    @cached_property
    def _product_of_pair(self) -> Int[Tensor, " pair"]:
        column = self.antecedents - (self.anaphors // self.reach - 1) * self.reach
        return self.anaphors * 2 * self.reach + column

    @cached_property
    def _clause_edges(self) -> Int[Tensor, " edge"]:
        """Per cell, four places in its candidate's running total: its ends, and the clause's."""
        ends, clause = F.pad(self.result_node, (1, 0), value=-1), self.nodes.unit
        nodes = [clause * 0, ends[clause], ends[clause + 1], clause * 0 + self.size]
        later = (torch.stack(nodes)[:, :, None] - self.candidate).clamp(0, self.reach)
        return (self.candidate * (self.reach + 1) + later).flatten()
