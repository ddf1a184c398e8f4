"""Pictures as the tensors that an encoder takes, by that encoder's own config."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.errors import CookrefError
from cookref.runtime.device import device, frozen_dtype
from cookref.runtime.hub import model_file, model_folder
from cookref.runtime.threads import in_threads
from cookref.store.files import read_text
from cookref.video.pictures import Picture, from_jpeg

_FILTERS = {2: "bilinear", 3: "bicubic", "bilinear": "bilinear", "bicubic": "bicubic"}


@dataclass(frozen=True, slots=True)
class Preprocessing:
    """The defaults are those of OpenAI's CLIP, as they are in open_clip."""

    side: int
    short_side: int | None  # Before the middle is cut out. None stretches the whole picture.
    mean: Sequence[float] = (0.48145466, 0.4578275, 0.40821073)
    std: Sequence[float] = (0.26862954, 0.26130258, 0.27577711)
    filter: str = "bicubic"
    rounding: Callable[[float], int] = round  # Of the cut's corner, where the libraries differ.

    @classmethod
    def of_transformers(cls, model: str) -> Self:
        path = model_folder(model, "preprocessor_config.json") / "preprocessor_config.json"
        try:
            config = json.loads(read_text(path))
            size, crops = _side(config["size"]), config.get("do_center_crop", False)
            return cls(
                _side(config.get("crop_size", size)) if crops else size,
                size if crops else None,
                config["image_mean"],
                config["image_std"],
                _FILTERS[config["resample"]],
                int,
            )
        except (ValueError, LookupError, TypeError) as error:
            raise _unreadable(path, error) from None

    @classmethod
    def of_open_clip(cls, model: str, side: int) -> Self:
        usual = cls(side, side)
        if (path := model_file(model, "open_clip_config.json")) is None:
            return usual
        try:
            config = json.loads(read_text(path)).get("preprocess_cfg", {})
            return replace(
                usual,
                short_side={"shortest": side, "squash": None}[
                    config.get("resize_mode", "shortest")
                ],
                mean=config.get("mean", usual.mean),
                std=config.get("std", usual.std),
                filter=_FILTERS[config.get("interpolation", usual.filter)],
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise _unreadable(path, error) from None

    def fit(self, picture: Picture) -> Picture:
        side, short = self.side, min(picture.shape[:2])
        if self.short_side is None:
            return self.stretch(picture, side, side)
        height, width = (int(self.short_side * length / short) for length in picture.shape[:2])
        top, left = self.rounding((height - side) / 2), self.rounding((width - side) / 2)
        return self.stretch(picture, width, height)[top : top + side, left : left + side]

    def stretch(self, picture: Picture, width: int, height: int) -> Picture:
        """With antialiasing, as the encoders were trained. They notice any other kind."""
        planes = torch.from_numpy(picture).permute(2, 0, 1)[None]
        resized = F.interpolate(planes, (height, width), mode=self.filter, antialias=True)
        return resized[0].permute(1, 2, 0).numpy()

    def pixels(
        self, pictures: Sequence[Picture], dtype: torch.dtype | None = None
    ) -> Float[Tensor, "picture rgb height width"]:
        # Whole rows at a time: arithmetic along an axis of three is not vectorised.
        rows = torch.from_numpy(np.stack(pictures)).to(device()).flatten(2).float()
        mean, std = (
            rows.new_tensor(own).repeat(rows.shape[2] // 3) * 255 for own in (self.mean, self.std)
        )
        rows = rows.sub_(mean).div_(std).to(dtype or frozen_dtype())
        return rows.unflatten(2, (-1, 3)).permute(0, 3, 1, 2)

    def example(self, side: int) -> Float[Tensor, "1 rgb side side"]:
        """Coloured clouds, always the same, which show 8-bit layers their inputs' usual sizes."""
        rng, cells = np.random.default_rng(0), (2, 4, 8, 16, 32, 64)
        layers = (rng.standard_normal((n, n, 3), np.float32) / n**0.5 for n in cells)
        clouds = np.sum([self.stretch(own, side, side) for own in layers], axis=0)
        return self.pixels([(128 + 64 * clouds).clip(0, 255)])


def fitted_batches(
    jpegs: Iterable[bytes], fit: Callable[[Picture], Picture], on_cpu: int, on_gpu: int
) -> Iterator[list[Picture]]:
    """Decoded and fitted to an encoder. While a GPU takes one batch, threads make the next."""
    size = on_cpu if device().type == "cpu" else on_gpu
    pictures = in_threads(lambda jpeg: fit(from_jpeg(jpeg)), jpegs, ahead=size)
    for _, alike in groupby(pictures, np.shape):
        while batch := list(islice(alike, size)):
            yield batch


def _side(size: Any) -> int:
    """Configs give a square as a number, as a list or by name."""
    if isinstance(size, dict):
        return int(size.get("shortest_edge") or size["height"])
    return int(size[0] if isinstance(size, list) else size)


def _unreadable(path: Path, error: Exception) -> CookrefError:
    return CookrefError(
        f"{path}: cannot prepare pictures as this asks ({error!r}). Choose a model that stretches "
        "or crops them, with a bilinear or bicubic filter."
    )
