"""A video's packet index: which frame is on screen when, and what decoding it needs."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from cookref.errors import BadVideoError

# Containers round their timestamps, Matroska to a millisecond.
_ROUNDING_SECONDS = 0.0006


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        # An absolute path keeps FFmpeg from reading a name such as "a:b.mp4" as a protocol.
        with av.open(
            str(path.absolute()), options={"fflags": "+genpts"}, metadata_errors="replace"
        ) as file:
            cover = av.stream.Disposition.attached_pic
            streams = [stream for stream in file.streams.video if not stream.disposition & cover]
            # FFmpeg would play a text file, as the "tty" format.
            if not streams or streams[0].codec_context is None or file.format.name == "tty":
                raise BadVideoError(
                    f"{path}: the file has no picture. Give a file with a video track."
                )
            yield file, streams[0]
    except av.FFmpegError as error:
        raise BadVideoError(
            f"{path}: cannot read this video ({error.strerror}). Check the path and the file."
        ) from None


class PacketIndex:
    """Packets are numbered in decoding order. Time 0 is the first frame shown."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_video(path) as (file, stream):
            packets = [
                (p.pts, p.dts, p.duration or 0, p.is_keyframe, p.is_discard or p.is_corrupt)
                for p in file.demux(stream)
                if p.size
            ]
            self._tick = float(stream.time_base or 1)
            promised_frames, promised_seconds = stream.frames, (file.duration or 0) / av.time_base
            self.pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self._stamps = [pts for pts, *_ in packets if pts is not None]
        self._keys = [number for number, packet in enumerate(packets) if packet[3]]
        if not self._keys or len(self._stamps) < len(packets):
            raise BadVideoError(
                f"{path}: no frames with timestamps. Convert it to MP4 with FFmpeg."
            )
        # Frames before the first keyframe, or cut by an edit list, are never shown.
        first = self._keys[0]
        self._packet = {
            pts: number
            for number, (pts, (*_, hidden)) in enumerate(zip(self._stamps, packets, strict=True))
            if number >= first and pts >= self._stamps[first] and not hidden
        }
        self.shown = sorted(self._packet)
        if not self.shown:
            raise BadVideoError(f"{path}: no frame is whole. Get the file again.")
        self.start_seconds = self.shown[0] * self._tick
        ticks = self.shown[-1] - self.shown[0]
        mean_length = ticks / max(len(self.shown) - 1, 1)
        last_length = packets[self._packet[self.shown[-1]]][2] or mean_length
        self.duration_seconds = (ticks + last_length) * self._tick
        is_short = (
            not promised_frames and promised_seconds > self.duration_seconds + _ROUNDING_SECONDS
        )
        if promised_frames > len(packets) or packets[-1][4] or is_short:
            self._end_at_first_gap(packets[-1][1] or 0, last_length)

    def _end_at_first_gap(self, last_decoded: int, frame_ticks: float) -> None:
        """Frames are stored out of order, so a cut file lacks some between its last ones."""
        tail = self.shown[max(bisect_right(self.shown, last_decoded) - 2, 0) :]
        whole = next((a for a, b in pairwise(tail) if b - a > 1.5 * frame_ticks), tail[-1])
        ticks = whole + frame_ticks - self.shown[0]
        self.duration_seconds = ticks * self._tick - 2 * _ROUNDING_SECONDS

    def frame_at(self, time_seconds: float) -> int:
        """The number, in the order shown, of the frame on screen at that time."""
        if not 0 <= time_seconds < self.duration_seconds:
            raise BadVideoError(
                f"{self.path}: no frame at {time_seconds:g} s; the pictures run from 0 to "
                f"{self.duration_seconds:g} s. Check the times, and that the file is not cut short."
            )
        stamp = self.shown[0] + (time_seconds + _ROUNDING_SECONDS) / self._tick
        return bisect_right(self.shown, stamp) - 1

    def runs_for(self, ascending_frames: Iterable[int]) -> dict[range, set[int]]:
        """The packets to decode from each keyframe on, with the timestamps wanted from them."""
        runs = {}
        for first, group in groupby(map(self._packets_for, ascending_frames), attrgetter("start")):
            own = [packets[-1] for packets in group]
            runs[range(first, max(own) + 1)] = {self._stamps[number] for number in own}
        return runs

    def _packets_for(self, frame: int) -> range:
        """From the keyframe that a frame depends on to its own packet."""
        last = self._packet[self.shown[frame]]
        key = bisect_right(self._keys, last) - 1
        # In an open group, frames shown before their keyframe need the group before.
        while self._stamps[self._keys[key]] > self._stamps[last]:
            key -= 1
        return range(self._keys[key], last + 1)
