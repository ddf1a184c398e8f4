"""Pictures in memory: RGB, uint8, shaped (height, width, 3)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cookref.video.still import Still

Picture = NDArray[Any]
# CLIP notices JPEG's marks, above all those of halving the colour's resolution.
_JPEG = (
    *(cv2.IMWRITE_JPEG_QUALITY, 97),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
)


def to_jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _JPEG)[1].tobytes()


def from_jpeg(data: bytes) -> Picture:
    """Decode JPEG, PNG or WebP bytes."""
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB) if data else None
    if picture is None:
        raise ValueError("not a readable picture")
    return picture


def to_still(picture: Picture, max_height: int | None) -> Still:
    height, width = picture.shape[:2]
    if max_height and height > max_height:
        size = max(1, round(width * max_height / height)), max_height
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    return Still(to_jpeg(picture), width, height)
