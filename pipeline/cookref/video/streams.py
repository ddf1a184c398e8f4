"""What sound and subtitle tracks share: their clock, and the choice among them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import av
from av.stream import Disposition, Stream

from cookref.reading.language import declared
from cookref.video.container import open_video, packets_of

S = TypeVar("S", bound=Stream)


def origin_seconds(path: Path) -> float:
    """The timestamp that is time 0: the container's start, or an earlier first picture.

    What lies before 0 only primes a decoder.
    """
    with open_video(path) as (file, stream):
        stamps = (own.pts for own in packets_of(file, stream) if own.is_keyframe)
        picture = (next(stamps, 0) or 0) * float(stream.time_base or 1)
        start = picture if file.start_time is None else file.start_time / av.time_base
        return max(min(start, picture), 0)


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
