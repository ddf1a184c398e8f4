"""Where tensors live and how precise they are, chosen from the hardware."""

import os
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import torch

from cookref.errors import CookrefError
from cookref.runtime.progress import notify

T = TypeVar("T")


@cache
def device() -> torch.device:
    """A GPU, NVIDIA's or Apple's, if torch can use it and COOKREF_DEVICE is not cpu."""
    if forced := os.environ.get("COOKREF_DEVICE"):
        if forced != "cpu":
            raise CookrefError(f"COOKREF_DEVICE is {forced!r}. Use cpu, or unset it for a GPU.")
        return torch.device("cpu")
    for name, backend in (("cuda", torch.cuda), ("mps", torch.backends.mps)):
        if backend.is_available() and _works(name):
            return torch.device(name)
    return torch.device("cpu")


def precision() -> str:
    """The arithmetic of frozen encoders: the fastest here, unless COOKREF_PRECISION names one."""
    has_int8 = device().type == "cpu" and _instructions() in ("AVX2", "AVX512")
    has_int8 = has_int8 and torch.backends.mkldnn.is_available()
    if forced := os.environ.get("COOKREF_PRECISION"):
        choices = ["float32", "bfloat16", *["int8"] * has_int8]
        if forced not in choices:
            raise CookrefError(
                f"COOKREF_PRECISION is {forced!r}. On this machine, use {' or '.join(choices)}."
            )
        return forced
    # Intel's tiles multiply bfloat16 so fast that rounding to 8 bits would cost what it saves.
    if has_int8 and not _has_avx512("amx_bf16"):
        return "int8"
    return "bfloat16" if _has_bfloat16() else "float32"


def fast_dtype() -> torch.dtype:
    """The best of torch's own types here, for training. Emulated, bfloat16 would be the slower."""
    own = precision()
    is_short = _has_bfloat16() if own == "int8" else own == "bfloat16"
    return torch.bfloat16 if is_short else torch.float32


def frozen_dtype() -> torch.dtype:
    """The type of a frozen encoder's weights and inputs. 8-bit layers take and give float32."""
    return torch.bfloat16 if precision() == "bfloat16" else torch.float32


def make_repeatable() -> None:
    """Otherwise a GPU adds up in any order. It holds for the whole process, so programs call it."""
    if device().type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]


def loaded_once(build: Callable[..., T]) -> Callable[..., T]:
    """Keep each model that is built, for the precision that it was built in."""
    kept = cache(lambda precision, *arguments: build(*arguments))
    return lambda *arguments: kept(precision(), *arguments)


def _works(gpu: str) -> bool:
    """torch calls a GPU available even if it has no kernels for it, or its memory is full."""
    try:
        ones = torch.ones(2, 2, device=gpu)
        (ones @ ones).sum().item()
    except Exception as error:  # The kinds differ with the build of torch, and share no base.
        cause = str(error).strip().partition("\n")[0]
        notify(
            f"torch cannot use the GPU ({gpu}: {cause}), so cookref uses the CPU. "
            "Install a torch that suits the GPU, or set COOKREF_DEVICE=cpu."
        )
        return False
    return True


def _has_bfloat16() -> bool:
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device().type == "cpu" and _has_avx512("avx512_bf16")


def _has_avx512(extension: str) -> bool:
    return _instructions() == "AVX512" and torch.cpu.get_capabilities().get(extension, False)


def _instructions() -> str:
    """Those that torch uses, which ATEN_CPU_CAPABILITY can limit."""
    return torch.backends.cpu.get_cpu_capability()
