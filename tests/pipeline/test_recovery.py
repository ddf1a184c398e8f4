"""Changed inputs, damage and interruptions cost only the work that they must."""

import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
import yaml

from tests.support import SAMPLE, environment, run


def sample_frames(project):
    project.stage("videos")
    project.stage("corpus")
    return project.stage("frames")


def test_only_a_new_video_is_decoded_and_a_removed_one_leaves_nothing(project):
    shutil.copy(SAMPLE / "videos" / "baked-apple.mp4", project.root / "sample" / "videos")
    shutil.copy(
        SAMPLE / "corpus" / "en_train" / "baked-apple.en.vtt",
        project.root / "sample" / "corpus" / "en_train",
    )
    (project.root / "sample" / "videos" / "fried-egg.mp4").unlink()
    edited = project.root / "sample" / "corpus" / "en_train" / "carrot-soup.en.vtt"
    edited.write_text(edited.read_text().replace("ANNOT: stir", "ANNOT: stir well"))
    output = project.dvc("repro", "frame_features")
    assert (
        "\nframes: 1 to compute, 5 from" in output
        and "frame_features: 1 to compute, 5 from" in output
    )
    assert "1 of 7 videos are missing" in output
    assert "fried-egg.parquet" not in project.files("features/frames") | project.files(
        "features/frame_features"
    )
    assert (project.root / "features" / "frames" / "baked-apple.parquet").stat().st_nlink >= 3
    assert "Deleted 2 unused shards" in run("cookref", "prune", cwd=project.root)
    assert "0 to compute" in project.stage("frames")


def test_a_broken_video_is_reported_and_the_rest_go_on(project):
    (project.root / "sample" / "videos" / "fried-egg.mp4").write_bytes(b"not a video")
    assert "Skipped fried-egg" in sample_frames(project)
    assert len(project.files("features/frames")) == 5


def test_a_damaged_shard_is_rebuilt(project):
    before = project.files("features/frames")
    for shard in project.root.glob(".cache/shards/*/*"):
        if shard.read_bytes() == before["fried-egg.parquet"]:
            shard.chmod(0o644)
            shard.write_bytes(before["fried-egg.parquet"][:-1] + b"x")
    assert "frames: 1 to compute" in sample_frames(project)
    assert project.files("features/frames") == before


def test_two_runs_at_once_share_the_cache(project, first_run, tmp_path):
    other = shutil.copytree(project.root, tmp_path / "other")
    shared = environment(COOKREF_CACHE=str(tmp_path / "shared"))
    runs = [
        subprocess.Popen(["python", "-m", "stages.frames"], cwd=root, env=shared)
        for root in (project.root, other)
    ]
    assert [own.wait() for own in runs] == [0, 0]
    assert project.files("features/frames") == first_run.files("features/frames")


@pytest.mark.parametrize(
    ("stage", "out"),
    [("frames", "features/frames"), ("text_map", "features/text_map"), ("train", "models/model")],
)
def test_a_full_disk_is_an_error_and_leaves_no_half_file(project, first_run, stage, out):
    shutil.rmtree(project.root / ".cache")
    # A limit on file size makes writes fail midway, as a full disk does.
    command = f"ulimit -f 20; python -m stages.{stage}"
    assert "Error:" in run("bash", "-c", command, cwd=project.root, fails=True)
    assert project.files(out).items() <= first_run.files(out).items()


def test_killing_every_stage_in_turn_changes_no_output(project, first_run):
    for made in (".cache", ".dvc/cache", "data", "features", "models"):
        shutil.rmtree(project.root / made)
    (project.root / "dvc.lock").unlink()
    # Each is killed once it has written something.
    signs = {
        "corpus": "data/corpus/*",
        "frames": ".cache/shards/*/*.parquet",
        "frame_features": "features/frame_features",
        "text_features": "features/text_features/*",
        "text_map": "features/text_map/*.safetensors",
        "best_frames": "features/best_frames/*.parquet",
        "regions": "features/regions",
        "train": ".cache/checkpoints/*.safetensors",
        "predict": "data/predictions/*",
    }
    for stage, sign in signs.items():
        with subprocess.Popen(
            ["dvc", "repro", stage], cwd=project.root, env=environment(), start_new_session=True
        ) as process:
            while process.poll() is None and not any(project.root.glob(sign)):
                time.sleep(0.005)
            os.killpg(process.pid, signal.SIGKILL)
        assert stage not in yaml.safe_load((project.root / "dvc.lock").read_text())["stages"]
    project.dvc("repro")
    assert outs(project) == outs(first_run)


def outs(project):
    stages = yaml.safe_load((project.root / "dvc.lock").read_text())["stages"]
    return {name: stage["outs"] for name, stage in stages.items()}


def test_killed_training_resumes_and_gives_the_same_model(project, first_run):
    shutil.rmtree(project.root / "models")
    with subprocess.Popen(
        ["python", "-m", "stages.train"], cwd=project.root, env=environment()
    ) as process:
        while process.poll() is None and not list(
            project.root.glob(".cache/checkpoints/*.safetensors")
        ):
            time.sleep(0.02)
        process.kill()
    assert "Resuming after epoch" in project.stage("train")
    assert project.files("models/model") == first_run.files("models/model")


def test_features_from_another_encoder_are_refused(project):
    project.set(text_features={"frozen_layers": 3})
    assert "but the model needs" in project.stage("train", fails=True)


def test_a_users_own_regions_and_clips_patch_map_both_serve(project):
    (project.root / "own").mkdir()
    project.set(regions={"pixels": 224}, model={"localization": "joint"})
    project.stage("regions")
    for path in (project.root / "features" / "regions").glob("*.parquet"):
        table = pd.read_parquet(path).drop(columns=["scale", "shift"])
        table.assign(vector=table.vector.map(lambda v: v[:16].astype(float))).to_parquet(
            project.root / "own" / path.name
        )
    detectors = pd.read_parquet(project.root / "features" / "regions")
    project.set(regions={"features": "own"})
    for stage in ("regions", "train", "predict"):
        project.stage(stage)
    assert '"region_width": 16' in (project.root / "models" / "model" / "config.json").read_text()
    clip = {
        "architecture": "ViT-B-32-quickgelu",
        "weights": "timm/vit_base_patch32_clip_224.openai",
    }
    project.set(regions={"features": "clip"}, frame_features=clip)
    project.stage("regions")
    clips = pd.read_parquet(project.root / "features" / "regions")
    assert (
        clips.objectness.equals(detectors.objectness)
        and clips.vector[0] @ detectors.vector[0] < 0.5
    )
