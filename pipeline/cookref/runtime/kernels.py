"""The two operations on which a transformer spends its time, each in its fastest form."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from cookref.runtime.device import device

Attention = Callable[[Tensor, int], Tensor]  # From queries, keys and values, and a head count.
# All but cuDNN, which plans anew for each shape, for longer than a whole batch takes.
_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def frozen_linear(weight: Float[Tensor, "out in"], bias: Float[Tensor, " out"]) -> nn.Linear:
    """A linear layer on the device with these weights, which are neither copied nor learnt."""
    linear = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    linear.weight, linear.bias = (nn.Parameter(own.to(device()), False) for own in (weight, bias))
    return linear


def self_attention(
    projected: Float[Tensor, "batch token query_key_value"],
    heads: int,
    is_real: Bool[Tensor, "batch token"] | None = None,
) -> Float[Tensor, "batch token dim"]:
    query, key, value = projected.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    # On a CPU, the fused kernel gains nothing from bfloat16, and its backward pass is slow.
    is_plain = projected.is_cpu and (projected.dtype == torch.bfloat16 or projected.requires_grad)
    if is_plain and is_real is None:
        attended = (query * key.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1) @ value
    else:
        mask = None if is_real is None else is_real[:, None, None]
        with sdpa_kernel(_BACKENDS):
            attended = F.scaled_dot_product_attention(query, key, value, mask)
    return attended.transpose(1, 2).flatten(2)


def attention_within(lengths: Sequence[int]) -> Attention:
    """Self-attention for sequences packed end to end, each of which sees only itself.

    A CPU takes them in turn and wastes no work. A GPU takes them padded and wastes no launch.
    """
    if device().type == "cpu":
        return lambda x, heads: torch.cat(
            [self_attention(own[None], heads)[0] for own in x.split(lengths)]
        )
    sizes, places = torch.tensor(lengths)[:, None], torch.arange(max(lengths))
    rows = (sizes.cumsum(0) - sizes + places.minimum(sizes - 1)).to(device())
    real = (places < sizes).flatten().nonzero()[:, 0].to(device())
    is_real = (places < sizes).to(device())
    return lambda x, heads: self_attention(x[rows], heads, is_real).flatten(0, 1)[real]
