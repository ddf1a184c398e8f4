"""Following a resolved recipe's links."""

from dataclasses import replace

from cookref.recipe.records import Antecedent, Mention, Recipe


class Flow:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.step_of = {mention.id: step for step, mention in recipe.mentions()}
        self.mention = {mention.id: mention for _, mention in recipe.mentions()}

    def phrase(self, mention: Mention) -> str:
        return self.recipe.steps[self.step_of[mention.id]].phrase(mention)

    def source_step(self, link: Antecedent) -> int:
        return self.step_of[link.mention or ""] if link.step is None else link.step

    def sources(self, link: Antecedent) -> tuple[Mention, ...]:
        """The antecedent itself, or everything that went into its step."""
        if link.step is None:
            return (self.mention[link.mention or ""],)
        return self.recipe.steps[link.step].mentions

    def label(self, link: Antecedent) -> str:
        """An antecedent as people are shown it, with steps counted from 1."""
        step = f"step {self.source_step(link) + 1}"
        if link.step is not None:
            return f"the result of {step}"
        (source,) = self.sources(link)
        return (
            f"the object of {step}" if source.kind == "zero" else f"{self.phrase(source)} ({step})"
        )


def with_ingredients(recipe: Recipe) -> Recipe:
    """List for each mention the foods, as first named, that its links lead back to."""
    flow = Flow(recipe)
    contents: dict[str, tuple[str, ...]] = {}
    for _, mention in recipe.mentions():
        sources = (source for link in mention.antecedents for source in flow.sources(link))
        inherited = [food for source in sources for food in contents.get(source.id, ())]
        is_raw = mention.kind == "nominal" and mention.is_food is not False and not inherited
        contents[mention.id] = (
            (flow.phrase(mention),) if is_raw else tuple(dict.fromkeys(inherited))
        )
    return recipe.with_mentions(
        replace(m, ingredients=contents[m.id]) for m in flow.mention.values()
    )
