"""Steps of several sentences. The model learnt on single actions, so it reads each as a step."""

from collections import defaultdict
from dataclasses import replace

from cookref.recipe.records import Antecedent, Mention, Recipe, Segment, Step
from cookref.text.sentences import sentence_spans


class Sentences:
    def __init__(self, recipe: Recipe, split: bool) -> None:
        self._whole = recipe
        self._places = [
            (number, start, end)
            for number, step in enumerate(recipe.steps)
            for start, end in (sentence_spans(step.text) if split else [(0, len(step.text))])
        ]
        self._is_split = len(self._places) > len(recipe.steps)
        steps = (
            Step(recipe.steps[n].text[start:end], (), recipe.steps[n].segment)
            for n, start, end in self._places
        )
        self.recipe = replace(recipe, steps=tuple(steps)) if self._is_split else recipe

    def rejoin(self, resolved: Recipe) -> Recipe:
        """Put the resolved sentences back into the steps that they came from."""
        if not self._is_split:
            return resolved
        mentions: dict[int, list[Mention]] = defaultdict(list)
        verbs = {}
        segments: dict[int, list[Segment]] = defaultdict(list)
        for (number, at, _), sentence in zip(self._places, resolved.steps, strict=True):
            verbs[number] = sentence.verb and (sentence.verb[0] + at, sentence.verb[1] + at)
            segments[number] += filter(None, [sentence.segment])
            for m in sentence.mentions:
                links = (
                    new for link in m.antecedents for new in self._relinked(link, number, resolved)
                )
                distinct = tuple({(link.mention, link.step): link for link in links}.values())
                mentions[number].append(
                    replace(m, start=m.start + at, end=m.end + at, antecedents=distinct)
                )
        steps = (
            Step(step.text, tuple(mentions[number]), _spanning(segments[number]), verbs[number])
            for number, step in enumerate(self._whole.steps)
        )
        return replace(resolved, steps=tuple(steps))

    def _relinked(self, link: Antecedent, step: int, resolved: Recipe) -> list[Antecedent]:
        """The result of an earlier sentence of the same step is what that sentence handled."""
        if link.step is None:
            return [link]
        if (source := self._places[link.step][0]) != step:
            return [replace(link, step=source)]
        handled = resolved.steps[link.step].mentions
        foods = [mention for mention in handled if mention.is_food is not False] or handled
        return [replace(link, step=None, mention=mention.id) for mention in foods]


def _spanning(segments: list[Segment]) -> Segment | None:
    return replace(segments[0], end_seconds=segments[-1].end_seconds) if segments else None
