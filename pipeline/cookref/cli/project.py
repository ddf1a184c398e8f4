"""`cookref init`: a copy of the repository's own DVC project.

The library is copied too. DVC tracks it as a dependency, and researchers edit it.
"""

import shutil
import subprocess
from pathlib import Path

from cookref.errors import CookrefError

_PACKAGE = Path(__file__).parents[1]
# A wheel holds these under "project", with ".in" after the names that DVC or git would act on.
_PARTS = (
    "dvc.yaml",
    "params.yaml",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
    "stages",
    "sample",
    "presets",
)


def create_project(directory: Path) -> None:
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise CookrefError(f"{directory} is not empty. Choose a new or an empty folder.")
    if shutil.which("git") is None:
        raise CookrefError("DVC experiments need git, which is not installed. Install git.")
    ignore = shutil.ignore_patterns("__pycache__", "project")
    shutil.copytree(_PACKAGE, directory / "pipeline" / "cookref", ignore=ignore)
    for name in _PARTS:
        source = _source(name)
        (directory / name).parent.mkdir(exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, directory / name, ignore=ignore)
        else:
            shutil.copyfile(source, directory / name)
    _git(directory, "init", "--quiet")
    _git(directory, "add", "--all")
    author = "-c", "user.name=cookref init", "-c", "user.email="
    _git(directory, *author, "commit", "--quiet", "--message=Start a cookref project")


def _source(name: str) -> Path:
    if not (_PACKAGE / "project").is_dir():
        return _PACKAGE.parents[1] / name
    folder = _PACKAGE / "project" / name
    return (
        folder
        if folder.is_dir()
        else _PACKAGE / "project" / f"{name.replace('/', '-').lstrip('.')}.in"
    )


def _git(directory: Path, *arguments: str) -> None:
    result = subprocess.run(
        ["git", *arguments], cwd=directory, capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise CookrefError(
            f"{directory}: git failed: {result.stderr.strip()}\nCommit the files there yourself."
        )
