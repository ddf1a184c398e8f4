"""Boxes and tracks as users get them, on videos made of the sample's pictures."""

import json
import shutil
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from safetensors.torch import load_file, save_file

import cookref
from cookref import Segment, Step
from cookref.cli.faults import Faults
from cookref.cli.output import ProtectedInputs, output_for
from cookref.export.page import Exportable
from cookref.localize.calibration import Calibration
from cookref.localize.region_scorers import LOCALIZERS
from cookref.resolve import placer
from cookref.store.shipped import SHIPPED_MODEL
from cookref.video import read_frames
from cookref.vision.geometry import iou
from tests.support import ROOT, SAMPLE

WIDTH, HEIGHT, CUTAWAY = 960, 540, (4, 5)
GOLD = json.loads((SAMPLE / "boxes" / "boxes.json").read_text())


def first_food(name):
    box = GOLD[name]["(0, 0, 0)"]["bboxes"][0]["bbox"]
    (frame,) = read_frames(SAMPLE / "videos" / f"{name}.mp4", [1])
    return frame[box["y"] :, box["x"] :][: box["h"], : box["w"]], frame[0, 0]


def carrot_at(second):
    height, width = first_food("carrot-soup")[0].shape[:2]
    left, top = 150 + 40 * second, 120 + 12 * second
    return np.array([left, top, left + 2 * width, top + 2 * height])


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """A carrot slides over a worktop for nine seconds, but for a cut to another scene."""
    path, (carrot, worktop) = tmp_path_factory.mktemp("video") / "v.mp4", first_food("carrot-soup")
    other = np.random.default_rng(0).integers(120, size=(9, 16, 3), dtype=np.uint8)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 1, width=WIDTH, height=HEIGHT)
        for second in range(9):
            picture = np.tile(worktop, (HEIGHT, WIDTH, 1))
            left, top, right, bottom = carrot_at(second)
            picture[top:bottom, left:right] = carrot.repeat(2, 0).repeat(2, 1)
            if second in CUTAWAY:
                picture = other.repeat(60, 0).repeat(60, 1)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        file.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def result(resolver, video):
    return resolver.resolve([Step("Wash the carrot.", segment=Segment(0, 9))], video)


def test_a_track_follows_its_thing_and_leaves_out_another_shot(result):
    (mention,) = result.steps[0].mentions
    seconds = [int(box.time_seconds) for box in mention.track]
    assert seconds == [second for second in range(9) if second not in CUTAWAY]
    boxes = np.array([box.xyxy for box in mention.track])
    truth = np.array(list(map(carrot_at, seconds)))
    assert (iou(boxes, truth) > 0.5).all()
    # It moves 40 pixels a frame, and the box keeps its place on it.
    assert np.abs(np.diff(boxes - truth, axis=0)).max() < 10
    assert mention.box in mention.track and list(result.stills) == [mention.box.time_seconds]


def test_pycocotools_reads_the_tracks_and_finds_their_frames(result, tmp_path):
    path, exportable = (
        tmp_path / "boxes.json",
        Exportable(result, result.stills, video=result.video),
    )
    output_for(path, "coco", 1, ProtectedInputs([]), Faults()).write([(path, exportable)])
    coco, track = COCO(path), result.steps[0].mentions[0].track
    annotations = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(["the carrot"])))
    for annotation, box in zip(annotations, track, strict=True):
        (image,), (x, y, width, height) = coco.loadImgs(annotation["image_id"]), annotation["bbox"]
        assert (x, y, x + width, y + height) == box.xyxy
        picture = Image.open(tmp_path / image["file_name"])
        assert picture.size == (image["width"], image["height"]) == (WIDTH, HEIGHT)
        shown = read_frames(result.video, [box.time_seconds])[0]
        assert np.abs(np.array(picture, int) - shown).mean() < 1


def test_things_that_are_not_there_get_no_box(resolver, video):
    step = Step("Boil the spaghetti in a large pot.", segment=Segment(0, 1))
    absent = resolver.resolve([step], video)
    assert [(m.box, m.track) for _, m in absent.mentions()] == [(None, ())] * 2


def test_talk_gets_no_box(resolver, video):
    steps = ["This carrot is lovely.", "Wash the carrot."]
    timed = [Step(text, segment=Segment(n, n + 1)) for n, text in enumerate(steps)]
    talk, work = resolver.resolve(timed, video).steps
    assert not talk.actions and not any(m.box for m in talk.mentions) and work.mentions[0].box


def test_placing_is_told_what_is_shown_and_may_leave_steps_without_times(
    resolver, video, monkeypatch
):
    def place(recipe, picture_evidence, spoken):
        assert picture_evidence.shown[0] > 0.5 > picture_evidence.shown[1]
        return replace(recipe, steps=(replace(recipe.steps[0], segment=segment), recipe.steps[1]))

    monkeypatch.setattr(placer, "place", place)
    for segment in Segment(0.1, 0.4, estimated=True), None:
        first, second = resolver.resolve(["Wash the carrot.", "Boil the spaghetti."], video).steps
        assert bool(first.mentions[0].box) == bool(segment) and not second.mentions[0].box


def test_an_earlier_calibration_votes_as_it_did(tmp_path):
    tensors = load_file(SHIPPED_MODEL / "calibration.safetensors")
    del tensors["same_object_iou"]
    save_file(tensors, tmp_path / "calibration.safetensors")
    assert float(Calibration.load(tmp_path).same_object_iou) == pytest.approx(0.4)


def test_a_model_in_format_3_still_gives_boxes(video, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "format-3" / "model", tmp_path / "model")
    shutil.copy(SHIPPED_MODEL / "text_map.safetensors", folder)
    config = json.loads((folder / "config.json").read_text())
    config["vision"] = json.loads((SHIPPED_MODEL / "config.json").read_text())["vision"]
    config["model"] |= {"localization": "joint", "box_threshold": 0.025}
    clip = {
        "architecture": "ViT-B-32-quickgelu",
        "weights": "timm/vit_base_patch32_clip_224.openai",
    }
    config["vision"] |= {"frame_features": clip, "picture_width": 512, "region_width": 512}
    del config["vision"]["regions"]["shape"]
    (folder / "config.json").write_text(json.dumps(config))
    weights = load_file(folder / "model.safetensors")
    for name, kind in LOCALIZERS.items():
        weights |= kind(config["model"]["width"], 512).state_dict(prefix=f"localizers.{name}.")
    save_file(weights, tmp_path / "weights")
    (tmp_path / "weights").replace(folder / "model.safetensors")
    old = cookref.load(folder).resolve([Step("Wash the carrot.", segment=Segment(0, 1))], video)
    assert iou(np.array(old.steps[0].mentions[0].box.xyxy), carrot_at(0)) > 0.5
