"""Turning and mirroring a picture as its display matrix says."""

from typing import NamedTuple

import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import SideDataContainer

from cookref.video.pictures import Picture


class Orientation(NamedTuple):
    """One of the eight ways to lay a rectangle down. The axes are swapped first."""

    swaps_axes: bool = False
    flips_x: bool = False
    flips_y: bool = False

    @classmethod
    def of(cls, frame: VideoFrame) -> "Orientation":
        """An angle between the quarter turns counts as the nearest of them."""
        # `frame.side_data` would tie the frame into a cycle, and keep its memory.
        matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
        if matrix is None:
            return cls()
        # The point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    @property
    def is_mirrored(self) -> bool:
        return self.swaps_axes ^ self.flips_x ^ self.flips_y

    def apply(self, picture: Picture) -> Picture:
        if self.swaps_axes:
            picture = picture.swapaxes(0, 1)
        rows, columns = -1 if self.flips_y else 1, -1 if self.flips_x else 1
        return np.ascontiguousarray(picture[::rows, ::columns])
