import copy
import sys

import pytest
import torch
from torch import nn

from benchmarks.passes import ONLY_AVX2
from cookref.runtime.device import precision
from cookref.runtime.eight_bits import use_eight_bits
from tests.support import ROOT, run

pytestmark = pytest.mark.skipif(precision() != "int8", reason="8 bits are not used here")


def inputs(*rows):
    """As in a transformer, two channels dwarf the rest."""
    return torch.randn(*rows, 255) * torch.tensor([60.0] * 2 + [1.0] * 253)


def error(found, exact):
    return float((found - exact).norm() / exact.norm())


@pytest.fixture
def models():
    torch.manual_seed(0)
    exact = nn.Sequential(nn.Linear(255, 512), nn.GELU(), nn.Linear(512, 64, bias=False))
    exact.requires_grad_(False)[0].weight[:, :2] /= 60
    fast = copy.deepcopy(exact)
    use_eight_bits(fast, lambda: fast(inputs(32)))
    return exact, fast


def test_large_channels_do_not_drown_the_others(models):
    exact, fast = models
    x = inputs(3, 50)
    assert 0 < error(fast(x), exact(x)) < 0.03


def test_a_row_does_not_depend_on_the_others(models):
    _, fast = models
    x = inputs(40) * torch.logspace(-3, 3, 40)[:, None]
    assert torch.equal(fast(x), torch.cat([fast(row) for row in x.split(1)]))


def test_rows_of_zeros_and_no_rows(models):
    exact, fast = models
    assert error(fast(torch.zeros(1, 255)), exact(torch.zeros(1, 255))) < 0.03
    assert fast(inputs(0)).shape == (0, 64)


@pytest.mark.parametrize(("forced", "keep"), [("float32", ()), ("int8", ("0", "2"))])
def test_layers_can_be_left_alone(models, monkeypatch, forced, keep):
    monkeypatch.setenv("COOKREF_PRECISION", forced)
    model, x = models[0], inputs(8)
    before = model(x)
    use_eight_bits(model, lambda: model(x), keep)
    assert torch.equal(model(x), before)


def worst_error():
    """Every input and weight is the largest that it can be."""
    model, x = nn.Sequential(nn.Linear(256, 64, bias=False)), torch.ones(32, 256)
    model.requires_grad_(False)[0].weight.copy_(torch.tensor([1.0, -1.0] * 32)[:, None])
    exact = model(x)
    use_eight_bits(model, lambda: model(x))
    return error(model(x), exact)


def test_sums_do_not_saturate_without_vnni():
    code = f"from {__name__} import worst_error; print(worst_error())"
    assert float(run(sys.executable, "-c", code, cwd=ROOT, **ONLY_AVX2)) < 0.01
