"""Named tensors in safetensors files, which hold no code and name no device."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from cookref.errors import CookrefError
from cookref.store.files import atomic


def write_tensors(tensors: Mapping[str, Tensor], path: Path) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(
            save({name: own.detach().cpu().contiguous() for name, own in tensors.items()})
        )


def read_tensors(path: Path) -> dict[str, Tensor]:
    """As float32, on the CPU."""
    try:
        return {name: tensor.float() for name, tensor in load_file(path).items()}
    except (OSError, SafetensorError) as error:
        raise CookrefError(
            f"{path}: cannot read these weights ({error}). Get the file again."
        ) from None
