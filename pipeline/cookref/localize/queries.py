"""What to look for: each mention's own words, or those of what it resolves to."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.localize.mentioned_things import Thing, things_of
from cookref.recipe.records import Recipe

_AS_TRAINED = 0.2


def inherited(
    recipe: Recipe, things: Sequence[Thing], own: Float[Tensor, "mention dim"], share: float
) -> Float[Tensor, "mention dim"]:
    """Pronouns and zero anaphors have no useful words, and take those of their sources.

    A noun phrase, such as "the mixture", takes a `share` of them.
    """
    queries = own.clone()
    for row, ((_, mention), thing) in enumerate(zip(recipe.mentions(), things, strict=True)):
        if thing.sources:
            # What the recipe has worked on for longest is the bulk of a mixture.
            weights = [float(things[source].lineage.bit_count()) for source in thing.sources]
            blend = own.new_tensor(weights) @ queries[thing.sources]
            theirs = F.normalize(blend.to(own.dtype), dim=0)  # Training's autocast changes it.
            taken = share if mention.kind == "nominal" else 1.0
            queries[row] = F.normalize(own[row].lerp(theirs, taken), dim=0)
    return queries


def resolved_queries(
    recipe: Recipe, own: Float[Tensor, "mention dim"], food: Float[Tensor, " dim"]
) -> tuple[Tensor, Tensor]:
    """Each mention's text query and food query, for the trained localizers."""
    things = things_of(recipe)
    text = inherited(recipe, things, own, _AS_TRAINED)
    is_food = torch.tensor([thing.is_food for thing in things], dtype=torch.bool)
    return text, torch.where(is_food[:, None], food, text)
