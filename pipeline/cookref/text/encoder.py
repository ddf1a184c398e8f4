"""Transformer layers over recipes packed end to end.

Packing spends nothing on padding, and keeps a recipe's vectors the same in any batch. Running
a range of layers lets the frozen ones be stored and the rest be tuned.
"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Float
from numpy.typing import NDArray
from torch import Tensor, nn

from cookref.runtime.device import device, fast_dtype, frozen_dtype
from cookref.runtime.eight_bits import use_eight_bits
from cookref.runtime.kernels import Attention, attention_within, frozen_linear
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import Document

_EXAMPLE_PIECES = 64


def _weights(checkpoint: Checkpoint, dtype: torch.dtype, *names: str) -> tuple[Tensor, Tensor]:
    """The weight and the bias of the named parts, side by side. One alone is not copied."""
    weight, bias = (
        [checkpoint[f"{name}.{part}"].to(dtype) for name in names] for part in ("weight", "bias")
    )
    return torch.cat(weight) if len(names) > 1 else weight[0], torch.cat(bias)


class _Pretrained(nn.Module):
    """Frozen weights. They are left out of saved models, which name the encoder instead."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight, persistent=False)
        self.register_buffer("bias", bias, persistent=False)


class _Norm(_Pretrained):
    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype, name: str) -> None:
        super().__init__(*_weights(checkpoint, dtype, f"{name}.LayerNorm"))
        self.epsilon = checkpoint.config.get("layer_norm_eps", 1e-12)

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


class _Tuned(_Pretrained):
    """A pretrained projection plus a learnt low-rank update (LoRA)."""

    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        super().__init__(weight, bias)
        outputs, inputs = weight.shape
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(rank, outputs))
        self._is_merged = False

    def forward(self, x: Tensor) -> Tensor:
        y = F.linear(x, self.weight, self.bias)
        if self._is_merged:
            return y
        return y.addmm_(F.linear(x, self.down.to(x.dtype)), self.up.to(x.dtype))

    @torch.no_grad()
    def merge(self) -> None:
        if not self._is_merged:
            self.weight = (self.weight + self.up.T @ self.down).to(self.weight.dtype)
            self._is_merged = True


class _Layer(nn.Module):
    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype, index: int, rank: int) -> None:
        super().__init__()
        at = f"encoder.layer.{index}"

        def linear(*names: str) -> nn.Module:
            weights = _weights(checkpoint, dtype, *(f"{at}.{name}" for name in names))
            return _Tuned(*weights, rank) if rank else frozen_linear(*weights)

        self.heads = checkpoint.config["num_attention_heads"]
        self.attend = linear(*(f"attention.self.{part}" for part in ("query", "key", "value")))
        self.combine = linear("attention.output.dense")
        self.first_norm = _Norm(checkpoint, dtype, f"{at}.attention.output")
        self.expand = linear("intermediate.dense")
        self.contract = linear("output.dense")
        self.second_norm = _Norm(checkpoint, dtype, f"{at}.output")

    def forward(self, x: Float[Tensor, "piece dim"], attention: Attention) -> Tensor:
        x = self.first_norm(self.combine(attention(self.attend(x), self.heads)).add_(x))
        return self.second_norm(self.contract(F.gelu(self.expand(x))).add_(x))


class Layers(nn.ModuleList):
    """A range of an encoder's layers. With `rank` 0 they are frozen."""

    def __init__(self, checkpoint: Checkpoint, indices: range, rank: int = 0) -> None:
        checkpoint.check_depth(indices.stop)
        dtype = fast_dtype() if rank else frozen_dtype()
        super().__init__(_Layer(checkpoint, dtype, index, rank) for index in indices)
        self._dtype = dtype

    def forward(self, x: Float[Tensor, "piece dim"], windows: Sequence[int]) -> Tensor:
        if not self:
            return x.to(self._dtype)
        x, attention = x.to(self._dtype), attention_within(windows)
        with torch.autocast(x.device.type, enabled=False):
            for layer in self:
                x = layer(x, attention)
        return x

    def merge(self) -> None:
        """Fold the learnt updates into the weights, after which they cost nothing."""
        for module in self.modules():
            if isinstance(module, _Tuned):
                module.merge()


class FrozenEncoder:
    """The embeddings and the lowest layers, which training never changes."""

    def __init__(self, checkpoint: Checkpoint, layers: int) -> None:
        self._words = checkpoint["embeddings.word_embeddings.weight"]
        # RoBERTa counts positions from after its padding id.
        first = 0 if checkpoint.family == "bert" else checkpoint.config["pad_token_id"] + 1
        self._positions = (
            checkpoint["embeddings.position_embeddings.weight"][first:]
            + checkpoint["embeddings.token_type_embeddings.weight"][0]
        ).to(device())
        self._norm = _Norm(checkpoint, frozen_dtype(), "embeddings").to(device())
        self._layers = Layers(checkpoint, range(layers)).to(device())
        # Any text shows which channels are large. Vocabularies start with their commonest pieces.
        example = np.geomspace(1, len(self._words), _EXAMPLE_PIECES).astype(np.int64) - 1
        use_eight_bits(self._layers, lambda: self._vectors(example, [len(example)]))

    @torch.no_grad()
    def encode(self, documents: Sequence[Document]) -> list[Float[Tensor, "piece dim"]]:
        """Each document's vectors, in float16 as the feature store keeps them."""
        windows = [
            length + len(own.lead_in) * (number == 0)
            for own in documents
            for number, length in enumerate(own.windows)
        ]
        runs = [np.insert(own.pieces, 1, own.lead_in) for own in documents]
        vectors = self._vectors(np.concatenate(runs), windows).split([len(run) for run in runs])
        return [
            torch.cat([own[:1], own[1 + len(document.lead_in) :]]) if document.lead_in else own
            for own, document in zip(vectors, documents, strict=True)
        ]

    def _vectors(self, pieces: NDArray[np.int64], windows: Sequence[int]) -> Tensor:
        words = self._words.index_select(0, torch.from_numpy(pieces)).to(device())
        positions = torch.cat([self._positions[:length] for length in windows])
        embedded = self._norm((words + positions).to(self._norm.weight.dtype))
        return self._layers(embedded, windows).half()
