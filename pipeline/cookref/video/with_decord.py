"""The decord decoder, for the videos whose frames it gets right."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from av.video.frame import PictureType

from cookref.errors import BadVideoError, CookrefError
from cookref.video.colour import has_plain_colours
from cookref.video.container import open_video, packets_of
from cookref.video.index import PacketIndex
from cookref.video.orientation import Orientation
from cookref.video.pictures import Picture

_REMEDY = "Use the pyav decoder for it."


def decord_pictures(index: PacketIndex, frames: Sequence[int]) -> Iterator[Picture]:
    import torch  # noqa: F401  Loaded after decord, torch crashes at its first use of CUDA.

    try:
        import decord
    except ImportError:
        raise CookrefError("decord is not installed. Install cookref's `decord` extra.") from None
    try:
        reader = decord.VideoReader(str(index.path.absolute()))
        stamps = reader.get_frame_timestamp(range(len(reader)))[:, 0]
        steps = np.diff(stamps)
        # decord seeks by frame number, which is exact only at a steady rate from time 0.
        is_steady = len(stamps) == len(index.shown) and (not len(steps) or np.ptp(steps) < 0.002)
        if not is_steady or index.first_stamp_seconds > 0.5 or not _is_plain(index):
            raise BadVideoError(f"{index.path}: decord would give wrong frames here. {_REMEDY}")
        for start in range(0, len(frames), 32):
            yield from reader.get_batch(frames[start : start + 32]).asnumpy()
    except (RuntimeError, decord.DECORDError):
        raise BadVideoError(f"{index.path}: decord cannot read this video. {_REMEDY}") from None


def _is_plain(index: PacketIndex) -> bool:
    """Whether its first keyframes are whole pictures that need no more than turning."""
    with open_video(index.path) as (file, stream):
        keys = list(islice((own for own in packets_of(file, stream) if own.is_keyframe), 3))
        frames = [frame for key in (*keys, None) for frame in stream.decode(key)]
    return (
        index.pixel_aspect == 1
        and not index.is_restamped
        and len(frames) == sum(not key.is_discard for key in keys)
        and all(
            frame.pict_type == PictureType.I
            and has_plain_colours(frame)
            and not Orientation.of(frame).is_mirrored
            for frame in frames
        )
    )
