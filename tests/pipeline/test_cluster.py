"""A real Ray cluster, on loopback, gives what this process gives."""

import json
import shutil

import pytest

from tests.support import SAMPLE, run

pytest.importorskip("ray")


def test_ray_gives_the_same_shards(project, first_run):
    shutil.rmtree(project.root / ".cache")
    project.set(run={"executor": "ray", "workers": 2})
    assert list(json.loads(project.dvc("status", "--json"))) == ["videos"]
    for stage in ("frames", "frame_features", "regions"):
        assert "6 to compute" in project.stage(stage)
        assert project.files(f"features/{stage}") == first_run.files(f"features/{stage}")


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
