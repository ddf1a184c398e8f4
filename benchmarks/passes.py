"""Measuring on this processor as it is, and as one that has only AVX2."""

import json
import os
from importlib import import_module

import torch

from benchmarks.harness import Row
from cookref.runtime.device import device, fast_dtype, precision
from cookref.runtime.memory import tune_memory

# What torch and its two libraries of matrix products may use, for cookref and baselines alike.
ONLY_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def passes() -> list[dict[str, str]]:
    """The environment of each pass."""
    has = torch.cpu.get_capabilities()
    has_more = device().type == "cpu" and (has.get("avx512_f") or has.get("avx_vnni"))
    return [{}, ONLY_AVX2] if has_more else [{}]


def measure(benchmark: str) -> list[Row]:
    """The rows of a function in this package, each with the conditions that it was measured in."""
    tune_memory()  # As the stages and the command line do. The baselines gain too.
    module, function = benchmark.split(".")
    conditions = {
        "processor": _processor_class(),
        "threads": torch.get_num_threads(),
        "precision": precision(),
        "stock_precision": str(fast_dtype()).removeprefix("torch."),
    }
    rows = []
    for row in getattr(import_module(f"benchmarks.{module}"), function)():
        rows.append(row | conditions)
        print(json.dumps(rows[-1]), flush=True)
    return rows


def _processor_class() -> str:
    if device().type != "cpu":
        return torch.cuda.get_device_name() if device().type == "cuda" else "Apple GPU"
    has = torch.cpu.get_capabilities()
    if ONLY_AVX2.items() <= os.environ.items():
        return f"{has['cpu_name']} limited to AVX2"
    extras = {
        "VNNI": has.get("avx512_vnni") or has.get("avx_vnni"),
        "bfloat16": has.get("avx512_bf16"),
        "AMX": has.get("amx_bf16"),
    }
    used = [torch.backends.cpu.get_cpu_capability(), *filter(extras.get, extras)]
    return f"{has['cpu_name']} with {', '.join(used)}"
