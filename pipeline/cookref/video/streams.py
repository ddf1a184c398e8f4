"""What sound and subtitle tracks share: their clock, and the choice among them."""

from collections.abc import Iterable
from typing import TypeVar

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from cookref.reading.language import declared

S = TypeVar("S", bound=Stream)


def origin_seconds(file: InputContainer) -> float:
    """The timestamp that is time 0. Sound before 0 only primes its decoder."""
    return max((file.start_time or 0) / av.time_base, 0)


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
