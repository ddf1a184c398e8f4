"""One video's pictures on one clock, whether from a file, from cut clips or from frames."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from cookref.errors import BadVideoError
from cookref.runtime.threads import in_threads
from cookref.video.decode import VideoFile
from cookref.video.manifest import PICTURE_SUFFIXES
from cookref.video.pictures import Picture, from_jpeg, to_still
from cookref.video.still import Still


class Footage(Protocol):
    duration_seconds: float

    def nearest(self, time: float) -> float | None:
        """The time closest to the given one that has a picture, or None if it has no part there."""

    def stills(
        self, ascending_seconds: Sequence[float], max_height: int | None
    ) -> Iterator[Still]: ...


def open_footage(parts: Mapping[float, Path], decoder: str) -> Footage:
    """`parts` gives each file the time at which it starts: 0 for a whole video or a folder."""
    folders = [path for path in parts.values() if path.is_dir()]
    return FrameFolder(folders[0]) if folders else Clips(parts, decoder)


class Clips:
    def __init__(self, parts: Mapping[float, Path], decoder: str) -> None:
        self._files = {start: VideoFile(parts[start], decoder) for start in sorted(parts)}
        self.duration_seconds = max(at + file.duration_seconds for at, file in self._files.items())

    def nearest(self, time: float) -> float | None:
        return None if self._start_for(time) is None else time

    def stills(self, ascending_seconds: Sequence[float], max_height: int | None) -> Iterator[Still]:
        for start, file in self._files.items():
            own = [time - start for time in ascending_seconds if self._start_for(time) == start]
            yield from file.frames(own, lambda picture: to_still(picture, max_height))

    def _start_for(self, time: float) -> float | None:
        holding = (at for at, file in self._files.items() if 0 <= time - at < file.duration_seconds)
        return next(holding, None)


class FrameFolder:
    """Pictures named by their time in milliseconds, such as 00076500.jpg."""

    def __init__(self, folder: Path) -> None:
        pictures = [p for p in folder.glob("[!.]*") if p.suffix.lower() in PICTURE_SUFFIXES]
        self._paths = {int(p.stem) / 1000: p for p in sorted(pictures) if p.stem.isdecimal()}
        self._times = sorted(self._paths)
        last_number = max(self._times, default=0) * 1000
        counts_frames = len(pictures) > 1 and last_number <= 2 * len(pictures)
        if not pictures or len(self._paths) < len(pictures) or counts_frames:
            raise BadVideoError(
                f"{folder}: name each frame by its own time in milliseconds, such as 00076500.jpg."
            )
        self.duration_seconds = self._times[-1] + 0.001

    def nearest(self, time: float) -> float | None:
        after = bisect_left(self._times, time)
        return min(self._times[max(after - 1, 0) : after + 1], key=lambda own: abs(own - time))

    def stills(self, ascending_seconds: Sequence[float], max_height: int | None) -> Iterator[Still]:
        return in_threads(lambda time: to_still(self._read(time), max_height), ascending_seconds)

    def _read(self, time: float) -> Picture:
        try:
            return from_jpeg(self._paths[time].read_bytes())
        except ValueError as error:
            raise BadVideoError(f"{self._paths[time]}: {error}. Replace or remove it.") from None
