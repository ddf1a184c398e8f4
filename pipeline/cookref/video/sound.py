"""A video's sound, on the clock of its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from numpy.typing import NDArray

from cookref.video.container import open_video
from cookref.video.length_limit import check_seconds
from cookref.video.streams import origin_seconds, preferred

RATE = 16_000
Sound = NDArray[np.int16]  # Mono. An hour takes 115 MB.
_DRIFT_SAMPLES = RATE // 10  # Containers round their timestamps; more than this is a gap.


def has_sound(path: Path) -> bool:
    with open_video(path) as (file, _):
        return bool(_playable(file))


def read_sound(path: Path, language: str | None = None) -> Sound:
    """Of the track in that language, or else the default one. Gaps in it are silence."""
    samples, origin = bytearray(), origin_seconds(path)
    with open_video(path) as (file, _):
        for stream in preferred(_playable(file), language)[:1]:
            for frame in _resampled(file, stream):
                own, written = frame.to_ndarray()[0], len(samples) // 2
                start = written if frame.time is None else round((frame.time - origin) * RATE)
                check_seconds(path, max(start, written) / RATE)
                if start - written > _DRIFT_SAMPLES:
                    samples += bytes(2 * (start - written))
                samples += own[0 if written else max(-start, 0) :].tobytes()
    return np.frombuffer(samples, np.int16)


def _playable(file: InputContainer) -> list[AudioStream]:
    return [stream for stream in file.streams.audio if stream.codec_context is not None]


def _resampled(file: InputContainer, stream: AudioStream) -> Iterator[av.AudioFrame]:
    """A broadcast may change its channels midway, and hold damaged packets, which players skip."""
    resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
    with suppress(IndexError):  # See `packets_of`.
        for packet in file.demux(stream):
            with suppress(av.InvalidDataError):
                for frame in packet.decode():
                    kind = frame.format.name, frame.layout.name, frame.rate
                    if kind not in resamplers:
                        resamplers = {kind: av.AudioResampler("s16", "mono", RATE)}
                    yield from resamplers[kind].resample(frame)
