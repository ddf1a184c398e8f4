"""What is learnt for placing: where a step lies, and whether the words tell of it at all.

`python -m experiments.placing` fits it.
"""

from functools import cache
from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from cookref.speech.step_layouts import Scores, chances
from cookref.speech.step_similarity import FEATURES, RECIPE_MEASURES, STEP_MEASURES, StepSimilarity
from cookref.speech.word_vectors import WIDTH
from cookref.store.tensors import read_tensors

WEIGHTS = Path(__file__).with_name("placing.safetensors")
_HIDDEN = 24


class Timing(nn.Module):
    """Convolutions over time, which learn how long steps last and that cooks speak first."""

    def __init__(self) -> None:
        super().__init__()
        self.moment = nn.Conv1d(FEATURES, _HIDDEN, 1)
        self.near = nn.Conv1d(2 * _HIDDEN, _HIDDEN, 5, padding=2)
        self.far = nn.Conv1d(_HIDDEN, 3, 9, padding=8, dilation=2)

    def forward(self, features: Float[Tensor, "step feature tick"]) -> Scores:
        own = gelu(self.moment(features))
        with_rivals = torch.cat([own, own.amax(0) - own], 1)
        # The first score is summed over a step's ticks, so it starts smaller.
        return self.far(gelu(self.near(with_rivals))) * torch.tensor([[0.2], [1], [1]])


class Verdict(nn.Module):
    """A logistic model for one language, and one for two. Its threshold is in the bias."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(2, width))
        self.bias = nn.Parameter(torch.zeros(2))

    def forward(self, evidence: Tensor, same_language: bool) -> Tensor:
        """Log odds, less the threshold: below 0 means no."""
        return evidence @ self.weight[int(same_language)] + self.bias[int(same_language)]


class PlacingNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.word_rarity = nn.Linear(WIDTH, 1).requires_grad_(False)
        self.timing = Timing()
        self.told = Verdict(2 * STEP_MEASURES + FEATURES)
        self.belongs = Verdict(2 * STEP_MEASURES + FEATURES + RECIPE_MEASURES)

    def rarity(self, vectors: Float[Tensor, "word dim"]) -> Float[Tensor, " word"]:
        """Told from a word's meaning, so what English transcripts teach holds in any language."""
        return self.word_rarity(vectors)[:, 0].clamp(0.02, 1)

    @torch.no_grad()
    def evidence(
        self, similarity: StepSimilarity
    ) -> tuple[Float[Tensor, "step evidence"], Float[Tensor, " evidence"]]:
        """For `told` and for `belongs`: the matches anywhere, and where the order puts each step.

        A step is judged beside the others, as some cooks say little of any.
        """
        inside = chances(self.timing(similarity.features)).inside.float()
        in_place = torch.einsum("sft,st->sf", similarity.features, normalize(inside, p=1))
        own, mean = similarity.steps, similarity.steps.mean(0)
        return (
            torch.cat([own, mean.expand_as(own), in_place], 1),
            torch.cat([mean, own.amax(0), in_place.mean(0), similarity.recipe]),
        )


@cache
def load_network() -> PlacingNetwork:
    with torch.device("meta"):  # Leaves the caller's random numbers alone.
        network = PlacingNetwork()
    network.load_state_dict(read_tensors(WEIGHTS), assign=True)
    return network.requires_grad_(False)
