"""Pictures as the tensors that CLIP-style encoders take."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.runtime.device import device, fast_dtype
from cookref.runtime.threads import in_threads
from cookref.video.pictures import Picture, from_jpeg

# OpenAI's statistics, which CLIP, OWL-ViT, X-CLIP and GIT all use.
_MEAN = (0.48145466, 0.4578275, 0.40821073)
_STD = (0.26862954, 0.26130258, 0.27577711)


def stretched(picture: Picture, width: int, height: int) -> Picture:
    """Bicubic with antialiasing, as the encoders were trained. They notice any other kind."""
    planes = torch.from_numpy(picture).permute(2, 0, 1)[None]
    resized = F.interpolate(planes, (height, width), mode="bicubic", antialias=True)
    return resized[0].permute(1, 2, 0).numpy()


def central_square(picture: Picture, side: int) -> Picture:
    """Scale the short side and crop the middle, with torchvision's rounding."""
    short = min(picture.shape[:2])
    height, width = (int(side * length / short) for length in picture.shape[:2])
    top, left = round((height - side) / 2), round((width - side) / 2)
    return stretched(picture, width, height)[top : top + side, left : left + side]


def to_pixels(pictures: Sequence[Picture]) -> Float[Tensor, "picture rgb height width"]:
    # Whole rows at a time: arithmetic along an axis of three is not vectorised.
    rows = torch.from_numpy(np.stack(pictures)).to(device()).flatten(2).float()
    mean, std = (rows.new_tensor(own).repeat(rows.shape[2] // 3) * 255 for own in (_MEAN, _STD))
    return rows.sub_(mean).div_(std).to(fast_dtype()).unflatten(2, (-1, 3)).permute(0, 3, 1, 2)


def fitted_batches(
    jpegs: Sequence[bytes], fit: Callable[[Picture], Picture], on_cpu: int, on_gpu: int
) -> Iterator[list[Picture]]:
    """Decoded and fitted to an encoder. While a GPU takes one batch, threads make the next."""
    size = on_gpu if device().type == "cuda" else on_cpu
    pictures = in_threads(lambda jpeg: fit(from_jpeg(jpeg)), jpegs, ahead=size)
    while batch := list(islice(pictures, size)):
        yield batch
