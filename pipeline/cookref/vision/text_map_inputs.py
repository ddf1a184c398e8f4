"""A recipe's steps and mentions as the text map takes them: by meaning and by spelling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.recipe.records import Recipe
from cookref.text.document import Document
from cookref.text.pooling import word_means
from cookref.text.spelling import trigrams

_SPELLING_WIDTH = 2048
Key = tuple[str, int | str]  # A video id, and a step's number or a mention's id.


class TextMapInputs(NamedTuple):
    """Steps or mentions of one recipe, as text and as the map's input."""

    keys: list[Key]
    texts: list[str]
    features: Float[Tensor, "passage feature"]


class EncodedRecipe(NamedTuple):
    recipe: Recipe
    document: Document
    pieces: Tensor


def step_map_inputs(own: EncodedRecipe) -> TextMapInputs:
    steps = enumerate(own.recipe.steps)
    return _map_inputs(own, [(number, number, 0, len(step.text)) for number, step in steps])


def mention_map_inputs(own: EncodedRecipe) -> TextMapInputs:
    return _map_inputs(own, [(m.id, step, m.start, m.end) for step, m in own.recipe.mentions()])


def _map_inputs(
    own: EncodedRecipe, spans: Sequence[tuple[int | str, int, int, int]]
) -> TextMapInputs:
    """Features are meaning, spelling, and a constant for the intercept."""
    recipe, document, pieces = own
    words = word_means(pieces.cpu(), document.piece_words, len(document.words))
    words = F.normalize(words - words.mean(0))
    spelling = torch.from_numpy(
        np.stack([trigrams(w.form, _SPELLING_WIDTH) for w in document.words])
    )
    features = torch.ones(len(spans), words.shape[1] + _SPELLING_WIDTH + 1)
    for row, (_, step, start, end) in enumerate(spans):
        first, last = document.covering(step, start, end)
        parts = (F.normalize(part[first : last + 1].sum(0), dim=0) for part in (words, spelling))
        features[row, :-1] = torch.cat(list(parts))
    texts = [plain(recipe.steps[step].text[start:end]) for _, step, start, end in spans]
    return TextMapInputs([(recipe.id, name) for name, *_ in spans], texts, features)


def plain(text: str) -> str:
    return text.lower().strip(" .")
