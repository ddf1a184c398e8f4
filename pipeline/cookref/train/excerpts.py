"""A few steps of a recipe, as a recipe of their own."""

from collections.abc import Iterator
from dataclasses import replace

from cookref.recipe.records import Action, Antecedent, Mention, Recipe, Step


def excerpt(recipe: Recipe, part: slice) -> Recipe:
    """It has no id, and so no regions, and no ingredient list."""
    return Recipe("", tuple(moved_steps(recipe, part, to=0)), recipe.language)


def moved_steps(recipe: Recipe, part: slice, to: int, prefix: str = "") -> Iterator[Step]:
    """Numbered from `to`, with `prefix` before each id, and with the links that stay inside."""
    steps, numbers = recipe.steps[part], range(len(recipe.steps))[part]
    mentions: dict[str | None, str] = {m.id: prefix + m.id for s in steps for m in s.mentions}
    actions: dict[str | None, str] = {a.id: prefix + a.id for s in steps for a in s.actions}

    def moved(link: Antecedent) -> Iterator[Antecedent]:
        if link.mention in mentions:
            yield replace(link, mention=mentions[link.mention])
        elif link.step is not None and link.step in numbers:
            yield replace(link, step=to + numbers.index(link.step), action=actions.get(link.action))

    def relinked(own: Mention) -> Mention:
        links = tuple(new for link in own.antecedents for new in moved(link))
        action = actions.get(own.action)
        return replace(own, id=mentions[own.id], antecedents=links, action=action, entries=())

    def renamed(own: Action) -> Action:
        inputs = tuple(filter(None, map(actions.get, own.inputs)))
        return replace(own, id=actions[own.id], inputs=inputs)

    for step in steps:
        own = tuple(map(relinked, step.mentions))
        yield replace(step, mentions=own, actions=tuple(map(renamed, step.actions)))
