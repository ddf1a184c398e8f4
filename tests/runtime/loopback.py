"""Keeping the tests' Ray clusters to this machine."""

import pytest
from huggingface_hub import constants


@pytest.fixture(autouse=True)
def loopback_only(tmp_path_factory, monkeypatch):
    """With no cluster config at home, a head asks the clouds' metadata services where it runs."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # On any system, this makes 127.0.0.1 the node's address.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
