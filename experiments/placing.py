"""Fit the weights that place written steps in what is said, or score them on a split.

Run `python -m experiments.placing fit DATA`, or `score DATA SPLIT`. DATA holds the folders
spoken-steps, youcook2-annotations and mmar.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import typer
from sklearn.linear_model import LogisticRegression, Ridge
from torch import Tensor

from cookref.corpus.loading import load_corpus
from cookref.corpus.spoken_steps import video_of
from cookref.corpus.youcook2 import YouCook2, read_youcook2
from cookref.evaluate.placing_scores import Pair, score_placing
from cookref.speech.compared_words import ComparedWords, Speech, speech_of, step_words
from cookref.speech.placing_network import WEIGHTS, PlacingNetwork, Verdict
from cookref.speech.step_layouts import chances
from cookref.speech.step_similarity import StepSimilarity, compare
from cookref.store.tensors import write_tensors

app = typer.Typer(add_completion=False)
_YOUCOOK2 = "youcook2-annotations/youcookii_annotations_trainval.json"
_EPOCHS, _BATCH = 8, 8
# The share of own steps and recipes that is turned down: across languages, and within one.
_STEPS_LOST, _RECIPES_LOST = (0.003, 0.01), (0.005, 0.02)


class Case(NamedTuple):
    dish: str
    steps: list[ComparedWords]
    seconds: Tensor  # Each step's true start and end.
    speech: Speech
    same_language: bool

    def similarity(self, network: PlacingNetwork) -> StepSimilarity:
        duration = self.speech.end_seconds
        return compare(self.steps, self.speech, duration, self.same_language, network.rarity)


def read_pairs(data: Path, split: str, translated: bool = False) -> list[Pair]:
    """YouCook2's steps, or MMAR's in German and Turkish, with the English that is spoken."""
    spoken = {video_of(own.id): own for own in load_corpus([data / "spoken-steps"]).split(split)}
    written = (
        [own for own in load_corpus([data / "mmar"]).recipes if own.language != "en"]
        if translated
        else read_youcook2(data / _YOUCOOK2).values()
    )
    return [(own, spoken[own.id]) for own in written if own.id in spoken]


def read_cases(data: Path) -> Iterator[Case]:
    dishes, speeches = YouCook2.read(data / _YOUCOOK2).dishes(), {}
    for written, spoken in read_pairs(data, "train") + read_pairs(data, "train", translated=True):
        if all(segments := [step.segment for step in written.steps]):
            if spoken.id not in speeches:
                speeches[spoken.id] = speech_of(spoken)
            seconds = torch.tensor([[own.start_seconds, own.end_seconds] for own in segments])
            dish, is_english = dishes.get(written.id, written.id), written.language == "en"
            yield Case(dish, step_words(written), seconds, speeches[spoken.id], is_english)


def as_paragraphs(case: Case, rng: random.Random) -> Case:
    size = rng.randint(2, 4)
    groups = [case.steps[start : start + size] for start in range(0, len(case.steps), size)]
    steps = [
        ComparedWords(
            [form for own in group for form in own.forms], torch.cat([o.vectors for o in group])
        )
        for group in groups
    ]
    seconds = torch.stack([torch.stack([own.min(), own.max()]) for own in case.seconds.split(size)])
    return case._replace(steps=steps, seconds=seconds)


def as_clip(case: Case, rng: random.Random) -> Case:
    """A few steps, with only what is said around them."""
    first = rng.randrange(max(len(case.steps) - 1, 1))
    part = slice(first, first + rng.randint(2, 5))
    start = max(float(case.seconds[part].min()) - rng.uniform(2, 12), 0)
    end = float(case.seconds[part].max()) + rng.uniform(0, 8)
    said, seconds, _ = case.speech
    inside = ((start <= seconds) & (seconds < end)).nonzero()[:, 0]
    if len(inside) < 15:
        return case
    words = ComparedWords([said.forms[number] for number in inside], said.vectors[inside])
    speech = Speech(words, seconds[inside] - start, end - start)
    return case._replace(steps=case.steps[part], seconds=case.seconds[part] - start, speech=speech)


@torch.no_grad()
def fit_rarity(network: PlacingNetwork, cases: Sequence[Case]) -> None:
    """A ridge regression to each word's inverse document frequency in the transcripts."""
    cases = [case for case in cases if case.same_language]
    videos = Counter(form for case in cases for form in set(case.speech.words.forms))
    texts = [words for case in cases for words in (*case.steps, case.speech.words)]
    shares = np.array([videos[form] + 0.5 for words in texts for form in words.forms]) / len(cases)
    vectors = torch.cat([words.vectors for words in texts])
    model = Ridge(10).fit(vectors.numpy(), np.minimum(-np.log(shares) / 4, 1))
    network.word_rarity.weight[0] = torch.tensor(model.coef_)
    network.word_rarity.bias[0] = float(model.intercept_)


def fit_timing(network: PlacingNetwork, cases: Sequence[Case], rng: random.Random) -> None:
    timing = network.timing
    examples = [
        (own := case.similarity(network), case.seconds / own.tick_seconds) for case in cases
    ]
    optimizer = torch.optim.AdamW(timing.parameters(), weight_decay=0.05)
    updates = _EPOCHS * (len(examples) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=updates)
    for _ in range(updates):
        optimizer.zero_grad()
        for similarity, ticks in rng.sample(examples, _BATCH):
            _timing_loss(timing(similarity.features), ticks).backward()
        torch.nn.utils.clip_grad_norm_(timing.parameters(), 4)
        optimizer.step()
        schedule.step()


def _timing_loss(scores: Tensor, ticks: Tensor) -> Tensor:
    """Of each tick's being inside each step, and of each step's first and last tick."""
    own, middles = chances(scores), torch.arange(scores.shape[2]) + 0.5
    is_inside = (ticks[:, :1] <= middles) & (middles < ticks[:, 1:])
    inside = torch.where(is_inside, own.inside, 1 - own.inside).clamp(min=1e-5).log()
    at = ticks.long().clamp(max=len(middles) - 1)
    edges = torch.cat([own.first.gather(1, at[:, :1]), own.last.gather(1, at[:, 1:])])
    return -inside.sum() / 80 - edges.clamp(min=-20).sum() / 32


def fit_verdicts(network: PlacingNetwork, cases: Sequence[Case], rng: random.Random) -> None:
    """Against another dish's steps."""
    for same in (False, True):
        steps, recipes, foreign_steps, foreign_recipes = [], [], [], []
        group = [case for case in cases if case.same_language == same]
        for case in group:
            own_steps, own_recipe = network.evidence(case.similarity(network))
            steps += own_steps
            recipes.append(own_recipe)
            others = [own for own in group if own.dish != case.dish]
            # Like the recipe in its shape, or the shape would give it away.
            for other in sorted(rng.sample(others, 12), key=lambda own: _unlike(own, case))[:2]:
                foreign = case._replace(steps=other.steps)
                foreign_recipes.append(network.evidence(foreign.similarity(network))[1])
                at, mixed = rng.randint(0, len(case.steps)), list(case.steps)
                mixed.insert(at, rng.choice(other.steps))
                evidence, _ = network.evidence(case._replace(steps=mixed).similarity(network))
                foreign_steps.append(evidence[at])
        _fit(network.told, same, steps, foreign_steps, _STEPS_LOST[same])
        _fit(network.belongs, same, recipes, foreign_recipes, _RECIPES_LOST[same])


def _unlike(one: Case, other: Case) -> float:
    shapes = [[len(c.steps), np.mean([len(s.forms) for s in c.steps])] for c in (one, other)]
    return float(np.abs(np.diff(np.log(shapes), axis=0)).sum())


@torch.no_grad()
def _fit(verdict: Verdict, same: bool, yes: list[Tensor], no: list[Tensor], lost: float) -> None:
    own, foreign = torch.stack(yes), torch.stack(no)
    labels = [1] * len(own) + [0] * len(foreign)
    scale = (both := torch.cat([own, foreign])).std(0) + 0.01
    model = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
    weight = torch.tensor(model.fit((both - both.mean(0)) / scale, labels).coef_[0]).float() / scale
    threshold = (own @ weight).quantile(lost)
    verdict.weight[int(same)], verdict.bias[int(same)] = weight, -threshold
    print(f"{same=}: {(foreign @ weight < threshold).float().mean():.1%} of foreign ones caught")


def fitted(cases: list[Case]) -> PlacingNetwork:
    rng = random.Random(0)
    torch.manual_seed(0)
    network = PlacingNetwork()
    varied = cases + [vary(case, rng) for vary in (as_paragraphs, as_clip) for case in cases]
    fit_rarity(network, cases)
    fit_timing(network, varied, rng)
    fit_verdicts(network, varied, rng)
    return network


@app.command()
def fit(data: Path) -> None:
    """On the train split. It replaces the shipped weights."""
    write_tensors(fitted(list(read_cases(data))).state_dict(), WEIGHTS)


@app.command()
def score(data: Path, split: str) -> None:
    dishes = YouCook2.read(data / _YOUCOOK2).dishes()
    for name, translated in (("English", False), ("German or Turkish with English speech", True)):
        print(name, score_placing(read_pairs(data, split, translated), dishes))


if __name__ == "__main__":
    app()
