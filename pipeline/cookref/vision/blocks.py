"""A faster stand-in for the transformer blocks of CLIP, OWL-ViT and SigLIP.

Queries, keys and values come from one linear layer, so their input is rounded to 8 bits once.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self

import torch
from jaxtyping import Float
from torch import Tensor, nn

from cookref.runtime.device import fast_dtype, precision
from cookref.runtime.eight_bits import use_eight_bits
from cookref.runtime.heap import trim_heap
from cookref.runtime.kernels import frozen_linear, self_attention

# Quick GELU is silu(1.702 x) / 1.702. With the factors in the weights, it takes a single pass.
_QUICK = 1.702


class FrozenBlock(nn.Module):
    def __init__(
        self,
        norms: tuple[nn.Module, nn.Module],
        heads: int,
        attend: tuple[Tensor, Tensor],
        linears: tuple[nn.Linear, nn.Linear, nn.Linear],
        activation: nn.Module,
    ) -> None:
        super().__init__()
        (self.first_norm, self.second_norm), self.heads = norms, heads
        self.attend = frozen_linear(*attend)
        self.combine, self.expand, self.contract = linears
        self.activation, self.attention_dtype = activation, fast_dtype()
        if type(activation).__name__ == "GELUTanh" and precision() == "int8":
            self.activation = nn.GELU()  # Five times as fast, and far closer than a step of 8 bits.
        elif type(activation).__name__.startswith("QuickGELU"):
            _, expand, contract = linears
            self.expand = frozen_linear(expand.weight * _QUICK, expand.bias * _QUICK)
            self.contract = frozen_linear(contract.weight / _QUICK, contract.bias)
            self.activation = nn.SiLU(inplace=True)

    @classmethod
    def of_open_clip(cls, block: Any) -> Self:
        attention = block.attn
        return cls(
            (block.ln_1, block.ln_2),
            attention.num_heads,
            (attention.in_proj_weight, attention.in_proj_bias),
            (
                frozen_linear(attention.out_proj.weight, attention.out_proj.bias),
                block.mlp.c_fc,
                block.mlp.c_proj,
            ),
            block.mlp.gelu,
        )

    @classmethod
    def of_transformers(cls, layer: Any) -> Self:
        attention = layer.self_attn
        parts = attention.q_proj, attention.k_proj, attention.v_proj
        return cls(
            (layer.layer_norm1, layer.layer_norm2),
            attention.num_heads,
            (torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])),
            (attention.out_proj, layer.mlp.fc1, layer.mlp.fc2),
            layer.mlp.activation_fn,
        )

    def forward(self, x: Float[Tensor, "picture patch dim"], *_: object, **__: object) -> Tensor:
        """The libraries also pass a mask, which is None for these encoders."""
        projected = self.attend(self.first_norm(x)).to(self.attention_dtype)
        x = self.combine(self_attention(projected, self.heads).to(x.dtype)).add_(x)
        return self.contract(self.activation(self.expand(self.second_norm(x)))).add_(x)


@torch.no_grad()
def at_fastest(blocks: Iterable[FrozenBlock], example: Tensor) -> nn.ModuleList:
    """In 8 bits, where that is the precision. In turn, so that few float copies exist at once."""
    ready = nn.ModuleList()
    for block in blocks:
        use_eight_bits(block, partial(block, example))
        example = block(example)
        ready.append(block)
        trim_heap()
    return ready


class SummaryBlock(nn.Module):
    """open_clip's last block, for the first token alone: a picture's vector reads no other."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.block = block

    def forward(self, x: Float[Tensor, "picture patch dim"], **_: object) -> Tensor:
        block, normed = self.block, self.block.ln_1(x)
        summary = x[:, :1] + block.attention(normed[:, :1], normed, normed)
        return summary + block.mlp(block.ln_2(summary))
