"""Where tensors live and how precise they are, chosen from the hardware."""

import os
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import torch

from cookref.errors import CookrefError

T = TypeVar("T")


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_dtype() -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it would be slower than float32."""
    choices = {"float32": torch.float32, "bfloat16": torch.bfloat16}
    if forced := os.environ.get("COOKREF_PRECISION"):
        if forced not in choices:
            raise CookrefError(f"COOKREF_PRECISION is {forced!r}. Use {' or '.join(choices)}.")
        return choices[forced]
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def make_repeatable() -> None:
    """Otherwise a GPU adds up in any order. It holds for the whole process, so programs call it."""
    if device().type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


def loaded_once(build: Callable[..., T]) -> Callable[..., T]:
    """Keep each model that is built, for the precision that it was built in."""
    kept = cache(lambda dtype, *arguments: build(*arguments))
    return lambda *arguments: kept(fast_dtype(), *arguments)
