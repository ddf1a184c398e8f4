"""Words as vectors of their spelling, which needs no vocabulary and no language."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=20_000)
def trigrams(form: str, width: int) -> NDArray[np.float32]:
    """A word's character trigrams, hashed with signs so that collisions cancel on average."""
    vector = np.zeros(width, np.float32)
    if form[0].isalnum():
        padded = f"<<{form[:40]}>"
        for start in range(len(padded) - 2):
            code = zlib.crc32(padded[start : start + 3].encode(errors="replace"))
            vector[code % width] += 1 if code >> 31 else -1
    return vector
