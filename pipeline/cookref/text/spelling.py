"""Words as vectors of their spelling, which needs no vocabulary and no language."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=20_000)
def trigrams(form: str, width: int) -> NDArray[np.float32]:
    """A word's character trigrams, hashed with signs so that collisions cancel on average."""
    vector = np.zeros(width, np.float32)
    for code in trigram_codes(form) if form[0].isalnum() else ():
        vector[code % width] += 1 if code >> 31 else -1
    return vector


@lru_cache(maxsize=20_000)
def trigram_codes(form: str) -> tuple[int, ...]:
    padded = f"<<{form[:40]}>"
    parts = (padded[start : start + 3] for start in range(len(padded) - 2))
    return tuple(zlib.crc32(part.encode(errors="replace")) for part in parts)
