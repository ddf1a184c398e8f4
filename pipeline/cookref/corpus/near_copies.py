"""Recipe sites copy from each other, and so the corpora drawn from them overlap."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from cookref.recipe.records import Recipe


def near_copies(recipes: Iterable[Recipe], held_out: Iterable[Recipe]) -> Iterator[tuple[str, str]]:
    """The ids of each pair that shares more than half of either one's word trigrams."""
    holders, sizes = defaultdict(list), {}
    for recipe in held_out:
        own = _trigrams(recipe)
        sizes[recipe.id, recipe.language] = len(own)
        for trigram in own:
            holders[trigram].append((recipe.id, recipe.language))
    for recipe in recipes:
        own = _trigrams(recipe)
        shared = Counter(holder for trigram in own for holder in holders.get(trigram, ()))
        if close := [key for key, n in shared.items() if 2 * n > min(len(own), sizes[key])]:
            yield recipe.id, min(id for id, _ in close)


def _trigrams(recipe: Recipe) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", " ".join(step.text for step in recipe.steps).casefold())
    return set(zip(words, words[1:], words[2:], strict=False))
