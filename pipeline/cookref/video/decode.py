"""Decoding exactly the frames that a player shows, and as little else as possible."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter

from cookref.core.errors import BadVideoError, CookrefError
from cookref.core.pictures import Picture
from cookref.video.index import PacketIndex, open_video


class VideoFile:
    def __init__(self, path: str | PathLike[str], decoder: str = "pyav") -> None:
        if decoder not in ("pyav", "decord"):
            raise CookrefError(f"No decoder is called {decoder!r}. Use pyav or decord.")
        self.path, self._decoder = Path(path), decoder
        self._index = PacketIndex(self.path)
        self.duration_seconds = self._index.duration_seconds

    def frames(self, ascending_seconds: Sequence[float]) -> Iterator[Picture]:
        """One upright picture per time, made as it is asked for, so that memory stays flat."""
        repeats = Counter(map(self._index.frame_at, ascending_seconds))
        decode = self._with_pyav if self._decoder == "pyav" else self._with_decord
        for count, picture in zip(repeats.values(), decode(list(repeats)), strict=True):
            yield from [picture] * count

    def _with_pyav(self, frames: Sequence[int]) -> Iterator[Picture]:
        stamps = iter([self._index.shown[frame] for frame in frames])
        reformatter, wanted = VideoReformatter(), next(stamps, None)
        for frame in self._decode(frames):
            if frame.pts == wanted and not frame.is_corrupt:
                yield self._as_shown(frame, reformatter)
                wanted = next(stamps, None)
        if wanted is not None:
            raise BadVideoError(f"{self.path}: a frame is damaged. Get the file again.")

    def _decode(self, frames: Sequence[int]) -> Iterator[VideoFrame]:
        needs = [self._index.packets_for(frame) for frame in frames]
        wanted = {packets[-1] for packets in needs}
        needed = np.zeros(max(wanted, default=-1) + 2, bool)
        for packets in needs:
            needed[packets.start : packets.stop] = True
        with open_video(self.path) as (file, stream):
            codec = stream.codec_context
            codec.thread_type = "AUTO"
            # Only these two are known to drop nothing that a later frame needs.
            skip = "NONREF" if codec.name in ("h264", "mpeg2video") else "DEFAULT"
            stored = (packet for packet in file.demux(stream) if packet.size)
            for number, packet in enumerate(islice(stored, len(needed) - 1)):
                if needed[number]:
                    codec.skip_frame = "DEFAULT" if number in wanted else skip  # type: ignore[assignment]
                    yield from codec.decode(packet)
                    if not needed[number + 1]:
                        yield from codec.decode(None)
                        codec.flush_buffers()

    def _as_shown(self, frame: VideoFrame, reformatter: VideoReformatter) -> Picture:
        width = round(frame.width * self._index.pixel_aspect)
        picture = reformatter.reformat(frame, width, frame.height, "rgb24").to_ndarray()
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
