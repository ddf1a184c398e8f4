"""What to look for: each mention's own words, or those of what it resolves to."""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.recipe.flow import Flow
from cookref.recipe.records import Recipe

_NOMINAL_INHERITS = 0.2


def resolved_queries(
    recipe: Recipe, own: Float[Tensor, "mention dim"], food: Float[Tensor, " dim"]
) -> tuple[Tensor, Tensor]:
    """Each mention's text query and food query. Pronouns and zero anaphors have no useful words."""
    flow = Flow(recipe)
    queries: dict[str, Tensor] = {}
    is_food: dict[str, bool] = {}
    for (_, mention), words in zip(recipe.mentions(), own, strict=True):
        sources = [s for link in mention.antecedents for s in flow.sources(link) if s.id in queries]
        # The result of "put the egg in a bowl" is the egg.
        sources = [source for source in sources if is_food[source.id]] or sources
        is_nominal = mention.kind == "nominal"
        is_food[mention.id] = (
            mention.is_food is not False if is_nominal or not sources else is_food[sources[0].id]
        )
        queries[mention.id] = words
        if sources:
            inherited = F.normalize(
                torch.stack([queries[source.id] for source in sources]).sum(0), dim=0
            )
            share = _NOMINAL_INHERITS if is_nominal else 1.0
            queries[mention.id] = F.normalize(words.lerp(inherited, share), dim=0)
    text = torch.stack(list(queries.values())) if queries else own
    return text, torch.where(
        torch.tensor(list(is_food.values()), dtype=torch.bool)[:, None], food, text
    )
