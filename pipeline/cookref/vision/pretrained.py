"""Loading transformers models from pinned files, with no random weights left in them."""

from typing import Any

import torch
from torch import nn

from cookref.errors import CookrefError
from cookref.runtime.device import device, fast_dtype
from cookref.runtime.hub import model_folder


def load_pretrained(
    class_name: str,
    model: str,
    renamed: dict[str, str] | None = None,
    dtype: torch.dtype | None = None,
) -> Any:
    """`renamed` maps parts of the weights' names in the file to those that transformers has now."""
    folder = model_folder(model, "config.json", "model.safetensors")
    import transformers
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        loaded, report = getattr(transformers, class_name).from_pretrained(
            folder,
            dtype=dtype or fast_dtype(),
            use_safetensors=True,
            output_loading_info=True,
            key_mapping=renamed,
        )
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
    if report["missing_keys"]:
        raise CookrefError(f"{model} lacks weights of a {class_name}. Choose a model of that kind.")
    return loaded.to(device()).eval().requires_grad_(False)


def release_file(module: nn.Module) -> None:
    """Copy the weights that are left. While one is mapped, all that was read stays in memory."""
    for weight in module.parameters():
        weight.data = weight.data.clone()
