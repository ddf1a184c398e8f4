"""What sound and subtitle tracks share: their clock, and the choice among them."""

from collections.abc import Iterable
from itertools import dropwhile
from pathlib import Path
from typing import TypeVar

from av.stream import Disposition, Stream

from cookref.reading.language import declared
from cookref.video.container import clock_origin, open_video, packets_of

S = TypeVar("S", bound=Stream)


def origin_seconds(path: Path) -> float:
    """Time 0 of the pictures, without reading their whole index."""
    with open_video(path) as (file, stream):
        packets = dropwhile(lambda own: not own.is_keyframe, packets_of(file, stream))
        first = next((own.pts for own in packets if not own.is_discard), 0) or 0
        return clock_origin(file.start_time, first * float(stream.time_base or 1))


def language_of(stream: Stream) -> str | None:
    return declared(stream.language)


def preferred(streams: Iterable[S], language: str | None) -> list[S]:
    """Those in the language first, and then the default one."""
    return sorted(
        streams,
        key=lambda stream: (
            language is not None and language_of(stream) != language,
            not stream.disposition & Disposition.default,
        ),
    )
