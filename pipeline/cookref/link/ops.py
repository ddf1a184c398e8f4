"""Small tensor operations on ragged groups."""

from collections.abc import Callable, Iterable

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn


def group_sum(
    values: Float[Tensor, "item ..."], group: Int[Tensor, " item"], groups: int
) -> Tensor:
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)


def group_mean(
    values: Float[Tensor, "item dim"], group: Int[Tensor, " item"], groups: int
) -> Tensor:
    """An empty group gives zeros."""
    sizes = torch.bincount(group, minlength=groups).clamp(min=1)
    return group_sum(values, group, groups) / sizes[:, None]


def ranges(lengths: Int[Tensor, " range"]) -> tuple[Int[Tensor, " item"], Int[Tensor, " item"]]:
    """Lay ranges end to end: each item's range, and its place within it."""
    owner, starts = torch.repeat_interleave(lengths), lengths.cumsum(0) - lengths
    return owner, torch.arange(len(owner), device=lengths.device) - starts[owner]


def span_sum(values: Float[Tensor, "word dim"], first: Tensor, last: Tensor) -> Tensor:
    """Sum words `first` to `last`, inclusive, for each span."""
    lengths = last - first + 1
    owner, offset = ranges(lengths)
    return nn.functional.embedding_bag(
        first[owner] + offset, values, lengths.cumsum(0) - lengths, mode="sum"
    )


def pick(values: Float[Tensor, "row dim"], rows: Int[Tensor, " item"]) -> Tensor:
    """`values[rows]`, with a backward pass that is faster and repeatable on a CPU."""
    return values.index_select(0, rows)


def with_neighbours(
    values: Float[Tensor, "row dim"], group: Int[Tensor, " row"], gap: int
) -> Tensor:
    """Each row between those `gap` before and after it, which are zeros outside its group."""
    pad = nn.functional.pad
    padded, groups = pad(values, (0, 0, gap, gap)), pad(group, (gap, gap), value=-1)
    before = padded[: -2 * gap] * (groups[: -2 * gap] == group)[:, None]
    after = padded[2 * gap :] * (groups[2 * gap :] == group)[:, None]
    return torch.cat([before, values, after], dim=1)


def in_few_sizes(compute: Callable[..., Tensor], *columns: Tensor) -> Tensor:
    """`compute` of each row alone, with the rows padded to one of four sizes an octave.

    A CPU multiplies bfloat16 with code compiled for the very shape, which takes longer than a
    product of our size, and every batch has a new number of rows.
    """
    rows = len(columns[0])
    spare = -rows % (1 << max(rows.bit_length() - 3, 0))
    if not spare or not torch.is_autocast_enabled("cpu"):
        return compute(*columns)
    padded = (torch.cat([own, own.new_zeros(spare, *own.shape[1:])]) for own in columns)
    return compute(*padded)[:rows]


class Linear(nn.Linear):
    def forward(self, x: Float[Tensor, "row dim"]) -> Tensor:
        return in_few_sizes(super().forward, x)


class Mlp(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        # The names that saved models have.
        self.add_module("0", nn.Linear(inputs, hidden))
        self.add_module("3", nn.Linear(hidden, outputs))

    def forward(self, x: Float[Tensor, "row dim"]) -> Tensor:
        first, last = self.children()
        return in_few_sizes(lambda rows: last(first(rows).relu()), x)


class Dropout(nn.Dropout):
    """On a CPU, drawing is most of the cost. Here one 64-bit draw decides for four values."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and 0 < self.p < 1):
            return super().forward(x)
        draws = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.int16)[: x.numel()].view(x.shape) >= int(self.p * 2**16) - 2**15
        return x * kept.to(x.dtype).div_(1 - self.p)


def choose(logits: Tensor, group: Tensor, groups: int) -> tuple[Tensor, Tensor]:
    """A log-softmax within each group, and each group's best item."""
    top = logits.new_zeros(groups).scatter_reduce(
        0, group, logits.detach(), "amax", include_self=False
    )
    shifted = logits - top[group]
    tops = (shifted == 0).nonzero()[:, 0]
    best = group.new_zeros(groups).scatter_reduce(0, group[tops], tops, "amin", include_self=False)
    return shifted - pick(group_sum(shifted.exp(), group, groups).log(), group), best


def normalised(vectors: Float[Tensor, "row dim"]) -> Tensor:
    return nn.functional.layer_norm(vectors.float(), vectors.shape[1:])


def mean(tensors: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(tensors)).mean(0)
