"""The largest recipe that is accepted. Real ones have tens of steps and hundreds of words."""

from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.text.words import count_words

MAX_STEPS = 2_000
MAX_STEP_WORDS = 1_000
MAX_WORDS = 100_000
MAX_CHARACTERS = 2_000_000
MAX_LINES = 40_000


def check_limits(recipe: Recipe, name: str) -> None:
    if not any(count_words(step.text, 1) for step in recipe.steps):
        raise CookrefError(f"{name}: the recipe has no steps. Write one step a line.")
    if len(recipe.steps) > MAX_STEPS:
        raise CookrefError(
            f"{name}: it is over the limit of {MAX_STEPS:,} steps. Split the recipe."
        )
    total = 0
    for number, step in enumerate(recipe.steps, start=1):
        words = count_words(step.text, MAX_STEP_WORDS + 1)
        if words > MAX_STEP_WORDS:
            raise CookrefError(
                f"{name}: step {number} is over the limit of {MAX_STEP_WORDS:,} words. Split it."
            )
        if (total := total + words) > MAX_WORDS:
            raise CookrefError(
                f"{name}: it is over the limit of {MAX_WORDS:,} words. Split the recipe."
            )
