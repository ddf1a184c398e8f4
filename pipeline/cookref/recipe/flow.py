"""Following a resolved recipe's links."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cookref.recipe.records import Action, Antecedent, Mention, Recipe


class Flow:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.step_of = {mention.id: step for step, mention in recipe.mentions()}
        self.mention = {mention.id: mention for _, mention in recipe.mentions()}
        self.step_of_action = {action.id: step for step, action in recipe.actions()}
        self.action = {action.id: action for _, action in recipe.actions()}
        self.mentions_of: dict[str | None, list[Mention]] = defaultdict(list)
        for mention in self.mention.values():
            self.mentions_of[mention.action].append(mention)

    def phrase(self, mention: Mention) -> str:
        return self.recipe.steps[self.step_of[mention.id]].phrase(mention)

    def verb(self, action: Action) -> str:
        return self.recipe.steps[self.step_of_action[action.id]].text[slice(*action.verb)]

    def in_order(self) -> Iterator[Mention | Action]:
        """Each action after its mentions, so that whatever a link leads to has come before."""
        for step in self.recipe.steps:
            parts: list[Mention | Action] = [*step.mentions, *step.actions]
            yield from sorted(parts, key=self._place)

    def _place(self, own: Mention | Action) -> tuple[int, float]:
        if isinstance(own, Action):
            return own.verb[0], math.inf
        return self.action[own.action].verb[0] if own.action else own.start, own.start

    def source_step(self, link: Antecedent) -> int:
        return self.step_of[link.mention or ""] if link.step is None else link.step

    def source_action(self, link: Antecedent) -> str | None:
        """The action whose result or mention the antecedent is."""
        return self.mention[link.mention].action if link.mention else link.action

    def sources(self, link: Antecedent) -> tuple[Mention, ...]:
        """The antecedent itself, or everything that its action or step names."""
        if link.step is None:
            return (self.mention[link.mention or ""],)
        if link.action is None:
            return self.recipe.steps[link.step].mentions
        return tuple(self.mentions_of[link.action])

    def origins(self, mentions: Iterable[Mention]) -> list[Mention]:
        """The mentions with no antecedent that these lead back to."""
        seen = {mention.id: mention for mention in mentions}
        waiting = list(seen.values())
        while waiting:
            for link in waiting.pop().antecedents:
                waiting += (new := [own for own in self.sources(link) if own.id not in seen])
                seen |= {own.id: own for own in new}
        return [own for own in seen.values() if not own.antecedents]

    def label(self, link: Antecedent) -> str:
        """An antecedent as people are shown it, with steps counted from 1."""
        step = f"step {self.source_step(link) + 1}"
        if link.step is None and (source := self.sources(link)[0]).kind != "zero":
            return f"{self.phrase(source)} ({step})"
        what = "the object" if link.step is None else "the result"
        action = self.source_action(link)
        if action and len(self.recipe.steps[self.source_step(link)].actions) > 1:
            return f'{what} of "{self.verb(self.action[action])}" ({step})'
        return f"{what} of {step}"


def with_ingredients(recipe: Recipe) -> Recipe:
    """List the foods, as first named, in each mention and each action's result.

    The entries of the ingredient list learn which actions bring them in.
    """
    flow = Flow(recipe)
    in_mention: dict[str, tuple[str, ...]] = {}
    in_result: dict[str, tuple[str, ...]] = {}
    users: dict[int, list[str]] = defaultdict(list)

    def held_by(link: Antecedent) -> tuple[str, ...]:
        if link.action:
            return in_result.get(link.action, ())
        return _union(in_mention.get(source.id, ()) for source in flow.sources(link))

    for own in flow.in_order():
        if isinstance(own, Action):
            named = (in_mention[mention.id] for mention in flow.mentions_of[own.id])
            in_result[own.id] = _union([*(in_result.get(id, ()) for id in own.inputs), *named])
            continue
        listed = (recipe.ingredients[entry] for entry in own.entries)
        foods = _union([*map(held_by, own.antecedents), [e.name or e.phrase for e in listed]])
        is_raw = own.kind == "nominal" and own.is_food is not False and not foods
        in_mention[own.id] = (flow.phrase(own),) if is_raw else foods
        for entry in own.entries:
            users[entry] += filter(None, [own.action])
    entries = (replace(e, actions=_union([users[n]])) for n, e in enumerate(recipe.ingredients))
    steps = (
        replace(
            step,
            mentions=tuple(replace(m, ingredients=in_mention[m.id]) for m in step.mentions),
            actions=tuple(replace(a, ingredients=in_result[a.id]) for a in step.actions),
        )
        for step in recipe.steps
    )
    return replace(recipe, steps=tuple(steps), ingredients=tuple(entries))


def with_linked_inputs(recipe: Recipe) -> Recipe:
    """Each action takes up the actions that its mentions link to, and no others."""
    flow = Flow(recipe)

    def inputs(action: Action) -> tuple[str, ...]:
        links = (link for m in flow.mentions_of[action.id] for link in m.antecedents)
        return _union([[id for id in map(flow.source_action, links) if id and id != action.id]])

    return recipe.with_actions(replace(a, inputs=inputs(a)) for a in flow.action.values())


def with_one_action_a_step(recipe: Recipe) -> Recipe:
    """Give actions to a recipe that has only each step's verb, as the papers' corpus does."""
    if any(recipe.actions()):
        return recipe
    ids = [f"a{number}" if step.verb else None for number, step in enumerate(recipe.steps)]

    def owned(mention: Mention, action: str | None) -> Mention:
        links = (
            a if a.step is None else replace(a, action=ids[a.step]) for a in mention.antecedents
        )
        return replace(mention, action=action, antecedents=tuple(links))

    steps = (
        replace(
            step,
            mentions=tuple(owned(mention, id) for mention in step.mentions),
            actions=(Action(id, step.verb),) if id and step.verb else (),
        )
        for step, id in zip(recipe.steps, ids, strict=True)
    )
    return with_linked_inputs(replace(recipe, steps=tuple(steps)))


def _union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in group))
