import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from cookref.cli.project import create_project
from tests.support import run

KEPT = ("carrot-soup", "fried-egg", "fruit-salad", "garlic-bread", "tomato-sauce", "poached-pear")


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
    return re.findall(r"Running stage '(\w+)'", output)


@pytest.fixture
def fresh(tmp_path):
    """A project that has run nothing yet."""
    create_project(tmp_path / "project")
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """A project from `cookref init`, cut down to run quickly, after its first `dvc repro`."""
    project = Project(tmp_path_factory.mktemp("projects") / "Mein Projekt")
    run("cookref", "init", project.root)
    for path in [*project.root.glob("sample/corpus/*/*"), *project.root.glob("sample/videos/*")]:
        if not path.name.startswith(KEPT):
            path.unlink()
    project.set(
        regions={"pixels": 224},
        frames={"min_per_step": 1, "max_per_step": 1},
        train={"epochs": 8, "min_updates": 1},
    )
    project.dvc("repro")
    run("git", "add", "--all", cwd=project.root)
    run("git", "commit", "--message=Baseline", cwd=project.root)
    return project


@pytest.fixture
def project(first_run, tmp_path):
    """A copy that a test may change."""
    return Project(shutil.copytree(first_run.root, tmp_path / "project"))
