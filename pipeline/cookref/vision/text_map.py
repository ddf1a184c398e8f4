"""A linear map from multilingual text into the English text spaces of the picture encoders.

The corpus gives each step and each entity in every language, so the English encoders' vectors are
targets for all of them. After that, no English text is needed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.errors import CookrefError
from cookref.runtime.progress import progress
from cookref.store.tensors import read_tensors, write_tensors
from cookref.vision.text_map_inputs import (
    EncodedRecipe,
    Key,
    TextMapInputs,
    mention_map_inputs,
    plain,
    step_map_inputs,
)

_FILE_NAME = "text_map.safetensors"
Encode = Callable[[Sequence[str]], Tensor]


@dataclass(frozen=True, slots=True)
class TextMap:
    steps: Float[Tensor, "feature frame_dim"]  # From format 4 on, it is fitted on phrases too.
    phrases: Float[Tensor, "feature region_dim"]
    food: Float[Tensor, " region_dim"]  # The word "food", which every food is a little like.

    def save(self, folder: Path) -> None:
        write_tensors(
            {name: getattr(self, name).half() for name in self.__slots__}, folder / _FILE_NAME
        )

    @classmethod
    def load(cls, folder: Path) -> "TextMap":
        return cls(**read_tensors(folder / _FILE_NAME))


def remembering(encode: Encode) -> Encode:
    """The same encoder, for which a text costs only the first time."""
    known: dict[str, Tensor] = {}

    def recall(texts: Sequence[str]) -> Tensor:
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, encode(new), strict=True))
        return torch.stack([known[text] for text in texts]) if texts else encode(texts)

    return recall


def aligned(
    map_inputs: TextMapInputs, language: str | None, matrix: Tensor, encode: Encode | None
) -> Tensor:
    """Unit vectors in an encoder's text space. English goes to the encoder itself, if given."""
    if language == "en" and encode is not None:
        return encode(map_inputs.texts)
    return F.normalize(map_inputs.features @ matrix)


def fit_text_map(
    recipes: Sequence[EncodedRecipe], encode_steps: Encode, encode_phrases: Encode, ridge: float
) -> TextMap:
    english = [own.recipe for own in recipes if own.recipe.language == "en"]
    steps: dict[Key, str] = {
        (r.id, n): plain(step.text) for r in english for n, step in enumerate(r.steps)
    }
    phrases: dict[Key, str] = {
        (r.id, m.id): plain(r.steps[n].phrase(m))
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
        _regress(
            recipes, [step_map_inputs, mention_map_inputs], steps | phrases, encode_steps, ridge
        ),
        _regress(recipes, [mention_map_inputs], phrases, encode_phrases, ridge),
        encode_phrases(["food"])[0],
    )


def _regress(
    recipes: Sequence[EncodedRecipe],
    kinds: Sequence[Callable[[EncodedRecipe], TextMapInputs]],
    english: dict[Key, str],
    encode: Encode,
    ridge: float,
) -> Tensor:
    row_of = {text: row for row, text in enumerate(sorted(set(english.values())))}
    targets = encode(list(row_of))
    gram, moment = torch.tensor(0.0), torch.tensor(0.0)
    for start in progress(range(0, len(recipes), 64), "Fitting the text map"):
        parts = [map_inputs(own) for own in recipes[start : start + 64] for map_inputs in kinds]
        keys = [key for part in parts for key in part.keys]
        x = torch.cat([part.features for part in parts])[[key in english for key in keys]]
        y = targets[[row_of[english[key]] for key in keys if key in english]]
        gram, moment = gram + x.T @ x, moment + x.T @ y
    return torch.linalg.solve(gram.double() + ridge * torch.eye(len(gram)), moment.double()).float()
