"""Decoding exactly the frames that a player shows, and as little else as possible."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from threading import get_ident
from typing import Any, NamedTuple, TypeVar

from av import Packet, VideoCodecContext, VideoFrame
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from cookref.errors import BadVideoError, CookrefError
from cookref.runtime.threads import CORES, in_threads
from cookref.video.colour import to_rgb
from cookref.video.container import open_video, packets_of
from cookref.video.index import PacketIndex
from cookref.video.orientation import Orientation
from cookref.video.pictures import Picture
from cookref.video.with_decord import decord_pictures

T = TypeVar("T")
_MAY_REFRESH = ("h264", "hevc")


class _Run(NamedTuple):
    """Packets from a keyframe on, and the timestamps of the frames wanted from them."""

    packets: "list[Packet[Any]]"
    wanted: set[int]
    is_first: bool


class _NoEntryError(Exception):
    """Decoding cannot start at a keyframe: with intra refresh, it renews only part of a picture."""


class VideoFile:
    def __init__(self, path: str | PathLike[str], decoder: str = "pyav") -> None:
        if decoder not in ("pyav", "decord"):
            raise CookrefError(f"No decoder is called {decoder!r}. Use pyav or decord.")
        self.path, self._decoder = Path(path), decoder
        self._index = PacketIndex(self.path)
        self.duration_seconds = self._index.duration_seconds

    def frames(
        self, ascending_seconds: Sequence[float], keep: Callable[[Picture], T]
    ) -> Iterator[T]:
        """What `keep` makes of the upright picture at each time. No picture is held for longer."""
        repeats = Counter(map(self._index.frame_at, ascending_seconds))
        if self._decoder == "pyav":
            kept = self._with_pyav(list(repeats), keep)
        else:
            kept = in_threads(keep, decord_pictures(self._index, list(repeats)))
        for count, own in zip(repeats.values(), kept, strict=True):
            yield from [own] * count

    def _with_pyav(self, frames: Sequence[int], keep: Callable[[Picture], T]) -> Iterator[T]:
        done = 0
        try:
            for kept in self._decode_runs(self._index.runs_for(frames), keep):
                done += len(kept)
                yield from kept
        except _NoEntryError:
            for kept in self._decode_runs(self._index.one_run_for(frames[done:]), keep):
                yield from kept

    def _decode_runs(
        self, plan: dict[range, set[int]], keep: Callable[[Picture], T]
    ) -> Iterator[list[T]]:
        """Each thread takes whole runs, so that none waits for another's reference frames."""
        with open_video(self.path) as (file, stream), ExitStack() as files:

            @cache
            def codec_of(thread: int) -> VideoCodecContext:
                codec = files.enter_context(open_video(self.path))[1].codec_context
                codec.thread_type, codec.thread_count = "AUTO", max(CORES // len(plan), 1)
                return codec

            runs = _gather(packets_of(file, stream), plan, self._index)
            results = in_threads(lambda run: self._decode(run, codec_of(get_ident()), keep), runs)
            with closing(results):
                yield from results

    def _decode(self, run: _Run, codec: VideoCodecContext, keep: Callable[[Picture], T]) -> list[T]:
        # Only these two are known to drop nothing that a later frame needs.
        skip = "NONREF" if codec.name in ("h264", "mpeg2video") else "DEFAULT"
        reformatter, kept, key = VideoReformatter(), {}, run.packets[0]
        is_entered = run.is_first or key.is_discard or codec.name not in _MAY_REFRESH
        for packet in (*run.packets, None):
            codec.skip_frame = skip if packet and packet.pts not in run.wanted else "DEFAULT"  # type: ignore[assignment]
            for frame in codec.decode(packet):
                is_entered |= frame.pts == key.pts and frame.pict_type == PictureType.I
                if frame.pts in run.wanted and not frame.is_corrupt:
                    kept[frame.pts] = keep(self._as_shown(frame, reformatter))
        codec.flush_buffers()
        is_whole = len(kept) == len(run.wanted)
        if not (is_entered and is_whole) and not run.is_first:
            raise _NoEntryError
        if not is_whole:
            raise BadVideoError(f"{self.path}: a frame is damaged. Get the file again.")
        return [kept[stamp] for stamp in sorted(run.wanted)]

    def _as_shown(self, frame: VideoFrame, reformatter: VideoReformatter) -> Picture:
        picture = to_rgb(frame, round(frame.width * self._index.pixel_aspect), reformatter)
        return Orientation.of(frame).apply(picture)


def _gather(
    packets: "Iterator[Packet[Any]]", plan: dict[range, set[int]], index: PacketIndex
) -> Iterator[_Run]:
    """Read the file once. With open groups, a run can start before the one ahead of it ends."""
    numbered, read = enumerate(packets), 0
    held: list[tuple[int, Packet[Any]]] = []
    for numbers, wanted in plan.items():
        unread = islice(numbered, max(numbers.stop - read, 0))
        held = [own for own in chain(held, unread) if own[0] >= numbers.start]
        read = max(read, numbers.stop)
        for number, packet in held:
            packet.pts = index.stamps[number]
        own = [packet for number, packet in held if number in numbers]
        yield _Run(own, wanted, is_first=numbers.start == index.keys[0])
