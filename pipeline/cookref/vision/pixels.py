"""Pictures as the tensors that CLIP-style encoders take."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from cookref.core.device import device, fast_dtype
from cookref.core.pictures import Picture

# OpenAI's statistics, which CLIP, OWL-ViT, X-CLIP and GIT all use.
_MEAN = (0.48145466, 0.4578275, 0.40821073)
_STD = (0.26862954, 0.26130258, 0.27577711)


def stretched(picture: Picture, width: int, height: int) -> Picture:
    shrinks = width <= picture.shape[1] and height <= picture.shape[0]
    return cv2.resize(
        picture, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    )


def central_square(picture: Picture, side: int) -> Picture:
    """Scale the short side and crop the middle, with torchvision's rounding."""
    short = min(picture.shape[:2])
    height, width = (int(side * length / short) for length in picture.shape[:2])
    top, left = round((height - side) / 2), round((width - side) / 2)
    return stretched(picture, width, height)[top : top + side, left : left + side]


def to_pixels(pictures: Sequence[Picture]) -> Float[Tensor, "picture rgb height width"]:
    pixels = torch.from_numpy(np.stack(pictures)).to(device()).permute(0, 3, 1, 2).float()
    mean, std = (pixels.new_tensor(values)[:, None, None] * 255 for values in (_MEAN, _STD))
    return pixels.sub_(mean).div_(std).to(fast_dtype())
