"""When frames are shown, in a stream with B-frames whose file does not say."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from av import InvalidDataError

from cookref.video.container import open_video, packets_of

_FRAMES_TO_TRY = 16


def shown_order(path: Path, stamps: list[int], is_untimed: bool) -> list[int] | None:
    """The packets' numbers in the order shown, or None if their timestamps can be trusted.

    AVI and ASF time only the decoding, and a copy out of them keeps those times in any format.
    FFmpeg works out the order for the older codecs. For the others, it takes decoding them whole.
    """
    if stamps != sorted(stamps):
        return sorted(range(len(stamps)), key=stamps.__getitem__) if is_untimed else None
    with closing(_decoded(path)) as numbers:
        first = list(islice(numbers, _FRAMES_TO_TRY))
        return [*first, *numbers] if is_untimed or first != sorted(first) else None


def restamped(decoding_times: Sequence[int], order: Sequence[int], delay: int) -> list[int]:
    """Each packet's time on screen. The decoder holds `delay` frames back."""
    first, last = decoding_times[0], decoding_times[-1]
    step = last - decoding_times[-2] if len(decoding_times) > 1 else 1
    later = [*decoding_times, *(last + step * (n + 1) for n in range(delay))][delay:]
    times = [time - later[0] + first for time in later]
    own = {number: times[place] for number, place in zip(order, sorted(order), strict=True)}
    # A packet that gave no frame keeps its place.
    return [own.get(number, time) for number, time in enumerate(times)]


def _decoded(path: Path) -> Generator[int, None, None]:
    with open_video(path) as (file, stream):
        codec = stream.codec_context
        codec.thread_type = "AUTO"
        codec.options = {"skip_loop_filter": "all", "skip_idct": "all"}
        for number, packet in enumerate(chain(packets_of(file, stream), [None])):
            if packet is not None:
                packet.pts = number
            with suppress(InvalidDataError):  # Damage is reported when its frame is asked for.
                yield from (frame.pts for frame in codec.decode(packet) if frame.pts is not None)
