"""Which antecedents each mention may choose among.

Nodes are in the order of the clauses: a clause's mentions, then its result.
"""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.link.band import Band
from cookref.link.batch import RESULT
from cookref.link.clauses import Parse
from cookref.link.ops import group_sum, pick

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

    def dot(self, own: Float[Tensor, "node dim"], other: Tensor) -> Float[Tensor, " pair"]:
        """The anaphor's `own` vector times the antecedent's `other`, without copying either a pair.

        Each block of `reach` nodes is multiplied by itself and by the block before it.
        """
        reach, spare = self.reach, -self.size % self.reach
        rows = F.pad(own, (0, 0, 0, spare)).unflatten(0, (-1, reach))
        columns = F.pad(other, (0, 0, reach, spare)).unflatten(0, (-1, reach)).mT
        with torch.autocast(own.device.type, enabled=False):
            products = torch.cat([rows @ columns[:-1], rows @ columns[1:]], dim=2)
        column = self.antecedents - (self.anaphors // reach - 1) * reach
        return pick(products.flatten(), self.anaphors * 2 * reach + column)

    def clause_sum(self, vectors: Float[Tensor, "node dim"]) -> Float[Tensor, "node dim"]:
        """For each node, the sum over the mentions of its clause."""
        mentions = vectors * ~self.is_result[:, None]
        return pick(group_sum(mentions, self.nodes.unit, len(self.clauses)), self.nodes.unit)

    def usage(self, links: Float[Tensor, "node back"]) -> tuple[Tensor, Tensor, Tensor]:
        """How much other anaphors take each candidate: in earlier clauses, this one, and later."""
        running = F.pad(self.received(links).cumsum(1), (1, 0))

        def until(node: Tensor) -> Tensor:
            return running[self.candidate, (node[:, None] - self.candidate).clamp(0, self.reach)]

        before = until(F.pad(self.result_node, (1, 0), value=-1)[self.nodes.unit])
        through = until(self.result_node[self.nodes.unit])
        return before, through - before - links, running[self.candidate, -1] - through

    def per_clause(self, band: Float[Tensor, "node back"], shift: int = 0) -> Tensor:
        """Sum each row within each candidate's clause, or the clause `shift` further back."""
        sums = band.new_zeros(self.size, self.reach + 2).scatter_add(
            1, self.distance, band * self.valid
        )
        return sums.gather(1, (self.distance + shift).clamp(min=0))
