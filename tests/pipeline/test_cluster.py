"""A real Ray cluster, on loopback, gives what this process gives."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from tests.runtime.loopback import loopback_only  # noqa: F401
from tests.support import SAMPLE, run

pytest.importorskip("ray")


def test_ray_gives_the_same_shards(project, first_run):
    shutil.rmtree(project.root / ".cache")
    project.set(run={"executor": "ray", "workers": 2})
    assert list(json.loads(project.dvc("status", "--json"))) == ["videos"]
    for stage in ("frames", "frame_features", "regions"):
        shards = set(first_run.files(f"features/{stage}"))
        assert shards and f": {len(shards)} to compute" in project.stage(stage)
        assert set(project.files(f"features/{stage}")) == shards
    assert project.files("features/frames") == first_run.files("features/frames")
    # A worker has one thread, and the order in which sums are taken depends on the threads.
    for stage in ("frame_features", "regions"):
        ours, theirs = (
            pd.read_parquet(own.root / "features" / stage) for own in (project, first_run)
        )
        assert ours.dtypes.equals(theirs.dtypes) and ours.time_seconds.equals(theirs.time_seconds)
        for column in ours:
            assert_within_a_float16_step(np.stack(ours[column]), np.stack(theirs[column]))


def assert_within_a_float16_step(ours, theirs):
    """Or within 0.0001: near zero, the steps are finer than the rounding of a float32 sum."""
    step = np.spacing(np.maximum(abs(ours), abs(theirs)).astype(np.float16)).clip(1e-4)
    assert (abs(ours.astype(float) - theirs) <= step).all()


def test_ray_resolves_the_same_with_relative_paths():
    recipes = "corpus/en_train/fried-egg.en.vtt", "onion.txt"
    command = "cookref", "resolve", *recipes, "--format=json", "--video=videos"
    local = run(*command, cwd=SAMPLE)
    assert '"box"' in local
    assert run(*command, "--executor=ray", cwd=SAMPLE) == local


def test_ray_redoes_the_job_of_a_killed_worker(tmp_path):
    code = """
import os, pathlib, functools
from cookref.runtime.executor import RunParams, run_all
def job(number, mark=pathlib.Path("killed").absolute()):
    if number == 3 and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), 9)
    return number * number
jobs = [functools.partial(job, number) for number in range(6)]
print(list(run_all(jobs, RunParams(executor="ray", workers=2), False)))
"""
    assert run("python", "-c", code, cwd=tmp_path) == "[0, 1, 4, 9, 16, 25]\n"
    assert (tmp_path / "killed").exists()
