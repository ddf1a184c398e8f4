"""Does a model score the same on text as people write it as on the tokenised corpus?

python -m experiments.written_text CORPUS --split test
"""

import re
from dataclasses import replace
from pathlib import Path

import typer

import cookref
from cookref import Recipe, Step
from cookref.corpus.loading import load_corpus
from cookref.evaluate.anaphora import by_language
from cookref.evaluate.links import count_links


def as_written(recipe: Recipe, full_stops: bool) -> Recipe:
    """With a capital first and punctuation attached, and gold offsets moved to match."""

    def rewrite(step: Step) -> Step:
        spaces = [match.start() for match in re.finditer(r" (?=[,.;:!?](\s|$))", step.text)]
        text = "".join(character for at, character in enumerate(step.text) if at not in spaces)
        first = "İ" if text[0] == "i" and recipe.language == "tr" else text[0].upper()
        text = first + (text[1:] if full_stops else text[1:].rstrip("."))

        def moved(offset: int) -> int:
            return min(offset - sum(space < offset for space in spaces), len(text))

        mentions = (replace(m, start=moved(m.start), end=moved(m.end)) for m in step.mentions)
        actions = (replace(a, verb=(moved(a.verb[0]), moved(a.verb[1]))) for a in step.actions)
        return Step(text, tuple(mentions), actions=tuple(actions))

    return replace(recipe, steps=tuple(map(rewrite, recipe.steps)))


def main(corpus: Path, split: str = "dev", model: Path | None = None) -> None:
    resolver, gold = cookref.load(model), load_corpus([corpus]).split(split)
    forms = {
        "tokenised": gold,
        "as written": [as_written(recipe, True) for recipe in gold],
        "no full stops": [as_written(recipe, False) for recipe in gold],
    }
    for name, recipes in forms.items():
        pairs = by_language(zip(recipes, resolver.resolve_batch(recipes), strict=True))
        print(name, {language: count_links(own).f1 for language, own in pairs.items()})


if __name__ == "__main__":
    typer.run(main)
