"""Encoders other than the default ones, in a project that has run nothing yet."""

import yaml
from transformers import BertConfig, BertModel

from tests.pipeline.conftest import ran
from tests.support import run


def stock(project):
    project.stage("videos")
    return project.files("data/inputs")


def test_new_weights_in_a_model_folder_reach_the_stages_that_load_them(fresh):
    (fresh.root / "own").mkdir()
    fresh.set(
        frame_features={"weights": "own"},
        text_features={"encoder": "own"},
        regions={"detector": "own"},
        segment_features={"video_git": "own"},
        model={"fusion": "video_git", "localization": "joint"},
    )
    (fresh.root / "own" / "model.safetensors").write_text("first")
    before = stock(fresh)
    (fresh.root / "own" / "model.safetensors").write_text("other")
    changed = {f"data/inputs/{name}" for name, _ in stock(fresh).items() - before.items()}
    stages = yaml.safe_load((fresh.root / "dvc.yaml").read_text())["stages"]
    unaffected = {
        name for name, stage in stages.items() if changed.isdisjoint(stage.get("deps", ()))
    }
    assert unaffected == {"code", "videos", "corpus", "frames", "best_frames", "evaluate"}


def test_an_experiment_finds_a_model_folder_whose_weights_git_lacks(fresh):
    config = BertConfig(vocab_size=3, hidden_size=24, num_hidden_layers=1, intermediate_size=8)
    BertModel(config).save_pretrained(fresh.root / "own")
    (fresh.root / "own" / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]")
    (fresh.root / "own" / ".gitignore").write_text("*.safetensors")
    run("git", "add", "own", cwd=fresh.root)
    fresh.set(
        text_features={"encoder": "own", "frozen_layers": 1},
        data={"videos": None},
        model={"localization": "none"},
    )
    output = fresh.dvc("exp", "run", "--temp", "text_features", HF_HUB_OFFLINE="1")
    assert ran(output) == ["code", "videos", "corpus", "text_features"]


def test_the_shipped_text_map_serves_only_its_own_encoders(fresh):
    fresh.set(text_map={"source": "shipped"}, regions={"pixels": 224})
    fresh.stage("videos")
    params = (fresh.root / "params.yaml").read_text()
    for section, name, value in [
        ("text_features", "encoder", "google-bert/bert-base-cased"),
        ("text_features", "frozen_layers", 3),
        ("frame_features", "weights", "own"),
        ("regions", "detector", "google/owlvit-base-patch16"),
        ("regions", "features", "clip"),
    ]:
        fresh.set(**{section: {name: value}})
        output = fresh.stage("videos", fails=True)
        assert f"{section}.{name} is {value}" in output and "text_map.source=fitted" in output
        (fresh.root / "params.yaml").write_text(params)


def test_the_default_localizer_serves_only_the_encoders_it_was_calibrated_with(fresh):
    fresh.set(regions={"features": "clip"})
    assert "model.localization=joint" in fresh.stage("videos", fails=True)
