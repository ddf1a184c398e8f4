"""Saving a run after each epoch, so that an interrupted one goes on where it stopped."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from cookref.errors import CookrefError
from cookref.store.tensors import read_tensors, write_tensors
from cookref.train.trainer import Trainer

Curve = list[dict[str, float]]  # A row per finished epoch.


def save_checkpoint(trainer: Trainer, curve: Curve, path: Path) -> None:
    groups: dict[str, Mapping[str, Tensor]] = {
        "weights": trainer.weights,
        "average": trainer.average,
    }
    groups |= {
        str(index): state for index, state in trainer.optimizer.state_dict()["state"].items()
    }
    tensors = {
        f"{group}/{name}": own for group, named in groups.items() for name, own in named.items()
    }
    write_tensors(
        tensors | {"run/curve": torch.tensor(list(json.dumps(curve).encode()), dtype=torch.uint8)},
        path,
    )


def resume(trainer: Trainer, path: Path) -> Curve:
    """Restore the trainer, and return the curve so far: an empty one if there is no checkpoint."""
    try:
        tensors = read_tensors(path)
    except CookrefError:
        return []
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor
    trainer.model.load_state_dict(groups["weights"], strict=False)
    for name, tensor in groups["average"].items():
        trainer.average[name].copy_(tensor)
    state = {int(group): named for group, named in groups.items() if group.isdecimal()}
    trainer.optimizer.load_state_dict(trainer.optimizer.state_dict() | {"state": state})
    return list(json.loads(bytes(groups["run"]["curve"].int().tolist())))
