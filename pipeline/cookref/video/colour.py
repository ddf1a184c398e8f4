"""A decoded frame's colours on an ordinary BT.709 screen.

FFmpeg's scaler can map HDR too, but it takes seconds to set up in each thread, and pales reds.
"""

from functools import cache

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc, VideoReformatter
from numpy.typing import NDArray

from cookref.video.pictures import Picture

_UNTAGGED = (2, 3)  # "Unspecified" and "reserved", among matrices and among primaries.
_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_GAMMA = 2.4
_WHITE_NITS = 203  # Where BT.2408 puts ordinary white in HDR.
_KNEE = 0.75  # Light up to this share of white is kept; all above it is squeezed into the rest.
# For linear light.
_TO_BT709: dict[int, list[list[float]]] = {
    ColorPrimaries.BT2020: [
        [1.6605, -0.5876, -0.0728],
        [-0.1246, 1.1329, -0.0083],
        [-0.0182, -0.1006, 1.1187],
    ],
    ColorPrimaries.SMPTE432: [
        [1.2249, -0.2249, 0.0],
        [-0.0421, 1.0421, 0.0],
        [-0.0196, -0.0786, 1.0983],
    ],
}


def to_rgb(frame: VideoFrame, width: int, reformatter: VideoReformatter) -> Picture:
    is_mapped = _needs_mapping(frame)
    signal = reformatter.reformat(
        frame,
        width,
        frame.height,
        "rgb48le" if is_mapped else "rgb24",
        src_colorspace=_assumed_matrix(frame),
        threads=1,
    ).to_ndarray()
    return _mapped(signal, frame) if is_mapped else signal


def has_plain_colours(frame: VideoFrame) -> bool:
    """Whether FFmpeg's defaults get them right."""
    return not _needs_mapping(frame) and _assumed_matrix(frame) is None


def _needs_mapping(frame: VideoFrame) -> bool:
    return frame.color_trc in _HDR or frame.color_primaries in _TO_BT709


def _primaries(frame: VideoFrame) -> int:
    is_implied = frame.color_trc in _HDR and frame.color_primaries in _UNTAGGED
    return ColorPrimaries.BT2020 if is_implied else frame.color_primaries


def _assumed_matrix(frame: VideoFrame) -> Colorspace | None:
    """What players take an untagged frame for, where that is not FFmpeg's BT.601."""
    if frame.colorspace not in _UNTAGGED or frame.format.is_rgb:
        return None
    if _primaries(frame) == ColorPrimaries.BT2020:
        return Colorspace.BT2020
    short, long = sorted((frame.width, frame.height))
    return Colorspace.ITU709 if long >= 1280 or short > 576 else None


def _mapped(signal: Picture, frame: VideoFrame) -> Picture:
    light = _light_by_signal(frame.color_trc)[signal]
    if matrix := _TO_BT709.get(_primaries(frame)):
        light = np.asarray(cv2.transform(light, np.array(matrix)), np.float32)
    if frame.color_trc in _HDR:
        # One factor for the three channels keeps a highlight's hue.
        peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2]).clip(_KNEE)
        over = peak - _KNEE
        light *= ((_KNEE + over / (1 + over / (1 - _KNEE))) / peak)[..., None]
    return cv2.convertScaleAbs(light.clip(0, 1) ** (1 / _GAMMA), alpha=255)


@cache
def _light_by_signal(transfer: int) -> NDArray[np.float32]:
    """For each 16-bit signal, with 1 for ordinary white. The constants are BT.2100's."""
    signal = np.linspace(0, 1, 1 << 16)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        ratio = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
        light = 10_000 / _WHITE_NITS * ratio ** (1 / 0.1593017578125)
    elif transfer == ColorTrc.ARIB_STD_B67:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        # The gamma of a 1,000-nit screen, for each channel by itself as in zimg.
        light = 1_000 / _WHITE_NITS * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    else:
        light = signal**_GAMMA
    return light.astype(np.float32)
