"""Transformer layers over recipes packed end to end.

Packing spends nothing on padding, and keeps a recipe's vectors the same in any batch. Running
a range of layers lets the frozen ones be stored and the rest be tuned.
"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.runtime.device import device, fast_dtype
from cookref.runtime.kernels import Attention, attention_within, frozen_linear
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import Document


class _Pretrained(nn.Module):
    """Frozen weights. They are left out of saved models, which name the encoder instead."""

    weight: Tensor
    bias: Tensor

    def __init__(self, checkpoint: Checkpoint, *names: str) -> None:
        super().__init__()
        for part in ("weight", "bias"):
            tensor = torch.cat([checkpoint[f"{name}.{part}"].to(fast_dtype()) for name in names])
            self.register_buffer(part, tensor, persistent=False)


class _Norm(_Pretrained):
    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        super().__init__(checkpoint, f"{name}.LayerNorm")
        self.epsilon = checkpoint.config.get("layer_norm_eps", 1e-12)

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


class _Linear(_Pretrained):
    """A pretrained projection plus a learnt low-rank update (LoRA)."""

    def __init__(self, checkpoint: Checkpoint, rank: int, *names: str) -> None:
        super().__init__(checkpoint, *names)
        self._frozen: nn.Module | None = None
        if rank:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(rank, outputs))
        else:
            self._freeze(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        if self._frozen:
            return self._frozen(x)
        y = F.linear(x, self.weight, self.bias)
        return y.addmm_(F.linear(x, self.down.to(x.dtype)), self.up.to(x.dtype))

    @torch.no_grad()
    def merge(self) -> None:
        self._freeze((self.weight + self.up.T @ self.down).to(self.weight.dtype))

    def _freeze(self, weight: Tensor) -> None:
        self._frozen = frozen_linear(weight, self.bias)
        del self.weight


class _Layer(nn.Module):
    def __init__(self, checkpoint: Checkpoint, index: int, rank: int) -> None:
        super().__init__()
        at = f"encoder.layer.{index}"
        self.heads = checkpoint.config["num_attention_heads"]
        parts = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        self.attend = _Linear(checkpoint, rank, *parts)
        self.combine = _Linear(checkpoint, rank, f"{at}.attention.output.dense")
        self.first_norm = _Norm(checkpoint, f"{at}.attention.output")
        self.expand = _Linear(checkpoint, rank, f"{at}.intermediate.dense")
        self.contract = _Linear(checkpoint, rank, f"{at}.output.dense")
        self.second_norm = _Norm(checkpoint, f"{at}.output")

    def forward(self, x: Float[Tensor, "piece dim"], attention: Attention) -> Tensor:
        x = self.first_norm(x + self.combine(attention(self.attend(x), self.heads)))
        return self.second_norm(x + self.contract(F.gelu(self.expand(x))))


class Layers(nn.ModuleList):
    """A range of an encoder's layers. With `rank` 0 they are frozen."""

    def __init__(self, checkpoint: Checkpoint, indices: range, rank: int = 0) -> None:
        checkpoint.check_depth(indices.stop)
        super().__init__(_Layer(checkpoint, index, rank) for index in indices)

    def forward(self, x: Float[Tensor, "piece dim"], windows: Sequence[int]) -> Tensor:
        if not self:
            return x.to(fast_dtype())
        x, attention = x.to(fast_dtype()), attention_within(windows)
        with torch.autocast(x.device.type, enabled=False):
            for layer in self:
                x = layer(x, attention)
        return x

    def merge(self) -> None:
        """Fold the learnt updates into the weights, after which they cost nothing."""
        for module in self.modules():
            if isinstance(module, _Linear):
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
        self._norm = _Norm(checkpoint, "embeddings").to(device())
        self._layers = Layers(checkpoint, range(layers)).to(device())

    @torch.no_grad()
    def encode(self, documents: Sequence[Document]) -> list[Float[Tensor, "piece dim"]]:
        """Each document's vectors, in float16 as the feature store keeps them."""
        windows = [
            length + len(own.lead_in) * (number == 0)
            for own in documents
            for number, length in enumerate(own.windows)
        ]
        runs = [np.insert(own.pieces, 1, own.lead_in) for own in documents]
        words = self._words.index_select(0, torch.from_numpy(np.concatenate(runs))).to(device())
        positions = torch.cat([self._positions[:length] for length in windows])
        embedded = self._norm((words + positions).to(fast_dtype()))
        vectors = self._layers(embedded, windows).half().split([len(run) for run in runs])
        return [
            torch.cat([own[:1], own[1 + len(document.lead_in) :]]) if document.lead_in else own
            for own, document in zip(vectors, documents, strict=True)
        ]
