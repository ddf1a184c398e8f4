"""Which antecedents each mention may choose among.

Nodes are in text order: a step's mentions, then the step itself. A pair is a cell of a band
matrix, whose row is the anaphor and whose column k is the node k + 1 places before it. The band
keeps time and memory linear in the length of a recipe.
"""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.link.batch import STEP, Batch, Spans
from cookref.link.ops import group_sum, pick

REACH_NODES = 128


class Graph:
    def __init__(self, mentions: Spans, batch: Batch) -> None:
        spans = mentions.join(batch.steps)
        self.order = (2 * spans.last + (spans.kind == STEP)).argsort(stable=True)
        self.nodes = spans.take(self.order)
        self.mention_node, self.step_node = self.order.argsort().split(
            [len(mentions.step), len(batch.steps.step)]
        )
        self.is_step = self.nodes.kind == STEP
        step, recipe = self.nodes.step, batch.step_recipe[self.nodes.step]
        self.size = len(step)
        self.reach = min(REACH_NODES, int(torch.bincount(recipe).max()))
        self._node = torch.arange(self.size, device=step.device)[:, None]
        self._back = torch.arange(self.reach, device=step.device)
        earlier = self._node - 1 - self._back
        self.candidate = earlier.clamp(min=0)
        self.distance = step[:, None] - step[self.candidate]
        self.valid = (
            (earlier >= 0)
            & (self.distance > 0)
            & (recipe[self.candidate] == recipe[:, None])
            & ~self.is_step[:, None]
        )
        self.anaphors, columns = self.valid.nonzero().unbind(1)
        self.cells = self.anaphors * self.reach + columns
        self.antecedents = self.anaphors - 1 - columns

    def to_band(self, values: Float[Tensor, " pair"], fill: float = 0.0) -> Tensor:
        band = values.new_full((self.size * self.reach,), fill)
        return band.index_copy(0, self.cells, values).view(self.size, self.reach)

    def to_pairs(self, band: Float[Tensor, "node back"]) -> Float[Tensor, " pair"]:
        return band.flatten().index_select(0, self.cells)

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

    def follow(self, weights: Float[Tensor, " pair"], vectors: Float[Tensor, "node dim"]) -> Tensor:
        """Each node's weighted sum of its antecedents' vectors."""
        offsets = F.pad(self.valid.sum(1).cumsum(0), (1, 0))[:-1]
        return F.embedding_bag(
            self.antecedents, vectors.float(), offsets, mode="sum", per_sample_weights=weights
        )

    def step_sum(self, vectors: Float[Tensor, "node dim"]) -> Float[Tensor, "node dim"]:
        """For each node, the sum over the mentions of its step."""
        mentions = vectors * ~self.is_step[:, None]
        sums = group_sum(mentions, self.nodes.step, len(self.step_node))
        return sums.index_select(0, self.nodes.step)

    def usage(self, links: Float[Tensor, "node back"]) -> tuple[Tensor, Tensor, Tensor]:
        """How much other anaphors take each candidate: in earlier steps, this one, and later."""
        user = self._node + 1 + self._back
        received = links[user.clamp(max=self.size - 1), self._back] * (user < self.size)
        running = F.pad(received.cumsum(1), (1, 0))

        def until(node: Tensor) -> Tensor:
            return running[self.candidate, (node[:, None] - self.candidate).clamp(0, self.reach)]

        before = until(F.pad(self.step_node, (1, 0), value=-1)[self.nodes.step])
        through = until(self.step_node[self.nodes.step])
        return before, through - before - links, running[self.candidate, -1] - through

    def per_step(self, band: Float[Tensor, "node back"], shift: int = 0) -> Tensor:
        """Sum each row within each candidate's step, or the step `shift` further back."""
        sums = band.new_zeros(self.size, self.reach + 2).scatter_add(
            1, self.distance, band * self.valid
        )
        return sums.gather(1, (self.distance + shift).clamp(min=0))
