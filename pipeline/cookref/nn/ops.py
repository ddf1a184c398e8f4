"""Small tensor operations on ragged groups."""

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
    owner = torch.repeat_interleave(lengths)
    return owner, torch.arange(len(owner), device=lengths.device) - (lengths.cumsum(0) - lengths)[
        owner
    ]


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


def mlp(inputs: int, hidden: int, outputs: int, dropout: float = 0.0) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, outputs)
    )
