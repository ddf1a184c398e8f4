"""A model's folder: its config and its own weights. The encoder's stay on the hub."""

import json
from pathlib import Path

import torch
from pydantic import ValidationError
from torch import Tensor

from cookref.errors import CookrefError
from cookref.link.config import FORMAT_VERSION, ModelConfig
from cookref.localize.region_scorers import EARLIER_PROPOSALS
from cookref.resolve.migration import with_members_stacked
from cookref.resolve.model import JointModel
from cookref.runtime.device import device
from cookref.runtime.params import describe
from cookref.store.files import read_text, write_text
from cookref.store.tensors import read_tensors, write_tensors
from cookref.text.checkpoint import Checkpoint

_REMEDY = "Give a whole model folder, as the train stage writes it."


def save_model(model: JointModel, folder: Path) -> None:
    write_tensors(
        {name: own.half() for name, own in model.state_dict().items()}, folder / "model.safetensors"
    )
    write_text(folder / "config.json", model.config.model_dump_json(indent=1) + "\n")


def read_config(folder: Path) -> ModelConfig:
    path = folder / "config.json"
    if not path.is_file():
        raise CookrefError(f"{path}: no such file. {_REMEDY}")
    try:
        content = json.loads(read_text(path))
        if (version := content["format_version"]) > FORMAT_VERSION:
            raise CookrefError(
                f"{path}: format version {version} is newer than the {FORMAT_VERSION} that this "
                "cookref reads. Upgrade cookref."
            )
        if version < 2:
            raise CookrefError(f"{path}: no release wrote format version {version}. Train anew.")
        if version < 3:  # Those models took each sentence for an action.
            content["model"] |= {"actions": "sentences", "input_threshold": 0.5}
        return ModelConfig.model_validate(content)
    except ValidationError as error:
        raise CookrefError(f"{path}: {describe(error)}. {_REMEDY}") from None
    except (ValueError, KeyError, TypeError):
        raise CookrefError(f"{path}: this is not a cookref model's config. {_REMEDY}") from None


def read_weights(folder: Path) -> dict[str, Tensor]:
    weights = read_tensors(folder / "model.safetensors")
    return with_members_stacked(weights) if read_config(folder).format_version < 5 else weights


def load_model(folder: Path, checkpoint: Checkpoint | None = None) -> JointModel:
    """Ready to predict, on the best device."""
    config, weights = read_config(folder), read_weights(folder)
    # Building a model draws random numbers, which must not disturb the caller's.
    with torch.random.fork_rng(devices=[]):
        model = JointModel(config, checkpoint or Checkpoint(config.text_features.encoder))
    if not config.model.trains_localizers:  # Its heads may come from a run that did.
        weights = {name: t for name, t in weights.items() if not name.startswith("localizers.")}
    try:
        model.load_state_dict(weights)
    except RuntimeError:
        raise CookrefError(f"{folder}: the weights do not fit the config. {_REMEDY}") from None
    for localizer in model.localizers.values():
        if config.format_version < 4 and localizer.proposals:
            localizer.proposals = EARLIER_PROPOSALS
    model.to(device()).eval().requires_grad_(False).layers.merge()
    return model
