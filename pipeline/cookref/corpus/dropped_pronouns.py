"""Turkish without object pronouns. MMAR's own set was never released; this one is rule-made."""

from dataclasses import replace

from cookref.recipe.records import Recipe, Step
from cookref.text.lexicon import is_in


def drop_object_pronouns(recipe: Recipe) -> Recipe:
    """Delete an accusative pronoun and leave a zero anaphor with the same links in its place."""
    return replace(recipe, steps=tuple(_drop(step, recipe.language) for step in recipe.steps))


def _drop(step: Step, language: str | None) -> Step:
    objects = [m for m in step.mentions if is_in("droppable_objects", step.phrase(m), language)]
    if (
        not objects
        or len(step.actions) > 1
        or any(mention.kind == "zero" for mention in step.mentions)
    ):
        return step
    pronoun = objects[0]
    text = step.text[: pronoun.start] + step.text[pronoun.end :].lstrip()
    if not text:
        return step

    def moved(start: int, end: int) -> tuple[int, int]:
        cut = len(step.text) - len(text)
        return start - cut * (start > pronoun.start), end - cut * (end > pronoun.end)

    verb = moved(*step.verb) if step.verb else None
    mentions = []
    for mention in step.mentions:
        dropped = mention is pronoun
        start, end = (verb or (0, len(text))) if dropped else moved(mention.start, mention.end)
        kind = "zero" if dropped else mention.kind
        mentions.append(replace(mention, kind=kind, start=start, end=end))
    actions = tuple(replace(action, verb=moved(*action.verb)) for action in step.actions)
    return Step(text, tuple(sorted(mentions, key=lambda m: m.start)), step.segment, verb, actions)
