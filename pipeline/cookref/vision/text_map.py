"""A linear map from multilingual text into the English text spaces of CLIP and the detector.

The corpus gives each step and each entity in every language, so the English encoders' vectors are
targets for all of them. After that, no English text is needed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.core.errors import CookrefError
from cookref.core.progress import progress
from cookref.core.recipe import Recipe
from cookref.core.tensors import read_tensors, write_tensors
from cookref.text.document import Document
from cookref.text.spelling import trigrams

_FILE_NAME = "text_map.safetensors"
_SPELLING_WIDTH = 2048
Encode = Callable[[Sequence[str]], Tensor]
Key = tuple[str, int | str]  # A video id, and a step's number or a mention's id.


class Passages(NamedTuple):
    """Steps or mentions of one recipe, as text and as the map's input."""

    keys: list[Key]
    texts: list[str]
    features: Float[Tensor, "passage feature"]


class Encoded(NamedTuple):
    recipe: Recipe
    document: Document
    pieces: Tensor


def step_passages(own: Encoded) -> Passages:
    steps = enumerate(own.recipe.steps)
    return _passages(own, [(number, number, 0, len(step.text)) for number, step in steps])


def mention_passages(own: Encoded) -> Passages:
    return _passages(own, [(m.id, step, m.start, m.end) for step, m in own.recipe.mentions()])


@dataclass(frozen=True, slots=True)
class TextMap:
    steps: Float[Tensor, "feature clip_dim"]
    phrases: Float[Tensor, "feature region_dim"]
    food: Float[Tensor, " region_dim"]  # The word "food", which every food is a little like.

    def save(self, folder: Path) -> None:
        write_tensors(
            {name: getattr(self, name).half() for name in self.__slots__}, folder / _FILE_NAME
        )

    @classmethod
    def load(cls, folder: Path) -> "TextMap":
        return cls(**read_tensors(folder / _FILE_NAME))


def aligned(
    passages: Passages, language: str | None, matrix: Tensor, encode: Encode | None
) -> Tensor:
    """Unit vectors in an encoder's text space. English goes to the encoder itself, if given."""
    if language == "en" and encode is not None:
        return encode(passages.texts)
    return F.normalize(passages.features @ matrix)


def fit_text_map(
    recipes: Sequence[Encoded], encode_steps: Encode, encode_phrases: Encode, ridge: float
) -> TextMap:
    english = [own.recipe for own in recipes if own.recipe.language == "en"]
    steps: dict[Key, str] = {
        (r.id, n): _plain(step.text) for r in english for n, step in enumerate(r.steps)
    }
    phrases: dict[Key, str] = {
        (r.id, m.id): _plain(r.steps[n].phrase(m))
        for r in english
        for n, m in r.mentions()
        if m.kind == "nominal"
    }
    if not phrases:
        raise CookrefError(
            "The text map is fitted on English training recipes, and the corpus has none. "
            "Use the shipped one: -S text_map.source=shipped."
        )
    return TextMap(
        _regress(recipes, step_passages, steps, encode_steps, ridge),
        _regress(recipes, mention_passages, phrases, encode_phrases, ridge),
        encode_phrases(["food"])[0],
    )


def _regress(
    recipes: Sequence[Encoded],
    passages: Callable[[Encoded], Passages],
    english: dict[Key, str],
    encode: Encode,
    ridge: float,
) -> Tensor:
    row_of = {text: row for row, text in enumerate(sorted(set(english.values())))}
    targets = encode(list(row_of))
    gram, moment = torch.tensor(0.0), torch.tensor(0.0)
    for start in progress(range(0, len(recipes), 64), "Fitting the text map"):
        parts = [passages(own) for own in recipes[start : start + 64]]
        keys = [key for part in parts for key in part.keys]
        x = torch.cat([part.features for part in parts])[[key in english for key in keys]]
        y = targets[[row_of[english[key]] for key in keys if key in english]]
        gram, moment = gram + x.T @ x, moment + x.T @ y
    return torch.linalg.solve(gram.double() + ridge * torch.eye(len(gram)), moment.double()).float()


def _passages(own: Encoded, spans: Sequence[tuple[int | str, int, int, int]]) -> Passages:
    """Features are meaning, spelling, and a constant for the intercept."""
    recipe, document, pieces = own
    owners = torch.from_numpy(document.piece_words) + 1
    words = torch.zeros(len(document.words) + 1, pieces.shape[1]).index_add(
        0, owners, pieces.float().cpu()
    )
    words = (words / torch.bincount(owners)[:, None])[1:]
    words = F.normalize(words - words.mean(0))
    spelling = torch.from_numpy(
        np.stack([trigrams(w.form, _SPELLING_WIDTH) for w in document.words])
    )
    features = torch.ones(len(spans), words.shape[1] + _SPELLING_WIDTH + 1)
    for row, (_, step, start, end) in enumerate(spans):
        first, last = document.covering(step, start, end)
        parts = (F.normalize(part[first : last + 1].sum(0), dim=0) for part in (words, spelling))
        features[row, :-1] = torch.cat(list(parts))
    texts = [_plain(recipe.steps[step].text[start:end]) for _, step, start, end in spans]
    return Passages([(recipe.id, name) for name, *_ in spans], texts, features)


def _plain(text: str) -> str:
    return text.lower().strip(" .")
