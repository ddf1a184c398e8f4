"""Opening a video file, with FFmpeg's faults as ours."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from cookref.errors import BadVideoError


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


def packets_of(file: InputContainer, stream: VideoStream) -> "Iterator[av.Packet[Any]]":
    """In decoding order, without the empty ones."""
    # After the last packet, PyAV can trip over a stream that began midway, as in a broadcast.
    with suppress(IndexError):
        yield from (packet for packet in file.demux(stream) if packet.size)


def clock_origin(start_time: int | None, first_picture_seconds: float) -> float:
    """The timestamp in seconds that is time 0: a container's start, or an earlier picture."""
    first = first_picture_seconds
    start = first if start_time is None else start_time / av.time_base
    # Sound that lies before 0 only primes its decoder, and is never played.
    return min(start if first < 0 else max(start, 0), first)
