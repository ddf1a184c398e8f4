"""A whole corpus: its recipes, their splits and the audit."""

from collections import Counter
from dataclasses import dataclass, field, replace

from cookref.corpus.audit import Finding
from cookref.corpus.conventions import FILMED, Convention
from cookref.corpus.splits import Split
from cookref.corpus.spoken_steps import Judgement
from cookref.recipe.records import Recipe


@dataclass(frozen=True, slots=True)
class Corpus:
    recipes: tuple[Recipe, ...]
    splits: dict[str, Split]
    conventions: dict[str, Convention]
    findings: tuple[Finding, ...] = ()
    judgements: dict[str, tuple[Judgement, ...]] = field(default_factory=dict)  # Per step.

    def filmed(self) -> "Corpus":
        """Without the written recipes, which have no video."""
        kept = (recipe for recipe in self.recipes if self.conventions[recipe.id] in FILMED)
        return replace(self, recipes=tuple(kept))

    def part_of(self, recipe: Recipe) -> tuple[str, str | None]:
        """Recipes are scored together if they are in one language, and labelled alike."""
        convention = self.conventions[recipe.id]
        return "filmed" if convention in FILMED else convention, recipe.language

    def split(self, name: str) -> list[Recipe]:
        return [recipe for recipe in self.recipes if self.splits[recipe.id] == name]

    def by_video(self) -> dict[str, list[Recipe]]:
        """Each video's recipe in all its languages."""
        groups: dict[str, list[Recipe]] = {}
        for recipe in self.recipes:
            groups.setdefault(recipe.id, []).append(recipe)
        return groups

    def counts(self) -> dict[str, dict[str, int]]:
        """Sizes per language and split."""
        rows: dict[str, Counter[str]] = {}
        for recipe in self.recipes:
            mentions = [mention for _, mention in recipe.mentions()]
            convention = self.conventions[recipe.id]
            name = f"{convention} " * (convention not in FILMED) + str(recipe.language)
            rows.setdefault(f"{name} {self.splits[recipe.id]}", Counter()).update(
                recipes=1,
                steps=len(recipe.steps),
                actions=sum(len(step.actions) for step in recipe.steps),
                mentions=len(mentions),
                zero=sum(mention.kind == "zero" for mention in mentions),
                links=sum(len(mention.antecedents) for mention in mentions),
            )
        return {name: dict(rows[name]) for name in sorted(rows)}
