"""The subtitles inside a video file."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from av.container import InputContainer
from av.stream import Disposition
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from cookref.video.container import open_video
from cookref.video.streams import language_of, origin_seconds, preferred
from cookref.video.webvtt import TimedText, to_webvtt


def subtitle_tracks(path: Path, language: str | None = None) -> Iterator[str]:
    """Each as WebVTT, the likeliest first. Tracks of pictures, as on discs, hold no text."""
    with open_video(path) as (file, _):
        # A forced track translates only signs and foreign phrases.
        numbers = [
            stream.index
            for stream in preferred(file.streams.subtitles, language)
            if stream.codec_context is not None and not stream.disposition & Disposition.forced
        ]
    for number in numbers:
        with open_video(path) as (file, _):
            stream = next(own for own in file.streams.subtitles if own.index == number)
            text = to_webvtt(_lines(file, stream, origin_seconds(path)), language_of(stream))
        yield text


def _lines(file: InputContainer, stream: SubtitleStream, origin: float) -> Iterator[TimedText]:
    tick = float(stream.time_base or 1)
    with suppress(IndexError):  # See `packets_of`.
        for packet in file.demux(stream):
            if packet.pts is not None and packet.size:
                start = packet.pts * tick - origin
                end = start + (packet.duration or 0) * tick
                parts = (own.dialogue for own in packet.decode() if isinstance(own, AssSubtitle))
                text = b"\n".join(parts).decode(errors="replace")
                yield TimedText(max(start, 0), max(end, 0), text)
