"""The scores of transcripts, against what people said of their sentences."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cookref.corpus.corpus import Corpus
from cookref.corpus.spoken_steps import Judgement, video_of
from cookref.corpus.youcook2 import YouCook2
from cookref.evaluate.intervals import interval
from cookref.evaluate.links import Counts, Pair, percent
from cookref.recipe.records import Step
from cookref.text.lemmas import stem


def speech_details(pairs: Sequence[Pair], corpus: Corpus, youcook2: Path | None) -> dict[str, Any]:
    """Empty for a corpus without transcripts. Placing needs YouCook2's written steps."""
    if not (pairs := [pair for pair in pairs if pair[0].id in corpus.judgements]):
        return {}
    details = speech_scores(pairs, corpus.judgements)
    annotations = YouCook2.read(youcook2) if youcook2 else YouCook2(database={})
    written = {recipe.id: recipe for recipe in annotations.recipes()}
    both = [(written[id], gold) for gold, _ in pairs if (id := video_of(gold.id)) in written]
    if not both:
        return details | {"placed": "not measured"}
    from cookref.evaluate.placing_scores import score_placing  # It loads torch.

    for name, own in score_placing(both, annotations.dishes()).items():
        details |= {name: own["percent"], f"{name}_interval": own["interval"]}
    return details


def speech_scores(
    pairs: Sequence[Pair], judgements: Mapping[str, Sequence[Judgement]]
) -> dict[str, Any]:
    """The predictions may be cut into other sentences than the gold ones."""
    each, traced = [], []
    for gold, said in pairs:
        counts = Counts()
        for sentence, judgement in zip(gold.steps, judgements[gold.id], strict=True):
            if judgement.instructs is None:
                continue
            steps = [step for step in said.steps if _overlap(step, sentence)]
            is_marked = any(step.actions for step in steps)
            counts += Counts(is_marked and judgement.instructs, is_marked, judgement.instructs)
            wanted = _stems(judgement.object)
            if judgement.instructs and wanted and wanted.isdisjoint(_stems(sentence.text)):
                traced.append(not wanted.isdisjoint(_stems(" ".join(_unnamed_foods(steps)))))
        each.append(counts)
    return sum(each, Counts()).figures("instruction_") | {
        "instruction_interval": interval([own.f1_fraction for own in each]),
        "unnamed_objects_traced": percent(sum(traced), len(traced)),
        "unnamed_objects": len(traced),
    }


def _overlap(a: Step, b: Step) -> bool:
    return bool(
        a.segment
        and b.segment
        and a.segment.start_seconds < b.segment.end_seconds
        and b.segment.start_seconds < a.segment.end_seconds
    )


def _unnamed_foods(steps: Sequence[Step]) -> Iterator[str]:
    anaphors = (mention for step in steps for mention in step.mentions if mention.kind != "nominal")
    return (food for mention in anaphors for food in mention.ingredients)


def _stems(text: str) -> set[str]:
    """Of the words that can name a thing."""
    words = re.findall(r"[^\W\d_]{3,}", text.casefold())
    return {stem(word) for word in words if word not in ("the", "and", "with", "some")}
