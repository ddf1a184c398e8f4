"""The lenient score: a link is right if it leads to the same foods as a gold one.

The corpus links "it" now to a mention and now to that mention's step. A cook could not tell which.
"""

from collections import defaultdict
from collections.abc import Iterable

from cookref.evaluate.links import Counts, Pair, Place, count, links_of, place
from cookref.recipe.flow import Flow
from cookref.recipe.records import Recipe

Foods = frozenset[Place]


def count_same_foods(pairs: Iterable[Pair]) -> Counts:
    """Both sides' antecedents are followed through the gold links, so an error counts once."""
    total = Counts()
    for gold, said in pairs:
        right, own = _foods_by_anaphor(gold, gold), _foods_by_anaphor(said, gold)
        for anaphor in {*right, *own}:
            # Links to the parts of a mixture are as good as one to the whole.
            is_same = frozenset().union(*right[anaphor]) == frozenset().union(*own[anaphor])
            total += count(right[anaphor], (right if is_same else own)[anaphor])
    return total


def _foods_by_anaphor(recipe: Recipe, gold: Recipe) -> defaultdict[Place, list[Foods]]:
    flow, named = Flow(gold), defaultdict(list)
    for step, mention in gold.mentions():
        named[place(step, mention)].append(mention)
        named[Place(step, "step")].append(mention)
    foods: defaultdict[Place, list[Foods]] = defaultdict(list)
    for link in links_of(recipe, gold):
        origins = flow.origins(named[link.antecedent._replace(action=0)])
        places = [place(flow.step_of[own.id], own) for own in origins]
        foods[link.anaphor].append(frozenset(places or [link.antecedent]))
    return foods
