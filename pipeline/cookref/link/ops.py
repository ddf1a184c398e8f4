"""Small tensor operations on ragged groups.

A model is an ensemble whose members run as one pass, so values have the member as their first axis
and the rows as their second. What all the members share has one entry on the first.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor


def pick(values: Float[Tensor, "member row ..."], rows: Int[Tensor, " item"]) -> Tensor:
    """`values[:, rows]`, with a backward pass that is faster and repeatable on a CPU."""
    return values.index_select(1, rows)


def group_sum(
    values: Float[Tensor, "member item ..."], group: Int[Tensor, " item"], groups: int
) -> Tensor:
    return values.new_zeros(len(values), groups, *values.shape[2:]).index_add_(1, group, values)


def group_mean(
    values: Float[Tensor, "member item dim"], group: Int[Tensor, " item"], groups: int
) -> Tensor:
    """An empty group gives zeros."""
    sizes = group_sum(torch.ones_like(values[:1, :, :1]), group, groups).clamp(min=1)
    return group_sum(values, group, groups) / sizes


def ranges(lengths: Int[Tensor, " range"]) -> tuple[Int[Tensor, " item"], Int[Tensor, " item"]]:
    """Lay ranges end to end: each item's range, and its place within it."""
    owner, starts = torch.repeat_interleave(lengths), lengths.cumsum(0) - lengths
    return owner, torch.arange(len(owner), device=lengths.device) - starts.index_select(0, owner)


class RowSums:
    """Sums of chosen rows, without a copy of each row. `rows` lists one sum's, then the next's."""

    def __init__(self, rows: Int[Tensor, " item"], lengths: Int[Tensor, " sum"]) -> None:
        self.rows, self._starts = rows, lengths.cumsum(0) - lengths
        self._indices: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}

    def __call__(
        self,
        values: Float[Tensor, "member row dim"],
        weights: Float[Tensor, "member item"] | None = None,
    ) -> Float[Tensor, "member sum dim"]:
        members = len(values if weights is None else weights)
        stride = values.shape[1] * (len(values) > 1)
        if (members, stride) not in self._indices:
            member = torch.arange(members, device=values.device)[:, None]
            self._indices[members, stride] = (
                self.rows.add(member, alpha=stride).flatten(),
                self._starts.add(member, alpha=len(self.rows)).flatten(),
            )
        rows, starts = self._indices[members, stride]
        factors = None if weights is None else weights.flatten()
        table = values.flatten(0, 1).float()
        sums = F.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=factors)
        return sums.view(members, len(self._starts), values.shape[2])


def span_sums(first: Int[Tensor, " span"], last: Int[Tensor, " span"]) -> RowSums:
    """Of the words `first` to `last`, inclusive."""
    lengths = last - first + 1
    owner, offset = ranges(lengths)
    return RowSums(first.index_select(0, owner) + offset, lengths)


def in_few_sizes(compute: Callable[..., Tensor], *columns: Tensor) -> Tensor:
    """`compute` of each row alone, with the rows padded to one of four sizes an octave.

    A CPU multiplies bfloat16 with code compiled for the very shape, which takes longer than a
    product of our size, and every batch has a new number of rows. A column is either values or
    a plain vector of indices.
    """
    rows = columns[0].shape[:2][-1]
    spare = -rows % (1 << max(rows.bit_length() - 3, 0))
    if not spare or not torch.is_autocast_enabled("cpu"):
        return compute(*columns)
    padded = (F.pad(own, (0, spare) if own.ndim == 1 else (0, 0, 0, spare)) for own in columns)
    return compute(*padded)[:, :rows]


def choose(
    logits: Float[Tensor, "member item"], group: Int[Tensor, " item"], groups: int
) -> Float[Tensor, "member item"]:
    """A log-softmax within each group."""
    shifted = logits - _group_top(logits, group, groups)
    return shifted - pick(group_sum(shifted.exp(), group, groups).log(), group)


def best_in_group(
    logits: Float[Tensor, " item"], group: Int[Tensor, " item"], groups: int
) -> Int[Tensor, " group"]:
    """The first of the best, where they tie."""
    tops = (logits == _group_top(logits[None], group, groups)[0]).nonzero()[:, 0]
    return group.new_zeros(groups).scatter_reduce(0, group[tops], tops, "amin", include_self=False)


def _group_top(logits: Tensor, group: Tensor, groups: int) -> Float[Tensor, "member item"]:
    tops = logits.new_zeros(len(logits), groups).scatter_reduce(
        1, group.expand_as(logits), logits.detach(), "amax", include_self=False
    )
    return pick(tops, group)


def normalised(vectors: Float[Tensor, "... dim"]) -> Tensor:
    return F.layer_norm(vectors.float(), vectors.shape[-1:])


def side_by_side(*parts: Float[Tensor, "#member row _"]) -> Float[Tensor, "member row dim"]:
    """What the members share is repeated for each."""
    members = max(map(len, parts))
    return torch.cat([p if len(p) == members else p.expand(members, -1, -1) for p in parts], dim=2)
