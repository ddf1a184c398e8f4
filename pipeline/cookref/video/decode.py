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

import numpy as np
from av import Packet, VideoCodecContext, VideoFrame
from av.video.reformatter import VideoReformatter

from cookref.errors import BadVideoError, CookrefError
from cookref.runtime.threads import CORES, in_threads
from cookref.video.index import PacketIndex, open_video
from cookref.video.pictures import Picture

T = TypeVar("T")


class _Run(NamedTuple):
    """Packets from a keyframe on, and the timestamps of the frames wanted from them."""

    packets: "list[Packet[Any]]"
    wanted: set[int]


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
            kept = in_threads(keep, self._with_decord(list(repeats)))
        for count, own in zip(repeats.values(), kept, strict=True):
            yield from [own] * count

    def _with_pyav(self, frames: Sequence[int], keep: Callable[[Picture], T]) -> Iterator[T]:
        """Each thread takes whole runs, so that none waits for another's reference frames."""
        plan = self._index.runs_for(frames)
        with open_video(self.path) as (file, stream), ExitStack() as files:

            @cache
            def codec_of(thread: int) -> VideoCodecContext:
                codec = files.enter_context(open_video(self.path))[1].codec_context
                codec.thread_type, codec.thread_count = "AUTO", max(CORES // len(plan), 1)
                return codec

            runs = _gather((packet for packet in file.demux(stream) if packet.size), plan)
            results = in_threads(lambda run: self._decode(run, codec_of(get_ident()), keep), runs)
            with closing(results):
                for kept in results:
                    yield from kept

    def _decode(self, run: _Run, codec: VideoCodecContext, keep: Callable[[Picture], T]) -> list[T]:
        # Only these two are known to drop nothing that a later frame needs.
        skip = "NONREF" if codec.name in ("h264", "mpeg2video") else "DEFAULT"
        reformatter, kept = VideoReformatter(), {}
        for packet in (*run.packets, None):
            codec.skip_frame = skip if packet and packet.pts not in run.wanted else "DEFAULT"  # type: ignore[assignment]
            for frame in codec.decode(packet):
                if frame.pts in run.wanted and not frame.is_corrupt:
                    kept[frame.pts] = keep(self._as_shown(frame, reformatter))
        codec.flush_buffers()
        if len(kept) < len(run.wanted):
            raise BadVideoError(f"{self.path}: a frame is damaged. Get the file again.")
        return [kept[stamp] for stamp in sorted(run.wanted)]

    def _as_shown(self, frame: VideoFrame, reformatter: VideoReformatter) -> Picture:
        width = round(frame.width * self._index.pixel_aspect)
        picture = reformatter.reformat(frame, width, frame.height, "rgb24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))

    def _with_decord(self, frames: Sequence[int]) -> Iterator[Picture]:
        import torch  # noqa: F401  Loaded after decord, torch crashes at its first use of CUDA.

        try:
            import decord
        except ImportError:
            raise CookrefError(
                "decord is not installed. Install cookref's `decord` extra."
            ) from None
        remedy = "Use the pyav decoder for it."
        try:
            reader = decord.VideoReader(str(self.path.absolute()))
            stamps = reader.get_frame_timestamp(range(len(reader)))[:, 0]
            steps = np.diff(stamps)
            # decord seeks by frame number, which is exact only at a steady rate from time 0.
            is_steady = len(stamps) == len(self._index.shown) and (
                not len(steps) or np.ptp(steps) < 0.002
            )
            if not is_steady or self._index.pixel_aspect != 1 or self._index.start_seconds > 0.5:
                raise BadVideoError(f"{self.path}: decord would give wrong frames here. {remedy}")
            for start in range(0, len(frames), 32):
                yield from reader.get_batch(frames[start : start + 32]).asnumpy()
        except (RuntimeError, decord.DECORDError):
            raise BadVideoError(f"{self.path}: decord cannot read this video. {remedy}") from None


def _gather(packets: "Iterator[Packet[Any]]", plan: dict[range, set[int]]) -> Iterator[_Run]:
    """Read the file once. With open groups, a run can start before the one ahead of it ends."""
    numbered, read = enumerate(packets), 0
    held: list[tuple[int, Packet[Any]]] = []
    for numbers, wanted in plan.items():
        unread = islice(numbered, max(numbers.stop - read, 0))
        held = [own for own in chain(held, unread) if own[0] >= numbers.start]
        read = max(read, numbers.stop)
        yield _Run([packet for number, packet in held if number in numbers], wanted)
