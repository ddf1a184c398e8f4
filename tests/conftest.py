import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import cookref
from tests.support import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def resolver():
    return cookref.load()


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("COOKREF_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data is not here; COOKREF_DATA names its folder")
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COOKREF_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
