"""Reading the weights of models in formats 2 to 4, which kept each member's apart."""

import re
from collections import defaultdict

import torch
from torch import Tensor

from cookref.link.pairs import DISTANCE_BINS

_RENAMED = (
    (r"^members\.", "heads."),
    (r"(?<!scorers)(?<!updates)(?<!layers)\.0\.(weight|bias)$", r".first.\1"),
    (r"\.3\.(weight|bias)$", r".last.\1"),
    (r"\.(width|distance|place)\.weight$", r".\1"),
    (r"neighbours\.roles", "from_neighbours"),
    (r"words\.layers", "words.neighbours.layers"),
)
_OF_MEMBER = re.compile(r"(members|listener\.judges)\.(\d+)(\..+)")


def with_members_stacked(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    weights = {}
    each: dict[str, dict[int, Tensor]] = defaultdict(dict)
    for name, tensor in stored.items():
        match = _OF_MEMBER.fullmatch(name)
        if match and ".story." in name:  # Each member still has a GRU of its own.
            weights[_renamed(match[1] + match[3].replace("story", f"story.{match[2]}"))] = tensor
        elif match:
            each[_renamed(match[1] + match[3])][int(match[2])] = tensor
        elif name.startswith("listener."):
            each[_renamed(name)][0] = tensor
        elif name != "language_profiles":  # Format 2 told languages apart by these.
            weights[name] = tensor
    for name, members in each.items():
        weights[name] = _laid_out(name, torch.stack([members[n] for n in sorted(members)]))
    return weights


def _renamed(name: str) -> str:
    for old, new in _RENAMED:
        name = re.sub(old, new, name)
    return name


def _laid_out(name: str, stacked: Tensor) -> Tensor:
    if re.search(r"\.scorers\.\d+\.distance$", name):
        return stacked.unflatten(1, (DISTANCE_BINS + 1, -1))
    if name.endswith(".bias"):
        return stacked[:, None]
    return stacked.mT if name.endswith(".weight") else stacked
