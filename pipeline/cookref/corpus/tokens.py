"""Building a recipe from a corpus that counts tokens through the whole text."""

from collections.abc import Iterable, Sequence

from cookref.recipe.records import Action, Mention, Recipe, Step


class Tokens:
    """A step ends at each of `stops`. Its text is its tokens, with spaces between them."""

    def __init__(self, forms: Sequence[str], stops: Iterable[int]) -> None:
        self.texts: list[str] = []
        self._places: list[tuple[int, int, int]] = []
        first = 0
        for last in sorted({*stops, len(forms) - 1}):
            start = 0
            for form in forms[first : last + 1]:
                self._places.append((len(self.texts), start, start + len(form)))
                start += len(form) + 1
            self.texts.append(" ".join(forms[first : last + 1]))
            first = last + 1

    def step_of(self, token: int) -> int:
        return self._places[token][0]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """In the characters of the first token's step, at whose end it is cut."""
        step, start, _ = self._places[first]
        return start, self._places[last][2] if self.step_of(last) == step else len(self.texts[step])

    def recipe(
        self,
        id: str,
        language: str,
        mentions: Iterable[tuple[int, Mention]],
        actions: Iterable[tuple[int, Action]] = (),
    ) -> Recipe:
        return Recipe(id, steps_of(self.texts, mentions, actions), language)


def steps_of(
    texts: Sequence[str],
    mentions: Iterable[tuple[int, Mention]],
    actions: Iterable[tuple[int, Action]],
) -> tuple[Step, ...]:
    """Mentions and actions come with their steps' numbers, in any order."""
    mentions = sorted(mentions, key=lambda own: own[1].start)
    actions = sorted(actions, key=lambda own: own[1].verb)
    steps = []
    for number, text in enumerate(texts):
        own = tuple(action for step, action in actions if step == number)
        said = tuple(mention for step, mention in mentions if step == number)
        steps.append(Step(text, said, None, own[-1].verb if own else None, own))
    return tuple(steps)
