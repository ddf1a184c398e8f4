import json
import shutil

import pandas as pd
import pytest

import cookref
from cookref.store.shipped import SHIPPED_MODEL
from tests.pipeline.conftest import ran
from tests.support import ROOT, SAMPLE, run


def metrics(project):
    return json.loads((project.root / "reports" / "metrics.json").read_text())


def test_the_first_run_gives_scores_plots_and_plain_parquet(project):
    own = metrics(project)
    assert own["data"] == {"corpus": "sample", "split": "dev", "video_coverage": 100}
    assert set(own["anaphora"]) == {"en", "de", "tr"} and own["localization"]["boxes"] == 8
    assert own["localization"]["accuracy"] > 0
    assert own["anaphora"]["en"]["mention_f1"] > 60
    details = json.loads((project.root / "reports" / "details.json").read_text())
    methods = details["localization"]["dev"]["methods"]
    guesses = methods["central_box"]["accuracy"], methods["random_proposal"]["accuracy"]
    assert own["localization"]["accuracy"] > max(guesses)
    assert {"model_one_by_one", "model_asked_for_food", "model_without_anaphora"} < set(methods)
    assert next(iter(own["localization"].items())) == (
        "end_to_end",
        methods["model_predicted_mentions"]["end_to_end"],
    )
    assert len(pd.read_parquet(project.root / "features" / "frame_features").vector[0]) == 768
    plots = json.loads(project.dvc("plots", "show", "--json"))["data"]
    assert {"Learning curve, dev F1", "Precision against recall", "F1 by distance in steps"} <= set(
        plots
    )


def test_a_second_run_only_lists_the_videos(project):
    assert ran(project.dvc("repro")) == ["videos"]


def test_regions_are_found_only_where_used_and_another_split_retrains_nothing(project):
    assert list(project.files("features/regions")) == ["tomato-sauce.parquet"]
    project.set(evaluate={"split": "test"})
    assert ran(project.dvc("repro")) == ["videos", "regions", "predict", "evaluate"]
    assert list(project.files("features/regions")) == ["poached-pear.parquet"]
    assert metrics(project)["localization"]["accuracy"] > 0


def test_a_fusion_reruns_only_training_and_what_follows_and_its_gain_shows(project):
    for path in [*SAMPLE.glob("corpus/en_*/choice-*"), *SAMPLE.glob("videos/choice-*")]:
        shutil.copy(path, project.root / path.relative_to(ROOT))
    project.set(
        regions={"pixels": 224},
        model={"members": 1},
        train={"min_updates": 150, "reorder": 0, "splice": 0},
    )
    project.dvc("repro")
    run("git", "add", "--all", cwd=project.root)
    run("git", "commit", "--message=Text alone", cwd=project.root)
    output = project.dvc("exp", "run", "-S", "model.fusion=frame_span")
    assert ran(output) == ["videos", "train", "predict", "evaluate"]
    changes = json.loads(project.dvc("metrics", "diff", "--json"))["reports/metrics.json"]
    assert changes["anaphora.en.f1"]["diff"] > 5 and changes["actions.en.edge_f1"]["diff"] > 5
    with pytest.raises(cookref.CookrefError, match="Give the video"):
        cookref.load(project.root / "models" / "model").resolve(["Stir."])
    assert ran(project.dvc("exp", "run", "-S", "model.fusion=none")) == ["videos"]


def test_a_misspelt_value_fails_first_and_lists_the_valid_ones(project):
    output = project.dvc("exp", "run", "-S", "model.fusion=frame_spam", fails=True)
    assert ran(output) == ["videos"]
    assert "'frame_spam'" in output and "'frame_cos', 'frame_span'" in output


def test_a_run_that_needs_video_and_has_none_says_how_to_run_text_only(project):
    project.set(data={"videos": None})
    assert "-S model.localization=none" in project.stage("videos", fails=True)


def test_temp_and_queued_experiments_run_their_own_copy_of_the_code_and_find_untracked_paths(
    project,
):
    module = project.root / "pipeline" / "cookref" / "evaluate" / "evaluation.py"
    module.write_text(module.read_text().replace('"boxes": boxes["boxes"]', '"boxes": 777'))
    shutil.copy(project.root / "data" / "predictions" / "predictions.jsonl", project.root.parent)
    project.dvc("exp", "run", "--temp", "--name=now", "-S", "evaluate.against=../predictions.jsonl")
    project.dvc("exp", "run", "--queue", "--name=later", "-S", "run.workers=2")
    project.dvc("exp", "run", "--run-all")
    for name in ("now", "later"):
        assert "777" in project.dvc("metrics", "diff", "HEAD", name)


def test_the_papers_systems_run(project):
    project.set(regions={"pixels": 224})
    project.dvc(
        "exp",
        "run",
        *(ROOT / "presets" / "find2find").read_text().split(),
        "-S",
        "train.epochs=3",
        "-S",
        "text_features.encoder=google-bert/bert-base-cased",
    )
    details = json.loads((project.root / "reports" / "details.json").read_text())
    methods = details["localization"]["dev"]["methods"]
    assert methods["model"]["accuracy"] == methods["find2find"]["accuracy"]
    assert json.loads((project.root / "models" / "model" / "config.json").read_text())[
        "languages"
    ] == ["en"]


def test_mmar_with_a_video_encoder_trains_and_then_resolves_a_video(project):
    project.set(regions={"pixels": 224})
    extra = ["model.fusion=video_xclip", "train.epochs=2", "text_features.frozen_layers=8"]
    preset = (ROOT / "presets" / "mmar").read_text().split()
    output = project.dvc("exp", "run", *preset, *(f"-S{setting}" for setting in extra))
    assert set(ran(output)).isdisjoint({"corpus", "frames", "text_features"})
    assert len(pd.read_parquet(project.root / "features" / "frame_features").vector[0]) == 512
    steps = pd.read_parquet(project.root / "features" / "step_vectors" / "tomato-sauce.parquet")
    english, turkish = (steps[steps.language == own].vector.map(list) for own in ("en", "tr"))
    assert list(turkish) == list(english) != []
    model = cookref.load(project.root / "models" / "model")
    result = model.resolve(
        ["Peel an onion.", "Chop it."], project.root / "sample" / "videos" / "tomato-sauce.mp4"
    )
    assert all(step.segment.estimated for step in result.steps)


# The first is for dev, and shares no verb or noun with those that are trained on.
FRENCH = {
    "a": ("Pelez", "trois pommes de terre", "Écrasez", "les pommes de terre"),
    "b": ("Épluchez", "un oignon", "Hachez", "l'oignon"),
    "c": ("Tranchez", "deux courgettes", "Faites dorer", "les courgettes"),
}


def test_training_goes_on_from_the_shipped_model_in_a_new_language(project):
    (project.root / "own").mkdir()
    for name, (first, new, second, known) in FRENCH.items():
        (project.root / "own" / f"{name}.fr.vtt").write_text(
            f"00:01 --> 00:02\nANNOT: {first} {new}.\nSTEP_ID: 0\n[OBJECTS]: {new} (E1)\n\n"
            f"00:02 --> 00:03\nANNOT: {second} {known}.\nSTEP_ID: 1\n[OBJECTS]: {known} (E2||E1||NI)\n",
            "utf-8",
        )
    project.set(
        data={"corpus": "own", "videos": None, "boxes": None},
        model={"localization": "none"},
        train={"start_from": "shipped", "epochs": 2},
    )
    project.dvc("repro")
    assert metrics(project)["anaphora"]["fr"]["f1"] == 100
    config = project.root / "models" / "model" / "config.json"
    seen = json.loads(config.read_text())
    shipped = json.loads((SHIPPED_MODEL / "config.json").read_text())
    assert set(seen["trained_on"]) == {*shipped["trained_on"], "b", "c"}
    config.unlink()
    config.write_text(json.dumps(seen | {"trained_on": ["a"]}))
    assert "trained on 1 of the videos" in project.stage("evaluate", fails=True)
