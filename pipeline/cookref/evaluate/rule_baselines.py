"""What a plain rule predicts, given the gold mentions or verbs. A model has to beat it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from cookref.recipe.flow import with_linked_inputs
from cookref.recipe.records import Antecedent, Mention, Recipe, Step


def each_feeds_the_next(gold: Recipe) -> Recipe:
    """Every action takes up the one before, as its unspoken object."""
    results = {
        second.id: Antecedent(step=step, action=first.id)
        for (step, first), (_, second) in pairwise(gold.actions())
    }

    def zeros(step: Step) -> Iterator[Mention]:
        for own in step.actions:
            if own.id in results:
                yield Mention(own.id, "zero", *own.verb, (results[own.id],), action=own.id)

    steps = tuple(replace(step, mentions=tuple(zeros(step))) for step in gold.steps)
    return with_linked_inputs(replace(gold, steps=steps))


def nearest_alike(gold: Recipe) -> Recipe:
    """A noun phrase refers to the last one with its last word, and other anaphors to the first
    mention of the last step that has any."""
    by_word: dict[str, str] = {}
    linked, topic = [], None
    for step in gold.steps:
        for mention in step.mentions:
            target = topic
            if mention.kind == "nominal":
                word = step.phrase(mention).casefold().rpartition(" ")[2]
                target, by_word[word] = by_word.get(word), mention.id
            linked.append(replace(mention, antecedents=(Antecedent(target),) if target else ()))
        topic = step.mentions[0].id if step.mentions else topic
    return gold.with_mentions(linked)
