"""Pairs of an item and one of those shortly before it.

A pair is a cell of a band matrix, whose row is the later item and whose column k is the item k + 1
places before it. The band keeps time and memory linear in the length of a recipe.
"""

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float, Int
from torch import Tensor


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
        self.anaphors, columns = self.valid.nonzero().unbind(1)
        self.cells = self.anaphors * self.reach + columns
        self.antecedents = self.anaphors - 1 - columns

    def to_band(self, values: Float[Tensor, " pair"], fill: float = 0.0) -> Tensor:
        band = values.new_full((self.size * self.reach,), fill)
        return band.index_copy(0, self.cells, values).view(self.size, self.reach)

    def to_pairs(self, band: Float[Tensor, "item back"]) -> Float[Tensor, " pair"]:
        return band.flatten().index_select(0, self.cells)

    def received(self, band: Float[Tensor, "item back"], fill: float = 0.0) -> Tensor:
        """The same cells by their earlier item: column k is the item k + 1 places after it."""
        later = self.item + 1 + self.back
        return band[later.clamp(max=self.size - 1), self.back].masked_fill(later >= self.size, fill)

    def follow(self, weights: Float[Tensor, " pair"], vectors: Float[Tensor, "item dim"]) -> Tensor:
        """Each item's weighted sum of the earlier items' vectors."""
        offsets = F.pad(self.valid.sum(1).cumsum(0), (1, 0))[:-1]
        return F.embedding_bag(
            self.antecedents, vectors.float(), offsets, mode="sum", per_sample_weights=weights
        )
