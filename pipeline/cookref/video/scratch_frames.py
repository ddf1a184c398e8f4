"""A video's sampled frames on disk, so that memory does not grow with its length."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO

from cookref.video.still import Still


class ScratchFrames(Mapping[float, bytes]):
    """JPEGs by time, kept in a scratch file. `sizes` has the video's own width and height."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._file = scratch
        self._places: dict[float, tuple[int, int]] = {}
        self.sizes: dict[float, tuple[int, int]] = {}

    def add(self, stills: Iterable[tuple[float, Still]]) -> None:
        for time, still in stills:
            self._places[time] = self._file.seek(0, 2), len(still.jpeg)
            self._file.write(still.jpeg)
            self.sizes[time] = still.width, still.height

    def __getitem__(self, time: float) -> bytes:
        start, length = self._places[time]
        self._file.seek(start)
        return self._file.read(length)

    def __iter__(self) -> Iterator[float]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
