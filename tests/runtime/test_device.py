"""The GPUs here are mocks: torch says that it has one, and then fails to use it."""

import pytest
import torch

from cookref import CookrefError
from cookref.runtime.device import device, fast_dtype, frozen_dtype, precision

BACKENDS = {"cuda": torch.cuda, "mps": torch.backends.mps}


@pytest.fixture
def with_gpu(monkeypatch):
    def pretend(name, failure=None):
        def ones(*shape, device):
            if failure:
                raise failure
            return torch.full(shape, 1.0)

        for own, backend in BACKENDS.items():
            monkeypatch.setattr(backend, "is_available", lambda own=own: own == name)
        monkeypatch.setattr(torch, "ones", ones)
        device.cache_clear()

    for variable in ("COOKREF_DEVICE", "COOKREF_PRECISION"):
        monkeypatch.delenv(variable, raising=False)
    yield pretend
    device.cache_clear()


@pytest.mark.parametrize("name", BACKENDS)
def test_a_gpu_that_torch_cannot_use_is_reported_once(with_gpu, capsys, name):
    with_gpu(name, RuntimeError("no kernel image is available\nCompile with TORCH_USE_CUDA_DSA"))
    assert device().type == device().type == "cpu"
    (message,) = capsys.readouterr().err.splitlines()
    assert f"{name}: no kernel image is available" in message and "uses the CPU" in message


def test_apples_gpu_is_used_in_float32(with_gpu, monkeypatch):
    with_gpu("mps")
    assert (device().type, precision()) == ("mps", "float32")
    assert fast_dtype() == frozen_dtype() == torch.float32
    monkeypatch.setenv("COOKREF_PRECISION", "int8")
    with pytest.raises(CookrefError, match="On this machine, use float32 or bfloat16"):
        precision()


def test_the_cpu_can_be_chosen(with_gpu, monkeypatch):
    with_gpu("cuda")
    monkeypatch.setenv("COOKREF_DEVICE", "gpu")
    with pytest.raises(CookrefError, match="Use cpu"):
        device()
    monkeypatch.setenv("COOKREF_DEVICE", "cpu")
    assert device().type == "cpu"
