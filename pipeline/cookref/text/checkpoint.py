"""The pretrained weights of a BERT-style encoder, read only where they are used."""

import json
from collections.abc import Callable

import torch
from safetensors import safe_open
from torch import Tensor

from cookref.errors import CookrefError
from cookref.runtime.hub import model_file, model_folder, pinned

_FAMILIES = ("bert", "roberta", "xlm-roberta")


class Checkpoint:
    """Tensors by their name below the base model, mapped from the file rather than copied."""

    def __init__(self, model: str) -> None:
        self.name = pinned(model)
        self.config = json.loads((model_folder(model, "config.json") / "config.json").read_bytes())
        self.family = self.config.get("model_type", "bert")
        if self.family not in _FAMILIES or self.config["hidden_act"] != "gelu":
            raise CookrefError(
                f"{model} is a {self.family} model. Choose one of: {', '.join(_FAMILIES)}."
            )
        self.width: int = self.config["hidden_size"]
        self._get: Callable[[str], Tensor]
        if path := model_file(model, "model.safetensors"):
            file = safe_open(path, "pt")
            names, self._get = file.keys(), file.get_tensor
        else:
            # SpanBERT is published in torch's own format; weights_only admits tensors alone.
            path = model_folder(model, "pytorch_model.bin") / "pytorch_model.bin"
            tensors = torch.load(path, "cpu", weights_only=True)
            names, self._get = list(tensors), tensors.__getitem__
        self._names = {_short(name): name for name in names}

    def __getitem__(self, name: str) -> Tensor:
        return self._get(self._names[name])

    def check_depth(self, layers: int) -> None:
        if layers > (depth := self.config["num_hidden_layers"]):
            raise CookrefError(
                f"{self.name} has {depth} layers, not {layers}. "
                "Lower text_features.frozen_layers or model.tuned_layers."
            )


def _short(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace(".beta", ".bias")
