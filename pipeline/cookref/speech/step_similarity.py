"""How like each step the words are that are said at each moment."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import avg_pool1d, max_pool1d, normalize

from cookref.speech.compared_words import ComparedWords, Speech
from cookref.text.spelling import trigrams

# From 0 for a word that every cook says to 1 for one that tells dishes apart.
Rarity = Callable[[Float[Tensor, "word dim"]], Float[Tensor, " word"]]
FEATURES, STEP_MEASURES, RECIPE_MEASURES = 19, 13, 6
_TICK_SECONDS = 2.0
_TICKS_PER_STEP = 12  # At least, so that a short video is read as finely as a long one.
_MOST_TICKS, _MOST_CELLS = 3_600, 1_000_000
_SPELLING_WIDTH = 512
_SPELLING_FLOOR, _MEANING_FLOOR = 0.4, 0.3  # Cosines below these are chance.


class StepSimilarity(NamedTuple):
    tick_seconds: float
    same_language: bool
    features: Float[Tensor, "step feature tick"]
    steps: Float[Tensor, "step measure"]  # How well each is matched anywhere.
    recipe: Float[Tensor, " measure"]  # How much of what is said the recipe accounts for.


class _Matches(NamedTuple):
    timed: Float[Tensor, "step 5 tick"]
    anywhere: Float[Tensor, "step 2"]
    explained: Float[Tensor, " 2"]


def compare(
    steps: Sequence[ComparedWords],
    speech: Speech,
    duration_seconds: float,
    same_language: bool,
    rarity: Rarity,
) -> StepSimilarity:
    count, said = len(steps), speech.words
    ticks = max(round(duration_seconds / _TICK_SECONDS), _TICKS_PER_STEP * count)
    ticks = max(min(ticks, _MOST_TICKS, _MOST_CELLS // count), count)
    tick_of = (speech.seconds / duration_seconds * ticks).long().clamp(max=ticks - 1)
    written = torch.cat([step.vectors for step in steps])
    # A text's mean holds its language, as well as its subject.
    centre = said.vectors.mean(0)
    own_centre = centre if same_language else written.mean(0)
    matcher = _Matcher(steps, said, rarity, tick_of, ticks)
    spelling = matcher.match(list(map(_spelling, steps)), _spelling(said), _SPELLING_FLOOR)
    meanings = [normalize(step.vectors - own_centre) for step in steps]
    meaning = matcher.match(meanings, normalize(said.vectors - centre), _MEANING_FLOOR)

    wholes = normalize(torch.stack([step.vectors.mean(0) for step in steps]))
    sums = torch.zeros(ticks, len(centre)).index_add(0, tick_of, said.vectors).T
    near, wide = (wholes @ normalize(_around(sums, reach), dim=0) for reach in (1, 4))
    local = [spelling.timed[:, 2], meaning.timed[:, 2], near, wide]
    pace = torch.bincount(tick_of, minlength=ticks) / len(tick_of) * ticks
    moment = (torch.arange(ticks) + 0.5) / ticks
    features = [
        *spelling.timed.unbind(1),
        *meaning.timed.unbind(1),
        *map(_standard, local),
        near * 2,
        pace.clamp(max=3),
        moment,
        2 * (moment - ((torch.arange(count) + 0.5) / count)[:, None]),
        torch.tensor(float(same_language)),
    ]
    measures = [
        *(own.amax(1) for own in local),
        *(own.timed[:, 0].sum(1) / 2 for own in (spelling, meaning)),
        *spelling.anywhere.unbind(1),
        *meaning.anywhere.unbind(1),
        wholes @ normalize(centre, dim=0),
        # More words match more by chance.
        *torch.tensor([[len(step.forms), len(said.forms)] for step in steps]).log().unbind(1),
    ]
    subjects = [
        normalize(rarity(vectors) ** 2 @ (vectors - mean), dim=0)
        for vectors, mean in ((written, own_centre), (said.vectors, centre))
    ]
    whole = torch.stack([subjects[0] @ subjects[1], torch.tensor(count).log()])
    return StepSimilarity(
        duration_seconds / ticks,
        same_language,
        torch.stack(torch.broadcast_tensors(*features), 1),
        torch.stack(measures, 1),
        torch.cat([spelling.explained, meaning.explained, whole]),
    )


class _Matcher:
    """Written words against spoken ones, a step at a time so that memory stays small."""

    def __init__(
        self,
        steps: Sequence[ComparedWords],
        said: ComparedWords,
        rarity: Rarity,
        tick_of: Int[Tensor, " said"],
        ticks: int,
    ) -> None:
        uses = Counter(form for step in steps for form in set(step.forms))
        self._ownness = [torch.tensor([uses[f] ** -0.5 for f in step.forms]) for step in steps]
        self._rarities = [rarity(step.vectors) for step in steps]
        self._said_rarity, self._tick_of, self._ticks = rarity(said.vectors), tick_of, ticks

    def match(self, steps: Sequence[Tensor], said: Tensor, floor: float) -> _Matches:
        """Of unit vectors, one for each word."""
        timed, anywhere, explained = [], [], torch.zeros(len(said))
        for step, ownness, rarity in zip(steps, self._ownness, self._rarities, strict=True):
            match = (step @ said.T - floor).clamp(min=0) / (1 - floor)
            found = torch.zeros(len(step), self._ticks)
            found.scatter_reduce_(1, self._tick_of.expand_as(match), match, "amax")
            timed.append(self._timed(found, ownness, rarity))
            best = found.amax(1)
            anywhere.append(torch.stack([_mean(best, rarity), _mean(best**2, rarity**2)]))
            explained = torch.maximum(explained, match.amax(0))
        share = _mean(explained**2, self._said_rarity**2)
        whole = torch.stack([share.sqrt(), (share + 1e-3).log()])
        return _Matches(torch.stack(timed), torch.stack(anywhere), whole)

    @staticmethod
    def _timed(found: Float[Tensor, "word tick"], ownness: Tensor, rarity: Tensor) -> Tensor:
        """A word says less of when its step happens if it is said often, or is in other steps."""
        times_said = found.sum(1)
        weights = ownness * (rarity / (1 + times_said)).sqrt()
        is_news = torch.exp(found - found.cumsum(1))
        rows = [
            4 * _mean(found / (times_said[:, None] + 0.5), ownness),
            4 * _mean(found, weights),
            2 * _mean(max_pool1d(found, 7, 1, 3), weights),
            4 * _mean(found * is_news, weights),
            (found**2 * (ownness * rarity)[:, None]).amax(0) * 2,
        ]
        return torch.stack(rows)


def _mean(values: Tensor, weights: Float[Tensor, " word"]) -> Tensor:
    return weights @ values / weights.sum()


def _spelling(words: ComparedWords) -> Float[Tensor, "word dim"]:
    vectors = np.stack([trigrams(form, _SPELLING_WIDTH) for form in words.forms])
    return normalize(torch.from_numpy(vectors))


def _around(values: Float[Tensor, "row tick"], reach: int) -> Float[Tensor, "row tick"]:
    return avg_pool1d(values, 2 * reach + 1, 1, reach)


def _standard(values: Float[Tensor, "step tick"]) -> Float[Tensor, "step tick"]:
    centred = values - values.mean(1, keepdim=True)
    return centred / (2 * centred.std(1, keepdim=True, correction=0) + 0.02)
