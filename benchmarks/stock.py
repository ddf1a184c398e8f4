"""What a competent user would write with torchcodec and transformers: batched, in the best of
torch's own types."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor
from transformers import (
    AutoImageProcessor,
    AutoTokenizer,
    OwlViTForObjectDetection,
    PreTrainedTokenizerFast,
    SiglipModel,
)

from benchmarks.harness import defaults
from cookref.runtime.device import device, fast_dtype
from cookref.runtime.hub import model_folder
from cookref.vision.params import FrameFeatureParams, RegionParams


def decoded(path: Path, times: Sequence[float]) -> Tensor:
    from torchcodec.decoders import VideoDecoder

    return VideoDecoder(path, num_ffmpeg_threads=0).get_frames_played_at(list(times)).data


class _Stock:
    def __init__(self, kind: Any, name: str, tokenizer: Any, batch: int) -> None:
        folder = model_folder(name, "config.json", "preprocessor_config.json", "model.safetensors")
        self._model = kind.from_pretrained(folder, dtype=fast_dtype()).to(device())
        self._model.requires_grad_(False)
        self._processor, self._tokenizer = AutoImageProcessor.from_pretrained(folder), tokenizer
        self._batch = batch if device().type == "cpu" else 32

    def _batches(self, pictures: Sequence[Tensor] | Tensor) -> list[Tensor]:
        pixels = self._processor(list(pictures), return_tensors="pt").pixel_values
        return pixels.to(device(), fast_dtype()).split(self._batch)


class StockSiglip(_Stock):
    def __init__(self) -> None:
        name = defaults(FrameFeatureParams).weights
        file = model_folder(name, "tokenizer.json") / "tokenizer.json"
        tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(file), pad_token="</s>")
        super().__init__(SiglipModel, name, tokenizer, batch=8)

    @torch.inference_mode()
    def frames(self, pictures: Sequence[Tensor] | Tensor) -> Float[Tensor, "frame dim"]:
        parts = [self._model.vision_model(own).pooler_output for own in self._batches(pictures)]
        return F.normalize(torch.cat(parts).float()).cpu()

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Float[Tensor, "text dim"]:
        ids = self._tokenizer(list(texts), padding="max_length", max_length=64).input_ids
        pooled = self._model.text_model(torch.tensor(ids, device=device())).pooler_output
        return F.normalize(pooled.float()).cpu()


class StockDetector(_Stock):
    def __init__(self) -> None:
        name = defaults(RegionParams).detector
        files = model_folder(name, "vocab.json", "merges.txt", "tokenizer_config.json")
        super().__init__(OwlViTForObjectDetection, name, AutoTokenizer.from_pretrained(files), 3)

    @torch.inference_mode()
    def boxes(
        self, pictures: Sequence[Tensor] | Tensor, phrases: Sequence[str]
    ) -> Float[Tensor, "frame phrase xyxy"]:
        """The best for each phrase, as fractions of the frame. The phrases are encoded once."""
        model, found = self._model, []
        tokens = self._tokenizer(list(phrases), padding=True, return_tensors="pt").to(device())
        queries = model.owlvit.get_text_features(**tokens).pooler_output
        for pixels in self._batches(pictures):
            grid, _ = model.image_embedder(pixels)
            patches = grid.flatten(1, 2)
            logits, _ = model.class_predictor(patches, queries.expand(len(grid), -1, -1))
            every = model.box_predictor(patches, grid).float()
            found.append(every.take_along_dim(logits.argmax(1)[..., None], dim=1))
        centre, size = torch.cat(found).cpu().chunk(2, dim=2)
        return torch.cat([centre - size / 2, centre + size / 2], dim=2).clamp(0, 1)
