"""The largest recipe that is accepted. Real ones have tens of steps and hundreds of words."""

from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.text.words import count_words

MAX_STEPS = 2_000
MAX_STEP_WORDS = 1_000
MAX_WORDS = 100_000
MAX_CHARACTERS = 2_000_000
MAX_LINES = 40_000
MAX_INGREDIENTS = 200
MAX_INGREDIENT_CHARACTERS = 1_000


def check_size(text: str, name: str) -> None:
    """For text that is about to be parsed."""
    if len(text) > MAX_CHARACTERS or max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise CookrefError(
            f"{name}: it is over the limit of {MAX_CHARACTERS:,} characters or {MAX_LINES:,} "
            "lines. Split it."
        )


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
    _check_ingredients(recipe, name)


def _check_ingredients(recipe: Recipe, name: str) -> None:
    if len(recipe.ingredients) > MAX_INGREDIENTS:
        raise CookrefError(
            f"{name}: it is over the limit of {MAX_INGREDIENTS:,} ingredients. Split the recipe."
        )
    for number, ingredient in enumerate(recipe.ingredients, start=1):
        if len(ingredient.text) > MAX_INGREDIENT_CHARACTERS:
            raise CookrefError(
                f"{name}: ingredient {number} is over the limit of "
                f"{MAX_INGREDIENT_CHARACTERS:,} characters. Write one ingredient a line."
            )
