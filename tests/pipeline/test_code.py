"""An edit reruns the work that it can change, and no other."""

import json
import re
import shutil

import pandas as pd
import yaml

from tests.pipeline.conftest import SPY, ran
from tests.support import ROOT, run


def library(project, pattern):
    paths = list((project.root / "pipeline" / "cookref").glob(pattern))
    assert paths
    return paths


def append(paths, text):
    for path in paths:
        path.write_text(path.read_text("utf-8") + text, "utf-8")


def substitute(paths, pattern, replacement):
    edits = [re.subn(pattern, replacement, path.read_text("utf-8")) for path in paths]
    assert any(count for _, count in edits)
    for path, (text, _) in zip(paths, edits, strict=True):
        path.write_text(text, "utf-8")


def test_comments_docstrings_and_the_progress_bar_rerun_no_work(project):
    modules = [*library(project, "**/*.py"), *project.root.glob("stages/*.py")]
    substitute(modules, r'(?m)^( *)"""(?=\w)', r'\1"""In other words: ')
    substitute(modules, r"\A", "# A comment, which moves every line.\n\n")
    substitute(library(project, "runtime/progress.py"), "miniters=1", "miniters=1, colour='red'")
    assert "code" in json.loads(project.dvc("status", "--json"))
    assert ran(project.dvc("repro")) == ["code", "videos"]
    for stage in ("frames", "frame_features", "regions"):
        assert f"{stage}: 0 to compute" in project.stage(stage)


def test_code_that_changes_the_frames_recomputes_them_and_their_vectors(project, first_run):
    substitute(library(project, "video/*.py"), r"(JPEG_QUALITY\W+)\d+", r"\g<1>5")
    output = project.dvc("repro", "frame_features", "text_features")
    assert set(ran(output)) == {"code", "videos", "frames", "frame_features"}
    assert "\nframes: 6 to compute" in output and "frame_features: 6 to compute" in output
    ours, theirs = (
        pd.read_parquet(own.root / "features" / "frame_features").vector[0]
        for own in (project, first_run)
    )
    assert ours.astype(float) @ theirs < 0.99


def test_code_that_a_stage_runs_around_its_shards_decodes_no_video(project):
    append(library(project, "corpus/*.py"), "\nEDITED = True\n")
    output = project.dvc("repro", "frames")
    assert ran(output)[-2:] == ["corpus", "frames"] and "0 to compute, 6 from" in output


def test_an_edit_reaches_only_the_stages_that_use_the_file(project):
    def stale_after(pattern, text):
        before = project.files("data/code")
        append(library(project, pattern), text)
        project.stage("code")
        return {name[:-4] for name, _ in project.files("data/code").items() - before.items()}

    assert stale_after("cli/*.py", "\nEDITED = True\n") == set()
    assert stale_after("train/*.py", "\nEDITED = True\n") == {"train"}
    assert stale_after("export/templates/report.css", "a {}") == {"evaluate"}


def test_a_syntax_error_is_named(project):
    append(library(project, "store/tables.py"), "\ndef (\n")
    assert "tables.py" in project.stage("code", fails=True)


def test_deleting_pycache_leaves_no_stage_stale(project):
    run("python", "-m", "compileall", "-q", "pipeline", "stages", cwd=project.root)
    assert list(json.loads(project.dvc("status", "--json"))) == ["videos"]
    caches = list(project.root.rglob("__pycache__"))
    assert caches
    for cache in caches:
        shutil.rmtree(cache)
    assert ran(project.dvc("repro")) == ["videos"]


def seen(project, stage):
    return json.loads((project.root / ".cache" / "spy" / stage).read_text())


def uncovered(project):
    """The project's modules and their data that each stage used, and that no dep of it hashes."""
    stages = yaml.safe_load((project.root / "dvc.yaml").read_text())["stages"]
    del stages["code"], stages["videos"]  # They run after any edit.
    program = """
import json, os, sys, stages, cookref
idle = [m.__file__ for name, m in sys.modules.items() if name.startswith("cookref.")]
from cookref.runtime import progress
from cookref.store.code import code_files
files = {own: [*idle, progress.__file__, *code_files(f"stages.{own}").values()] for own in sys.argv[1:]}
print(json.dumps({own: list(map(os.path.relpath, paths)) for own, paths in files.items()}))
"""
    hashed = json.loads(run("python", "-c", program, *stages, cwd=project.root))
    return {
        (name, file)
        for name, stage in stages.items()
        for file in seen(project, name)["files"]
        if re.match("stages/|pipeline/cookref/(?!shipped/)", file)
        and not re.search("__pycache__", file)
        and not (file in hashed[name] and f"data/code/{name}.txt" in stage["deps"])
    }


def test_the_deps_cover_all_the_code_that_each_stage_uses(project):
    assert uncovered(project) == set()
    hidden = 'import importlib; importlib.import_module("cookref.cli.project")'
    substitute([project.root / "stages" / "corpus.py"], "(?m)^(?=def main)", hidden + "\n")
    project.stage("corpus", PYTHONPATH=str(SPY))
    assert ("corpus", "pipeline/cookref/cli/project.py") in uncovered(project)


def test_the_stages_without_a_model_do_not_wait_for_torch(first_run):
    light = "code", "videos", "corpus", "frames", "segment_features", "evaluate"
    assert [stage for stage in light if seen(first_run, stage)["has_torch"]] == []


def test_dvc_yaml_is_short_and_every_dep_is_a_whole_out():
    """Otherwise experiments fail in a fresh clone, whose committed lock names uncached folders."""
    text = (ROOT / "dvc.yaml").read_text()
    assert len(text.splitlines()) <= 250
    stages = yaml.safe_load(text)["stages"].values()
    deps = {dep for stage in stages for dep in stage.get("deps", ())}
    outs = {out for stage in stages for out in stage["outs"]}
    assert deps - outs == {"pipeline/cookref", "stages"}
