"""Loading transformers models from pinned files, with no random weights left in them."""

from collections.abc import Iterator
from typing import Any

import torch
from safetensors import safe_open
from torch import nn

from cookref.errors import CookrefError
from cookref.runtime.device import device, fast_dtype
from cookref.runtime.hub import model_folder
from cookref.runtime.quiet import quiet_transformers


def load_pretrained(
    class_name: str,
    model: str,
    renamed: dict[str, str] | None = None,
    dtype: torch.dtype | None = None,
) -> Any:
    """`renamed` maps parts of the weights' names in the file to those that transformers has now."""
    folder = model_folder(model, "config.json", "model.safetensors")
    import transformers

    with quiet_transformers():
        loaded, report = getattr(transformers, class_name).from_pretrained(
            folder,
            dtype=dtype or fast_dtype(),
            use_safetensors=True,
            output_loading_info=True,
            key_mapping=renamed,
        )
    if report["missing_keys"]:
        raise CookrefError(f"{model} lacks weights of a {class_name}. Choose a model of that kind.")
    return loaded.to(device()).eval().requires_grad_(False)


def layers_in_turn(layers: nn.ModuleList, model: str, name: str) -> Iterator[nn.Module]:
    """Take each of the layers that the model's file calls `name`, with its weights copied anew.

    All that has been read of a mapped file stays in memory while any of it is in use. This way,
    the float weights of a layer that is turned into 8 bits are gone before the next are read.
    """
    path = model_folder(model, "model.safetensors") / "model.safetensors"
    for number in range(len(layers)):
        layer = layers.pop(0)
        with safe_open(path, "pt") as file:
            for part, weight in layer.named_parameters():
                weight.data = file.get_tensor(f"{name}.{number}.{part}").to(weight, copy=True)
        yield layer
