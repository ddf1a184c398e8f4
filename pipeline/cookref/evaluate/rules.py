"""What a plain rule predicts, given the gold mentions or verbs. A model has to beat it."""

from dataclasses import replace
from itertools import pairwise

from cookref.recipe.flow import Flow
from cookref.recipe.records import Antecedent, Recipe


def each_feeds_the_next(gold: Recipe) -> Recipe:
    """Every action takes up the one before, and so does its unspoken object."""
    flow = Flow(gold)
    before = {second: first for first, second in pairwise(flow.action)}

    def result_before(action: str | None) -> tuple[Antecedent, ...]:
        source = before.get(action or "")
        return (Antecedent(step=flow.step_of_action[source], action=source),) if source else ()

    return gold.with_actions(
        replace(own, inputs=(before[id],) if id in before else ())
        for id, own in flow.action.items()
    ).with_mentions(replace(m, antecedents=result_before(m.action)) for m in flow.mention.values())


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
