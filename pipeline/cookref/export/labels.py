"""Short labels that the views for people share."""

from collections.abc import Sequence

from cookref.recipe.flow import Flow
from cookref.recipe.records import Mention

_MAX_SHOWN = 5


def few(names: Sequence[str]) -> str:
    """By a long recipe's end, a pot holds everything."""
    rest = len(names) - _MAX_SHOWN
    return ", ".join(names[:_MAX_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def referents(mention: Mention, flow: Flow) -> list[tuple[str, str | None]]:
    """Its antecedents and then its entries, each with its relation if that tells anything."""
    labels = [
        (flow.label(a), a.relation.replace("_", "-") if a.relation and a.mention else None)
        for a in mention.antecedents
    ]
    listed = [flow.recipe.ingredients[entry].phrase for entry in mention.entries]
    return [*labels, (f"{few(listed)} (ingredient list)", None)] if listed else labels
