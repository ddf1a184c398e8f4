"""From the vectors of an encoder's pieces to those of words."""

import torch
from jaxtyping import Float
from numpy.typing import ArrayLike
from torch import Tensor


def word_means(
    pieces: Float[Tensor, "piece dim"], owners: ArrayLike, words: int
) -> Float[Tensor, "word dim"]:
    """`owners` gives each piece's word, or -1 for none. A word with no pieces gets zeros."""
    vectors, rows = pieces.float(), torch.as_tensor(owners, device=pieces.device) + 1
    sums = vectors.new_zeros(words + 1, vectors.shape[1]).index_add_(0, rows, vectors)
    return (sums / torch.bincount(rows, minlength=words + 1).clamp(min=1)[:, None])[1:]
