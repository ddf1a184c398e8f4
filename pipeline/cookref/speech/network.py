"""What is learnt for placing: where a step lies, and whether the words tell of it at all.

`python -m experiments.placing` fits it.
"""

from functools import cache
from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.functional import gelu

from cookref.speech.chain import Scores
from cookref.speech.likeness import FEATURES, MEASURES, Likeness
from cookref.store.tensors import read_tensors

WEIGHTS = Path(__file__).with_name("placing.safetensors")
_WIDTH = 16


class Timing(nn.Module):
    """Convolutions over time, which learn how long steps last and that cooks speak first."""

    def __init__(self) -> None:
        super().__init__()
        self.moment = nn.Conv1d(FEATURES, _WIDTH, 1)
        self.near = nn.Conv1d(2 * _WIDTH, _WIDTH, 5, padding=2)
        self.far = nn.Conv1d(_WIDTH, 3, 9, padding=8, dilation=2)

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


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.timing = Timing()
        self.told = Verdict(2 * MEASURES + 2)
        self.belongs = Verdict(2 * MEASURES + 3)


def step_evidence(likeness: Likeness) -> Float[Tensor, "step evidence"]:
    """For `told`. A step is judged beside the others, as some cooks say little of any."""
    best = likeness.best
    return torch.cat([best, best.mean(0).expand_as(best), likeness.log_words], 1)


def recipe_evidence(likeness: Likeness) -> Float[Tensor, " evidence"]:
    """For `belongs`."""
    best, steps = likeness.best, torch.tensor([len(likeness.best)])
    return torch.cat([best.mean(0), best.amax(0), likeness.log_words.mean(0), steps.log()])


@cache
def load_network() -> Network:
    with torch.device("meta"):  # Leaves the caller's random numbers alone.
        network = Network()
    network.load_state_dict(read_tensors(WEIGHTS), assign=True)
    return network.requires_grad_(False)
