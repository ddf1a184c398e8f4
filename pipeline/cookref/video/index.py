"""A video's packet index: which frame is on screen when, and what decoding it needs."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import av

from cookref.errors import BadVideoError
from cookref.video.container import clock_origin, open_video, packets_of
from cookref.video.frame_order import restamped, shown_order

# Containers round their timestamps, Matroska to a millisecond.
_ROUNDING_SECONDS = 0.0006


class _Packet(NamedTuple):
    pts: int | None
    dts: int | None
    ticks: int
    is_key: bool
    is_hidden: bool


class PacketIndex:
    """Packets are numbered in decoding order. Time 0 is the container's start."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_video(path) as (file, stream):
            packets = [
                _Packet(p.pts, p.dts, p.duration or 0, p.is_keyframe, p.is_discard or p.is_corrupt)
                for p in packets_of(file, stream)
            ]
            self._tick = float(stream.time_base or 1)
            promised_frames, promised_seconds = stream.frames, (file.duration or 0) / av.time_base
            self.pixel_aspect = float(stream.sample_aspect_ratio or 1)
            format, delay = file.format.name, stream.codec_context.reorder_depth
            start = file.start_time
        self.keys = [number for number, packet in enumerate(packets) if packet.is_key]
        self._stamp(packets, format, delay)
        # Frames before the first keyframe, or cut by an edit list, are never shown.
        first = self.keys[0]
        self._packet = {
            pts: number
            for number, (pts, packet) in enumerate(zip(self.stamps, packets, strict=True))
            if number >= first and pts >= self.stamps[first] and not packet.is_hidden
        }
        self.shown = sorted(self._packet)
        if not self.shown:
            raise BadVideoError(f"{path}: no frame is whole. Get the file again.")
        self.first_stamp_seconds = self.shown[0] * self._tick
        self._origin = clock_origin(start, self.first_stamp_seconds) / self._tick
        mean_length = (self.shown[-1] - self.shown[0]) / max(len(self.shown) - 1, 1)
        last_length = packets[self._packet[self.shown[-1]]].ticks or mean_length
        self.duration_seconds = (self.shown[-1] + last_length - self._origin) * self._tick
        last_decoded = packets[-1].dts or 0
        # AVI counts a frame for each tick, also where the one before stays on screen.
        stored = last_decoded + max(last_length, mean_length) if format == "avi" else len(packets)
        is_cut = promised_frames > stored or packets[-1].is_hidden
        is_short = (
            not promised_frames and promised_seconds > self.duration_seconds + _ROUNDING_SECONDS
        )
        if is_cut and self.is_restamped:
            # The last frames were moved up, into the places of those that are missing.
            self._end_at(self.shown[max(len(self.shown) - delay - 1, 0)])
        elif is_cut or is_short:
            self._end_at_first_gap(last_decoded, last_length)

    def _stamp(self, packets: list[_Packet], format: str, delay: int) -> None:
        stamps = [packet.pts for packet in packets if packet.pts is not None]
        if not self.keys or len(stamps) < len(packets):
            raise BadVideoError(
                f"{self.path}: no frames with timestamps. Convert it to MP4 with FFmpeg."
            )
        is_untimed = format in ("avi", "asf")
        times = [packet.dts or 0 for packet in packets] if is_untimed else stamps
        order = shown_order(self.path, stamps, is_untimed) if delay else None
        self.is_restamped = order is not None
        self.stamps = stamps if order is None else restamped(times, order, delay)

    def _end_at_first_gap(self, last_decoded: int, frame_ticks: float) -> None:
        """Frames are stored out of order, so a cut file lacks some between its last ones."""
        tail = self.shown[max(bisect_right(self.shown, last_decoded) - 2, 0) :]
        whole = next((a for a, b in pairwise(tail) if b - a > 1.5 * frame_ticks), tail[-1])
        self._end_at(whole + frame_ticks)

    def _end_at(self, stamp: float) -> None:
        self.duration_seconds = (stamp - self._origin) * self._tick - 2 * _ROUNDING_SECONDS

    def frame_at(self, time_seconds: float) -> int:
        """The number, in the order shown, of the frame on screen at that time.

        While the sound plays alone, that is the first one.
        """
        if not 0 <= time_seconds < self.duration_seconds:
            raise BadVideoError(
                f"{self.path}: no frame at {time_seconds:g} s; the pictures run from 0 to "
                f"{self.duration_seconds:g} s. Check the times, and that the file is not cut short."
            )
        stamp = self._origin + (time_seconds + _ROUNDING_SECONDS) / self._tick
        return max(bisect_right(self.shown, stamp) - 1, 0)

    def runs_for(self, ascending_frames: Iterable[int]) -> dict[range, set[int]]:
        """The packets to decode from each keyframe on, with the timestamps wanted from them."""
        runs = {}
        for first, group in groupby(map(self._packets_for, ascending_frames), attrgetter("start")):
            own = [packets[-1] for packets in group]
            runs[range(first, max(own) + 1)] = {self.stamps[number] for number in own}
        return runs

    def one_run_for(self, frames: Iterable[int]) -> dict[range, set[int]]:
        """The same from the first keyframe on, for a video that cannot be entered at the others."""
        wanted = {self.shown[frame] for frame in frames}
        return {range(self.keys[0], max(map(self._packet.__getitem__, wanted)) + 1): wanted}

    def _packets_for(self, frame: int) -> range:
        """From the keyframe that a frame depends on to its own packet."""
        last = self._packet[self.shown[frame]]
        key = bisect_right(self.keys, last) - 1
        # In an open group, frames shown before their keyframe need the group before.
        while self.stamps[self.keys[key]] > self.stamps[last]:
            key -= 1
        return range(self.keys[key], last + 1)
