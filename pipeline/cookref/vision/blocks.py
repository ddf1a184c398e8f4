"""A faster stand-in for the transformer blocks of OpenAI's CLIP, on which OWL-ViT is built too."""

from typing import Any, Self

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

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
    ) -> None:
        super().__init__()
        combine, expand, contract = linears
        (self.first_norm, self.second_norm), self.heads = norms, heads
        self.attend = frozen_linear(*attend)
        self.combine = frozen_linear(combine.weight, combine.bias)
        self.expand = frozen_linear(expand.weight * _QUICK, expand.bias * _QUICK)
        self.contract = frozen_linear(contract.weight / _QUICK, contract.bias)

    @classmethod
    def of_open_clip(cls, block: Any) -> Self:
        attention = block.attn
        return cls(
            (block.ln_1, block.ln_2),
            attention.num_heads,
            (attention.in_proj_weight, attention.in_proj_bias),
            (attention.out_proj, block.mlp.c_fc, block.mlp.c_proj),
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
        )

    def forward(self, x: Float[Tensor, "picture patch dim"], *_: object, **__: object) -> Tensor:
        """The libraries also pass a mask, which is None for pictures."""
        x = self.combine(self_attention(self.attend(self.first_norm(x)), self.heads)).add_(x)
        return self.contract(F.silu(self.expand(self.second_norm(x)), inplace=True)).add_(x)


class SummaryBlock(nn.Module):
    """open_clip's last block, for the first token alone: a picture's vector reads no other."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.block = block

    def forward(self, x: Float[Tensor, "picture patch dim"], **_: object) -> Tensor:
        block, normed = self.block, self.block.ln_1(x)
        summary = x[:, :1] + block.attention(normed[:, :1], normed, normed)
        return summary + block.mlp(block.ln_2(summary))
