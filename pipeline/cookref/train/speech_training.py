"""Training the heads for speech. They read the frozen encoder alone, so they are trained apart."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain

import torch
from jaxtyping import Int
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from cookref.corpus.conventions import SPOKEN
from cookref.corpus.spoken_steps import Judgement
from cookref.link.batch import Batch, Example, integers
from cookref.link.speech_heads import SpeechHeads, mean_pieces
from cookref.recipe.records import Recipe, Step
from cookref.text.document import batches
from cookref.text.sentences import split_sentences
from cookref.train.fitting import fit
from cookref.train.losses import covered_words
from cookref.train.params import TrainParams
from cookref.train.variations import Encode, unpunctuated, without_punctuation

Judgements = Mapping[str, Sequence[Judgement]]
Labelled = Sequence[tuple[Example, list[int]]]
TALK_THRESHOLD = 0.25  # The best on dev.
_EPOCHS = 3
_LEARNING_RATE = 0.003
_TEXTS_A_BATCH = 4
_WRITTEN_A_TRANSCRIPT = 2  # They show where clean sentences end, in every language.


def train_listener(
    listener: SpeechHeads,
    examples: Sequence[Example],
    judgements: Judgements,
    params: TrainParams,
    encode: Encode,
) -> None:
    rng = random.Random(params.seed)
    torch.manual_seed(params.seed)
    spoken = [own for own in examples if own.convention in SPOKEN]
    written = [own for own in examples if own.convention not in SPOKEN]
    clean = rng.sample(written, min(len(written), _WRITTEN_A_TRANSCRIPT * len(spoken)))
    bare = encode([replace(own, recipe=unpunctuated(own.recipe)) for own in spoken])
    transcripts = [(own, _instructs(own.recipe, judgements)) for own in [*spoken, *bare]]
    texts = [*spoken, *clean]
    running_on = encode([replace(own, recipe=_running_on(own.recipe)) for own in texts])
    ends = list(zip(running_on, map(_ends, texts, running_on), strict=True))
    listener.train().requires_grad_(True)
    clips = encode([_clip(own, rng) for own in [*spoken, *bare]])
    _fit_style(listener, written, [*spoken, *bare, *clips])
    for heads, loss, labelled, title in (
        ([listener.judges], _judge_loss, transcripts, "Learning to tell talk from cooking"),
        ([listener.words, listener.end], _end_loss, ends, "Learning where sentences end"),
    ):
        updates = math.ceil(len(labelled) / _TEXTS_A_BATCH)
        fit(
            nn.ModuleList(heads),
            partial(loss, listener),
            labelled,
            title,
            epochs=max(_EPOCHS, math.ceil(params.min_updates / updates)),
            batch_items=_TEXTS_A_BATCH,
            learning_rate=_LEARNING_RATE,
            weight_decay=params.weight_decay,
            rng=rng,
        )
    listener.eval()


def _instructs(recipe: Recipe, judgements: Judgements) -> list[int]:
    """Per step, or -1 where unknown. People's judgement comes before the model-labelled verbs."""
    if recipe.id not in judgements:
        return [bool(step.actions) for step in recipe.steps]
    return [-1 if own.instructs is None else own.instructs for own in judgements[recipe.id]]


def _bare_sentences(recipe: Recipe) -> list[str]:
    sentences = (own for step in recipe.steps for own in split_sentences(step.text))
    return [" ".join(without_punctuation(own).split()) for own in sentences]


def _running_on(recipe: Recipe) -> Recipe:
    return Recipe(recipe.id, (Step(" ".join(_bare_sentences(recipe))),), recipe.language)


def _ends(original: Example, running_on: Example) -> list[int]:
    """Per word of the text that runs on."""
    spaces = set(accumulate(len(own) + 1 for own in _bare_sentences(original.recipe)))
    return [word.end + 1 in spaces for word in running_on.document.words]


def _clip(example: Example, rng: random.Random) -> Example:
    """A few sentences, or length alone would tell speech from the many short recipes."""
    steps = example.recipe.steps
    kept = sorted(rng.sample(range(len(steps)), min(len(steps), rng.randint(3, 7))))
    clip = Recipe("", tuple(Step(steps[n].text) for n in kept), example.recipe.language)
    return replace(example, recipe=clip)


def _fit_style(
    listener: SpeechHeads, written: Sequence[Example], spoken: Sequence[Example]
) -> None:
    texts = [*written, *spoken]
    parts = batches([own.document for own in texts])
    means = torch.cat([mean_pieces(Batch(texts[part])) for part in parts], dim=1)
    labels = integers([0] * len(written) + [1] * len(spoken)).float()
    optimizer = torch.optim.LBFGS(
        listener.style.parameters(), max_iter=100, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = binary_loss(listener.spoken_logits(means), labels, reduction="sum")
        total = total + listener.style.weight.square().sum()
        total.backward()
        return total

    optimizer.step(loss)


def _as_batch(labelled: Labelled) -> tuple[Batch, Int[Tensor, " label"]]:
    examples, labels = zip(*labelled, strict=True)
    return Batch(examples), integers(list(chain(*labels)))


def _judge_loss(listener: SpeechHeads, labelled: Labelled) -> Tensor:
    batch, steps = _as_batch(labelled)
    logits, roles = listener.judges(batch)
    labels = steps[batch.sentence_step].expand_as(logits)
    spans = [covered_words(own, batch) for own in (batch.given_verbs, batch.given_mentions)]
    total = binary_loss(logits, (labels > 0).float(), (labels >= 0).float())
    return total + binary_loss(roles, torch.stack(spans, dim=1).expand_as(roles))


def _end_loss(listener: SpeechHeads, labelled: Labelled) -> Tensor:
    batch, ends = _as_batch(labelled)
    return binary_loss(listener.end_logits(batch), ends.float())
