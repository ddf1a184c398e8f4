"""What has changed between two frames, judged on small copies of them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cookref.video.pictures import Picture, from_jpeg

Corners = NDArray[np.float64]  # Left, top, right and bottom, as fractions of the frame.
_LONG_SIDE = 160
_NOISE = 12  # Of 255: what compression alone does to a pixel of a small copy.
_SAME_SHOT = 0.78  # The share of colours in common.
_SAME_THING = 0.5  # The least correlation.
_SURROUNDINGS = 5  # Pixels. Food that is stirred changes, but the rim of its pan does not.
_REACH, _INERTIA = 0.3, 0.6  # In long sides; and the correlation that such a move must gain.


def thumbnail(jpeg: bytes) -> Picture:
    picture = from_jpeg(jpeg)
    size = [max(round(_LONG_SIDE * side / max(picture.shape)), 1) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def is_unchanged(a: Picture, b: Picture) -> bool:
    return a.shape == b.shape and int(cv2.absdiff(a, b).max()) <= _NOISE


def is_same_shot(a: Picture, b: Picture) -> bool:
    counts = (cv2.calcHist([own], [0, 1, 2], None, [8] * 3, [0, 256] * 3) for own in (a, b))
    return a.shape == b.shape and np.minimum(*counts).sum() >= _SAME_SHOT * a[..., 0].size


def moved(box: Corners, before: Picture, after: Picture) -> Corners | None:
    """Where the content of a box has gone, or None if it is not near."""
    sides, reach = np.array(before.shape[1::-1] * 2), round(_REACH * _LONG_SIDE)
    wider = (box * sides).round() + np.array([-1, -1, 1, 1]) * _SURROUNDINGS
    left, top, right, bottom = wider.clip(0, sides).astype(int)
    if min(right - left, bottom - top) <= _SURROUNDINGS:
        return None
    padded = cv2.copyMakeBorder(after, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    near = padded[top : bottom + 2 * reach, left : right + 2 * reach]
    similarity = cv2.matchTemplate(near, before[top:bottom, left:right], cv2.TM_CCOEFF_NORMED)
    shifts = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    best = (similarity - _INERTIA * np.hypot(*shifts) / _LONG_SIDE).argmax()
    if similarity.flat[best] < _SAME_THING:
        return None
    down, across = shifts.reshape(2, -1)[:, best]
    return box + np.array([across, down] * 2) / sides
