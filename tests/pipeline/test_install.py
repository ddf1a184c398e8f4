"""What a plain install can do, and what it says when the pipeline's libraries are wanted."""

import os
import site
import sys
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT, SAMPLE, run


def needed_by(requirements):
    """The installed distributions that these requirements bring, and all that those bring."""
    found, waiting = {}, [(line, "") for line in requirements]
    while waiting:
        line, asked_with = waiting.pop()
        own = Requirement(line)
        if not own.marker or own.marker.evaluate({"extra": asked_with}):
            for extra in {"", *own.extras}:
                if (own.name, extra) not in found:
                    found[own.name, extra] = installed = distribution(own.name)
                    waiting += [(line, extra) for line in installed.requires or ()]
    return found.values()


@pytest.fixture(scope="module")
def plain(installed, tmp_path_factory):
    """The command, in an environment that has links to the wheel's plain dependencies alone."""
    folder = tmp_path_factory.mktemp("plain")
    venv.create(folder, symlinks=True)
    packages = Path(site.getsitepackages([str(folder)])[0])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    links = {
        file.parts[0]: own.locate_file(file.parts[0])
        for own in needed_by(project["dependencies"])
        for file in own.files
        if file.parts[0] not in (os.pardir, "__pycache__")
    }
    for name, target in (links | {"cookref": installed / "cookref"}).items():
        (packages / name).symlink_to(target)
    python = folder / "bin" / Path(sys.executable).name
    return lambda *arguments, **options: run(python, *arguments, PYTHONPATH="", **options)


COOKREF = "-c", "from cookref.cli.main import main; main()"


def test_a_plain_install_resolves_a_recipe_with_its_video(plain, tmp_path):
    recipe = tmp_path / "onion.vtt"
    recipe.write_text("WEBVTT\n\n00:00.000 --> 00:01.000\nPeel an onion.\n")
    video = SAMPLE / "videos" / "tomato-sauce.mp4"
    assert '"box"' in plain(*COOKREF, "resolve", recipe, "--video", video, "--format=json")


def test_a_plain_install_names_the_extra_that_a_project_needs(plain, tmp_path):
    remedy = 'pip install ".[pipeline]"'
    assert remedy in plain(*COOKREF, "init", tmp_path)
    assert remedy in plain(*COOKREF, "run", cwd=tmp_path, fails=True)
    for stage in ("code", "videos"):
        assert remedy in plain("-m", f"stages.{stage}", cwd=tmp_path, fails=True)
