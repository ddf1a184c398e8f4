"""Linear layers of frozen encoders in 8-bit arithmetic, on processors where that is fastest."""

from collections.abc import Callable, Collection
from functools import partial

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.runtime.device import precision

_TYPICAL_ROWS = 1024
_LEAST_AFTER_GELU = -0.3
_OUTLIER_TIMES_MEDIAN = 10
_TINY = 1e-12


def use_eight_bits(
    module: nn.Module, run_example: Callable[[], object], keep: Collection[str] = ()
) -> None:
    """Where the precision is int8, replace each `nn.Linear` that `run_example` reaches.

    The example shows which channels are large. It must always be the same one, so that no result
    depends on earlier inputs. Layers whose names end in one of `keep` stay as they are.
    """
    if precision() != "int8":
        return

    def replace(name: str, linear: nn.Linear, inputs: tuple[Tensor]) -> None:
        module.set_submodule(name, _EightBitLinear(linear, inputs[0].flatten(0, -2)))

    hooks = [
        own.register_forward_pre_hook(partial(replace, name))
        for name, own in module.named_modules()
        if type(own) is nn.Linear and not name.endswith(tuple(keep))
    ]
    with torch.no_grad():
        run_example()
    for hook in hooks:
        hook.remove()


class _EightBitLinear(nn.Module):
    """Each row of the input has a scale of its own, so it does not depend on the other rows."""

    def __init__(self, linear: nn.Linear, example: Float[Tensor, "row in"]) -> None:
        super().__init__()
        # After a GELU, negative values need few of the 256 levels, and no channel is always large.
        follows_gelu = example.min() > _LEAST_AFTER_GELU
        self._zero = 24 if follows_gelu else 128
        # The half makes a cast round. As a single number, it would keep torch from using SIMD.
        self._offset = torch.full([linear.in_features], self._zero + 0.5)
        weight, self._balance, self._outliers = linear.weight, None, {}
        if not follows_gelu:
            outliers = _outliers(example)
            self._outliers = {channel: weight[:, channel].clone() for channel in outliers.tolist()}
            balance = _balance(example.index_fill(1, outliers, 0), weight)
            weight = (weight / balance).index_fill_(1, outliers, 0)
            self._balance = balance.index_fill(0, outliers, 0)
        self._steps = _weight_steps(weight)
        levels = (weight / self._steps[:, None]).round_().to(torch.int8)
        # The operators to which torchao compiles 8-bit layers on x86, without its compiler.
        self._packed = torch.ops.onednn.qlinear_prepack(levels, [_TYPICAL_ROWS, levels.shape[1]])
        self._weight_zeros = torch.zeros(len(levels), dtype=torch.long)
        self._bias = torch.zeros(len(levels)) if linear.bias is None else linear.bias.clone()

    def forward(self, x: Float[Tensor, "*rows in"]) -> Float[Tensor, "*rows out"]:
        given = x.reshape(-1, x.shape[-1])
        rows = given if self._balance is None else given * self._balance
        above, below = rows.amax(1, True) / (255 - self._zero), rows.amin(1, True) / -self._zero
        step = above.maximum(below).clamp_(min=_TINY)
        levels = torch.addcdiv(self._offset, rows, step).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, self._zero),
            *(self._packed, self._steps, self._weight_zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        torch.addcmul(self._bias, y, step, out=y)
        # One at a time, as the rounding of a matrix product would depend on the number of rows.
        for channel, weights in self._outliers.items():
            y.addcmul_(given[:, channel, None], weights)
        return y.view(*x.shape[:-1], len(self._bias))


def _outliers(example: Float[Tensor, "row in"]) -> Int[Tensor, " outlier"]:
    """The channels that stay in float32. In XLM-R, two would make half of all the error."""
    sizes = _size(example)
    largest = sizes.topk(2).indices
    return largest[sizes[largest] > _OUTLIER_TIMES_MEDIAN * sizes.median()]


def _balance(example: Float[Tensor, "row in"], weight: Float[Tensor, "out in"]) -> Tensor:
    """A factor for each channel, by which inputs and weights share its size (as in SmoothQuant).

    Otherwise the large channels would set each row's step, and the rest would round to nothing.
    """
    # The second term is for a channel that is quiet in the example and loud in other inputs.
    inputs = _size(example) + _size(example.flatten())
    return (_size(weight) / inputs).sqrt()


def _size(columns: Tensor) -> Tensor:
    return columns.square().mean(0).sqrt() + _TINY


def _weight_steps(weight: Float[Tensor, "out in"]) -> Float[Tensor, " out"]:
    """Without VNNI, neighbouring products are summed in 16 bits: room for 255 times 128.

    Keeping each pair of weights within that loses less than the usual 7 bits, and gives the same
    sums on every processor.
    """
    pairs = weight[:, :-1:2] + weight[:, 1::2]
    return weight.abs().amax(1).maximum(pairs.abs_().amax(1)).clamp_(min=_TINY) / 127
