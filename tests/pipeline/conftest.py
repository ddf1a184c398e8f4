import os
import re
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
import yaml
from filelock import FileLock

from cookref.cli.project import create_project
from tests.support import ROOT, run

KEPT = ("carrot-soup", "fried-egg", "fruit-salad", "garlic-bread", "tomato-sauce", "poached-pear")
SPY = Path(__file__).with_name("spy")


@dataclass
class Project:
    root: Path

    def dvc(self, *arguments, **options):
        return run(
            "dvc", *arguments, cwd=self.root, with_errors="--json" not in arguments, **options
        )

    def stage(self, name, **options):
        """Run one stage's command by itself, and return what it said."""
        return run("python", "-m", f"stages.{name}", cwd=self.root, with_errors=True, **options)

    def set(self, **sections):
        params = yaml.safe_load((self.root / "params.yaml").read_text())
        changed = {name: own | sections.get(name, {}) for name, own in params.items()}
        (self.root / "params.yaml").write_text(yaml.safe_dump(changed))

    def files(self, folder):
        return {path.name: path.read_bytes() for path in (self.root / folder).glob("[!_]*")}


def ran(output):
    """With `code` first: DVC may run it before or after `videos`, as neither needs the other."""
    return sorted(re.findall(r"Running stage '(\w+)'", output), key=lambda name: name != "code")


@pytest.fixture
def fresh(tmp_path):
    """A project that has run nothing yet."""
    create_project(tmp_path / "project")
    return Project(tmp_path / "project")


def made_once(name, make, tmp_path_factory):
    """A folder that all the test processes share, so no test may change it."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / name
    with FileLock(folder.with_suffix(".lock")):
        if not folder.with_suffix(".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            folder.with_suffix(".done").touch()
    return folder


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder in which the wheel is installed, without its dependencies."""

    def install(folder):
        options = "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"
        run("python", "-m", "pip", "install", *options, "--target", folder, ROOT)

    return made_once("installed", install, tmp_path_factory)


@pytest.fixture(scope="session")
def first_run(installed, tmp_path_factory):
    """A project from the wheel's `cookref init`, cut down, after its first `dvc repro`."""
    make = partial(run_first, installed)
    return Project(made_once("Mein Projekt", make, tmp_path_factory))


def run_first(installed, folder):
    project = Project(folder)
    run("cookref", "init", project.root, PYTHONPATH=str(installed))
    for path in [*project.root.glob("sample/corpus/*/*"), *project.root.glob("sample/videos/*")]:
        if not path.name.startswith(KEPT):
            path.unlink()
    project.set(
        frames={"min_per_step": 1, "max_per_step": 1},
        train={"epochs": 8, "min_updates": 1},
    )
    project.dvc("repro", PYTHONPATH=str(SPY))
    run("git", "add", "--all", cwd=project.root)
    run("git", "commit", "--message=Baseline", cwd=project.root)


@pytest.fixture
def project(first_run, tmp_path):
    """A copy that a test may change."""
    return Project(shutil.copytree(first_run.root, tmp_path / "project"))
