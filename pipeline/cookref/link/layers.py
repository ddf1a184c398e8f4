"""Layers with a set of weights for each member of an ensemble, which run as one product."""

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from cookref.link.ops import in_few_sizes, normalised, pick

_DILATIONS = (1, 2, 4)


def _uniform(inputs: int, *shape: int) -> nn.Parameter:
    """As torch's own layers start."""
    return nn.Parameter(torch.empty(shape).uniform_(-(inputs**-0.5), inputs**-0.5))


class Linear(nn.Module):
    def __init__(self, members: int, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = _uniform(inputs, members, inputs, outputs)
        self.bias = _uniform(inputs, members, 1, outputs) if bias else None

    def forward(self, x: Float[Tensor, "#member row in"]) -> Float[Tensor, "member row out"]:
        return in_few_sizes(self.times, x)

    def times(self, x: Tensor) -> Tensor:
        if len(x) < len(self.weight):
            x = x.expand(len(self.weight), -1, -1)
        return x.bmm(self.weight) if self.bias is None else self.bias.baddbmm(x, self.weight)

    def favour(self, first_input: int) -> None:
        """Start large on the last inputs: a few telling features would drown among many others."""
        self.weight.data[:, first_input:].normal_(std=0.3)

    def expect(self, logit: float) -> None:
        """Start the first output at the odds of a rare class."""
        assert self.bias is not None
        self.bias.data[..., 0] = logit


class Mlp(nn.Module):
    def __init__(self, members: int, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.first, self.last = Linear(members, inputs, hidden), Linear(members, hidden, outputs)

    def forward(self, x: Float[Tensor, "#member row in"]) -> Float[Tensor, "member row out"]:
        return in_few_sizes(lambda rows: self.last.times(self.first.times(rows).relu_()), x)


class Dropout(nn.Dropout):
    """On a CPU, drawing is most of the cost. Here one 64-bit draw decides for four values."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and 0 < self.p < 1):
            return super().forward(x)
        draws = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.int16)[: x.numel()].view(x.shape) >= int(self.p * 2**16) - 2**15
        return x * kept.to(x.dtype).div_(1 - self.p)


class Convolutions(nn.Module):
    """Each word among its neighbours, further off in each layer, within its own group."""

    def __init__(self, members: int, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Linear(members, 3 * width, width) for _ in _DILATIONS)
        self.dropout = Dropout(dropout)

    def forward(self, x: Float[Tensor, "member word dim"], group: Int[Tensor, " word"]) -> Tensor:
        words = len(group)
        gaps = group.new_tensor([[-gap, 0, gap] for gap in _DILATIONS])
        places = torch.arange(words, device=group.device)[:, None] + gaps[:, None]
        is_inside = F.pad(group, (0, max(_DILATIONS)), value=-1)[places] == group[:, None]
        rows = places.masked_fill(~is_inside, words).flatten(1)  # One more row holds zeros.
        for layer, own in zip(self.layers, rows, strict=True):
            around = pick(F.pad(normalised(x), (0, 0, 0, 1)), own).view(len(x), words, -1)
            x = x + self.dropout(layer(around).relu())
        return x


class Recurrence(nn.ModuleList):
    """A GRU in both directions within each group. It keeps the width."""

    def __init__(self, members: int, width: int) -> None:
        super().__init__(nn.GRU(width, width // 2, bidirectional=True) for _ in range(members))

    def forward(self, x: Float[Tensor, "member row dim"], group: Int[Tensor, " row"]) -> Tensor:
        rows = torch.arange(len(group)).split(torch.bincount(group).tolist())
        packed = pack_sequence(list(rows), enforce_sorted=False)
        order = packed.data.to(x.device)
        with torch.autocast(x.device.type, enabled=False):
            each = [
                gru(PackedSequence(own, packed.batch_sizes))[0].data
                for gru, own in zip(self, pick(x.float(), order), strict=True)
            ]
        return pick(torch.stack(each), order.argsort())
