"""How the stages' time and memory grow with the number of videos."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.harness import ROOT, Row, race
from benchmarks.interfaces import budget, call

_SMALL, _MANY = 20, 2000


def _project(folder: Path, videos: int, distinct: bool = True) -> Path:
    """Copies of the sample's English recipes. Videos that are not distinct share their shards."""
    project = folder / str(videos)
    call("cookref", "init", project)
    recipes = sorted((ROOT / "sample" / "corpus" / "en_train").iterdir())
    for name in ("corpus", "videos"):
        (project / "data" / f"own_{name}").mkdir(parents=True)
    for number in range(videos):
        recipe = recipes[number % len(recipes) * distinct]
        shutil.copyfile(recipe, project / "data" / "own_corpus" / f"v{number}.en.vtt")
        content = (ROOT / "sample" / "videos" / recipe.name.replace(".en.vtt", ".mp4")).read_bytes()
        (project / "data" / "own_videos" / f"v{number}.mp4").write_bytes(
            content + (number * distinct).to_bytes(4)
        )
    params = yaml.safe_load((project / "params.yaml").read_text())
    params["data"] |= {"corpus": "data/own_corpus", "videos": "data/own_videos", "boxes": None}
    params["regions"]["pixels"] = 224
    params["train"] |= {"epochs": 1, "min_updates": 1}
    (project / "params.yaml").write_text(yaml.safe_dump(params))
    return project


def stages() -> Iterator[Row]:
    names = list(yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"])
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_project(Path(folder), size) for size in (_SMALL, 10 * _SMALL))
        for name in names:
            command = "python", "-m", f"stages.{name}"
            seconds, peaks = race(
                {p.name: lambda _, p=p, c=command: call(*c, cwd=p) for p in (small, large)},
                rounds=1,
            )
            yield budget(
                f"stage {name}, {10 * _SMALL} videos against {_SMALL}",
                10 * seconds[small.name],
                seconds[large.name],
                peak_gigabytes={size: own[0] for size, own in peaks.items()},
            )


def nothing_to_do() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        project = _project(Path(folder), _MANY, distinct=False)
        call("dvc", "repro", cwd=project)
        seconds, _ = race({"repro": lambda _: call("dvc", "repro", cwd=project)})
    yield budget(f"a no-op dvc repro with {_MANY:,} videos", 2, seconds["repro"])
