"""How like each step the words are that are said at each moment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import avg_pool1d, max_pool1d, normalize

from cookref.speech.words import Speech, Words
from cookref.text.spelling import trigrams

FEATURES, MEASURES = 17, 7
_TICK_SECONDS = 2.0
_TICKS_PER_STEP = 12  # At least, so that a short video is read as finely as a long one.
_MOST_CELLS = 1_000_000
_SPELLING_WIDTH = 512
# Cosines below these are chance.
_SPELLING_FLOOR, _MEANING_FLOOR = 0.4, 0.3


class Likeness(NamedTuple):
    tick_seconds: float
    features: Float[Tensor, "step feature tick"]
    best: Float[Tensor, "step measure"]  # Each step's best match anywhere, on absolute scales.
    log_words: Float[Tensor, "step 2"]  # Of the step and of the speech: more match by chance.


def compare(
    steps: Sequence[Words], speech: Speech, duration_seconds: float, same_language: bool
) -> Likeness:
    """Spelling counts only within one language."""
    count = len(steps)
    ticks = max(round(duration_seconds / _TICK_SECONDS), _TICKS_PER_STEP * count)
    ticks = max(min(ticks, _MOST_CELLS // count), count)
    tick_of = (speech.seconds / duration_seconds * ticks).long().clamp(max=ticks - 1)
    said, centre = speech.words, speech.words.vectors.mean(0)
    uses = Counter(form for step in steps for form in set(step.forms))
    rarity = [torch.tensor([uses[form] ** -0.5 for form in step.forms]) for step in steps]

    heard = _spelling(said)
    spelt = (_above(_spelling(step) @ heard.T, _SPELLING_FLOOR) * same_language for step in steps)
    by_spelling = _word_matches(spelt, rarity, tick_of, ticks)
    meant = normalize(said.vectors - centre)
    cosines = (normalize(step.vectors - centre) @ meant.T for step in steps)
    by_meaning = _word_matches((_above(c, _MEANING_FLOOR) for c in cosines), rarity, tick_of, ticks)

    wholes = normalize(torch.stack([step.vectors.mean(0) for step in steps]))
    sums = torch.zeros(ticks, len(centre)).index_add(0, tick_of, said.vectors).T
    near, wide = (wholes @ normalize(_around(sums, reach), dim=0) for reach in (1, 4))
    pace = torch.bincount(tick_of, minlength=ticks) / len(tick_of) * ticks
    moment = (torch.arange(ticks) + 0.5) / ticks
    lateness = moment - ((torch.arange(count) + 0.5) / count)[:, None]
    features = [
        *by_spelling.unbind(1),
        *by_meaning.unbind(1),
        *map(_standard, (by_spelling[:, 2], by_meaning[:, 2], near, wide)),
        near * 2,
        pace.clamp(max=3),
        moment,
        lateness * 2,
        torch.tensor(float(same_language)),
    ]
    best = [own.amax(1) for own in (by_spelling[:, 2], by_meaning[:, 2], near, wide)]
    best += [own[:, 0].sum(1) / 2 for own in (by_spelling, by_meaning)]
    best.append(wholes @ normalize(centre, dim=0))
    return Likeness(
        duration_seconds / ticks,
        torch.stack(torch.broadcast_tensors(*features), 1),
        torch.stack(best, 1),
        torch.tensor([[len(step.forms), len(said.forms)] for step in steps]).log(),
    )


def _word_matches(
    matches: Iterator[Float[Tensor, "word said"]],
    rarities: Sequence[Float[Tensor, " word"]],
    tick_of: Tensor,
    ticks: int,
) -> Float[Tensor, "step 4 tick"]:
    """A word that is said all the time tells little, so it needs no list of common words."""
    rows = []
    for match, rarity in zip(matches, rarities, strict=True):
        at = tick_of.expand_as(match)
        found = torch.zeros(len(match), ticks).scatter_reduce(1, at, match, "amax")
        times_said = found.sum(1, keepdim=True)
        weights = rarity * (1 + times_said[:, 0]) ** -0.5
        weights = weights / weights.sum()
        is_news = found * torch.exp(found - found.cumsum(1))
        rows.append(
            torch.stack(
                [
                    4 * (rarity / rarity.sum()) @ (found / (times_said + 0.5)),
                    4 * weights @ found,
                    2 * weights @ max_pool1d(found, 7, 1, 3),
                    4 * weights @ is_news,
                ]
            )
        )
    return torch.stack(rows)


def _spelling(words: Words) -> Float[Tensor, "word dim"]:
    return normalize(torch.from_numpy(np.stack([trigrams(f, _SPELLING_WIDTH) for f in words.forms])))


def _above(cosines: Tensor, floor: float) -> Tensor:
    return (cosines - floor).clamp(min=0) / (1 - floor)


def _around(values: Float[Tensor, "row tick"], reach: int) -> Float[Tensor, "row tick"]:
    return avg_pool1d(values, 2 * reach + 1, 1, reach)


def _standard(values: Float[Tensor, "step tick"]) -> Float[Tensor, "step tick"]:
    centred = values - values.mean(1, keepdim=True)
    return centred / (2 * centred.std(1, keepdim=True, correction=0) + 0.02)
