"""Pairs of an item and one of those shortly before it.

A pair is a cell of a band matrix, whose row is the later item and whose column k is the item k + 1
places before it. The band keeps time and memory linear in the length of a recipe.
"""

from functools import cached_property

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from cookref.link.ops import RowSums


class Band:
    def __init__(self, recipe: Int[Tensor, " item"], most: int) -> None:
        self.size = len(recipe)
        self.reach = min(most, int(torch.bincount(recipe).max()))
        self.item = torch.arange(self.size, device=recipe.device)[:, None]
        self.back = torch.arange(self.reach, device=recipe.device)
        earlier = self.item - 1 - self.back
        self.candidate = earlier.clamp(min=0)
        self.valid = (earlier >= 0) & (recipe[self.candidate] == recipe[:, None])

    def keep(self, allowed: Bool[Tensor, "item back"]) -> None:
        """Settle which cells are pairs."""
        self.valid = self.valid & allowed
        self.anaphors, self.columns = self.valid.nonzero().unbind(1)
        self.cells = self.anaphors * self.reach + self.columns
        self.antecedents = self.anaphors - 1 - self.columns

    def to_band(self, values: Float[Tensor, "... pair"], fill: float = 0.0) -> Tensor:
        return self._scattered(values, self.cells, fill)

    def to_pairs(self, band: Float[Tensor, "... item back"]) -> Float[Tensor, "... pair"]:
        return band.flatten(-2).index_select(-1, self.cells)

    def received(self, values: Float[Tensor, "... pair"], fill: float = 0.0) -> Tensor:
        """A band by the earlier item: column k is the item k + 1 places after it."""
        return self._scattered(values, self._received_cells, fill)

    def follow(
        self, weights: Float[Tensor, "member pair"], vectors: Float[Tensor, "#member item dim"]
    ) -> Float[Tensor, "member item dim"]:
        """Each item's weighted sum of the earlier items' vectors."""
        return self._sums(vectors, weights)

    @cached_property
    def _received_cells(self) -> Int[Tensor, " pair"]:
        return self.columns.add(self.antecedents, alpha=self.reach)

    @cached_property
    def _sums(self) -> RowSums:
        return RowSums(self.antecedents, self.valid.sum(1))

    def _scattered(self, values: Tensor, cells: Tensor, fill: float) -> Tensor:
        leading = values.shape[:-1]
        band = values.new_full((*leading, self.size * self.reach), fill)
        return band.index_copy_(-1, cells, values).view(*leading, self.size, self.reach)
