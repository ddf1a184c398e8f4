"""Telling languages apart by their spelling, with naive Bayes. Three words are mostly enough."""

from collections.abc import Iterable

import torch
from jaxtyping import Float
from torch import Tensor

from cookref.recipe.records import Recipe
from cookref.text.spelling import trigram_codes
from cookref.text.words import split_words

PROFILE_WIDTH = 4096
_STEPS_READ = 8
_SMOOTHING = 0.3


def profile(recipes: Iterable[Recipe]) -> Float[Tensor, " trigram"]:
    """The log of how much likelier than chance each trigram is in these recipes."""
    seen = torch.tensor([own for recipe in recipes for own in _trigrams(recipe)], dtype=torch.long)
    counts = torch.bincount(seen, minlength=PROFILE_WIDTH) + _SMOOTHING
    return (counts / counts.mean()).log()


def likeliest(profiles: Float[Tensor, "language trigram"], recipe: Recipe) -> int:
    return int(profiles.numpy()[:, _trigrams(recipe)].sum(axis=1).argmax())


def _trigrams(recipe: Recipe) -> list[int]:
    steps = split_words([step.text for step in recipe.steps[:_STEPS_READ]])
    forms = (word.form for words in steps for word in words if word.form[0].isalpha())
    return [code % PROFILE_WIDTH for form in forms for code in trigram_codes(form)]
