"""Choosing a preset, and what happens where a model cannot be had."""

import json
import shutil

import yaml

from tests.pipeline.conftest import ran
from tests.support import ROOT, run


def cookref_run(project, *arguments, **options):
    return run("cookref", "run", *arguments, cwd=project.root, with_errors=True, **options)


def test_a_setting_wins_over_the_presets_and_dvc_shows_the_values_that_ran(fresh):
    presets = "--preset", "mmar", "--preset=text_only"
    output = cookref_run(fresh, "-S", "train.epochs=7", *presets, "--name", "mine", "corpus")
    assert ran(output) == ["code", "videos", "corpus"]
    changes = json.loads(fresh.dvc("params", "diff", "HEAD", "mine", "--json"))["params.yaml"]
    assert changes["train.epochs"]["new"] == 7
    assert changes["model.span"]["new"] == "boundary"
    assert changes["data.videos"]["new"] is None


def test_a_bad_preset_changes_nothing(fresh):
    before = (fresh.root / "params.yaml").read_text()
    assert "find2find, mmar" in cookref_run(fresh, "--preset", "mar", fails=True)
    (fresh.root / "presets" / "own").write_text("train.epochs=3\n")
    assert "-S param=value" in cookref_run(fresh, "--preset", "own", fails=True)
    assert "cookref init" in run("cookref", "run", cwd=fresh.root / "sample", fails=True)
    assert (fresh.root / "params.yaml").read_text() == before


def test_only_a_model_that_the_run_needs_must_be_had_and_a_cached_one_needs_no_network(fresh):
    fresh.set(segment_features={"video_git": "nobody/no-git"})
    fresh.stage("videos")
    fresh.stage("videos", HF_HUB_OFFLINE="1")
    output = cookref_run(fresh, "-S", "model.fusion=video_git", fails=True, HF_HUB_OFFLINE="1")
    assert ran(output) == ["code", "videos"]
    assert "segment_features.video_git needs nobody/no-git, which cannot be had" in output


def test_the_tables_go_on_past_rows_whose_encoder_cannot_be_had(fresh, tmp_path):
    shutil.copytree(ROOT / "experiments", fresh.root / "experiments")
    output = run(
        *("python", "-m", "experiments.tables", "--rows", "video"),
        cwd=fresh.root,
        HF_HUB_OFFLINE="1",
        HF_HUB_CACHE=str(tmp_path / "empty"),
    )
    rows = [line.split(" | ") for line in output.splitlines() if "Not run" in line]
    assert len({tuple(row[:6]) for row in rows}) == len(rows) == 38
    git = yaml.safe_load((ROOT / "params.yaml").read_text())["segment_features"]["video_git"]
    assert all(git in row[6] for row in rows if row[4] == "video_git")
    assert "SpanBERT" in rows[-1][6] and "not measured (22.36)" in rows[-1][-1]
