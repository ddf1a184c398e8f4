"""Our picture encoders beside the libraries' own."""

import json
from io import BytesIO

import numpy as np
import open_clip
import pytest
import torch
import torch.nn.functional as F
from PIL import Image
from transformers import (
    AutoImageProcessor,
    OwlViTForObjectDetection,
    OwlViTProcessor,
    SiglipModel,
)

from cookref import CookrefError, Segment
from cookref.runtime.hub import model_file, model_folder
from cookref.video import read_frames
from cookref.video.pictures import from_jpeg, to_jpeg
from cookref.vision.clip import load_clip
from cookref.vision.detector import load_detector
from cookref.vision.frame_features import encode_frames
from cookref.vision.geometry import iou
from cookref.vision.glances import glance_times
from cookref.vision.params import FrameFeatureParams, RegionParams, SegmentFeatureParams
from cookref.vision.pixels import Preprocessing
from cookref.vision.siglip import load_siglip
from tests.support import SAMPLE, params

CLIP = FrameFeatureParams(
    architecture="ViT-B-32-quickgelu", weights="timm/vit_base_patch32_clip_224.openai"
)
GOLD = json.loads((SAMPLE / "boxes" / "boxes.json").read_text())


@pytest.fixture(scope="module")
def jpegs():
    return list(map(to_jpeg, read_frames(SAMPLE / "videos" / "tomato-sauce.mp4", [1, 6])))


@pytest.mark.parametrize(
    ("precision", "least"), [("float32", 0.9995), ("bfloat16", 0.995), ("", 0.99)]
)
@torch.no_grad()
def test_frame_vectors_equal_open_clips(jpegs, precision, least, monkeypatch):
    monkeypatch.setenv("COOKREF_PRECISION", precision)
    own = CLIP
    weights = str(model_file(own.weights, "open_clip_model.safetensors"))
    model, _, preprocess = open_clip.create_model_and_transforms(own.architecture, weights)
    usual = model.encode_image(torch.stack([preprocess(Image.open(BytesIO(j))) for j in jpegs]))
    assert F.cosine_similarity(load_clip(own).encode_frames(jpegs), usual).min() > least


@torch.no_grad()
def test_regions_are_among_those_of_transformers(jpegs, monkeypatch):
    monkeypatch.setenv("COOKREF_PRECISION", "float32")
    detector = params(RegionParams).detector
    name, _, revision = detector.partition("@")
    inputs = OwlViTProcessor.from_pretrained(name, revision=revision)(
        text=[["food"]], images=Image.open(BytesIO(jpegs[0])), return_tensors="pt"
    )
    usual = OwlViTForObjectDetection.from_pretrained(name, revision=revision)(**inputs)
    centre, size = usual.pred_boxes[0].chunk(2, dim=1)
    boxes = torch.cat([centre - size / 2, centre + size / 2], dim=1).clamp(0, 1)
    (ours,) = load_detector(detector).propose(
        jpegs[:1], params(RegionParams, shape="square", top_k=10)
    )
    cosines, same = (ours.vector @ F.normalize(usual.class_embeds[0]).T).max(dim=1)
    assert cosines.min() > 0.999
    torch.testing.assert_close(ours.xyxy, boxes[same], atol=0.01, rtol=0)


@pytest.mark.parametrize("pixels", [448, 768, 832])
def test_in_its_own_shape_a_wide_tall_or_square_frame_gets_its_box(pixels):
    (frame,) = read_frames(SAMPLE / "videos" / "carrot-soup.mp4", [1])
    box = GOLD["carrot-soup"]["(0, 0, 0)"]["bboxes"][0]["bbox"]
    carrot = frame[box["y"] :, box["x"] :][: box["h"], : box["w"]]
    pictures, truths = [], []
    for height, width in (360, 640), (640, 360), (400, 400):
        top, left = height - box["h"] - 60, width - box["w"] - 50
        pictures.append(np.tile(frame[0, 0], (height, width, 1)))
        pictures[-1][top:-60, left:-50] = carrot
        truths.append(torch.tensor([left / width, top / height, 1 - 50 / width, 1 - 60 / height]))
    own = params(RegionParams, pixels=pixels)
    detector = load_detector(own.detector)
    found = detector.propose(map(to_jpeg, pictures), own)
    for regions, truth in zip(found, truths, strict=True):
        likeliest = regions.xyxy[regions.logits(detector.encode_texts(["a carrot"])).argmax()]
        # The likeliest may leave out the leaves, as it does in a square.
        assert (likeliest[:2] > truth[:2] - 0.03).all() and (likeliest[2:] < truth[2:] + 0.03).all()
        assert iou(regions.xyxy, truth).max() > 0.7


def test_a_model_that_names_no_shape_keeps_the_square_that_it_learnt_on():
    earlier = params(RegionParams).model_dump(exclude={"shape"})
    assert RegionParams(**earlier).shape == "square" != params(RegionParams).shape


@pytest.mark.parametrize(
    "model",
    [
        params(FrameFeatureParams).weights,
        params(RegionParams).detector,
        params(SegmentFeatureParams).video_xclip,
    ],
)
def test_pixels_equal_those_of_the_models_own_processor(jpegs, model, monkeypatch):
    monkeypatch.setenv("COOKREF_PRECISION", "float32")
    ours, picture = Preprocessing.of_transformers(model), from_jpeg(jpegs[0])[:, :637].copy()
    processor = AutoImageProcessor.from_pretrained(model_folder(model, "config.json"))
    usual = processor([Image.fromarray(picture)], return_tensors="pt").pixel_values
    assert (ours.pixels([ours.fit(picture)]).cpu() - usual.squeeze()).abs().mean() < 0.005


def test_an_open_clip_model_gets_the_pixels_that_its_config_asks_for(jpegs, tmp_path, monkeypatch):
    monkeypatch.setenv("COOKREF_PRECISION", "float32")
    config = {"mean": [0.5] * 3, "std": [0.4] * 3, "interpolation": "bilinear"}
    config["resize_mode"] = "squash"
    (file := tmp_path / "open_clip_config.json").write_text(json.dumps({"preprocess_cfg": config}))
    ours = Preprocessing.of_open_clip(str(tmp_path), 96)
    usual = open_clip.image_transform(96, False, **config)(Image.open(BytesIO(jpegs[0])))
    assert (ours.pixels([ours.fit(from_jpeg(jpegs[0]))]).cpu() - usual).abs().mean() < 0.005
    file.write_text('{"preprocess_cfg": {"resize_mode": "longest"}}')
    with pytest.raises(CookrefError, match=r"open_clip_config\.json: cannot prepare"):
        Preprocessing.of_open_clip(str(tmp_path), 96)


@torch.no_grad()
def test_siglip_gives_the_vectors_of_transformers_and_a_whole_box_is_the_frame(jpegs):
    name = params(FrameFeatureParams).weights
    folder, ours = model_folder(name, "config.json"), load_siglip(name)
    pixels = AutoImageProcessor.from_pretrained(folder)(
        Image.open(BytesIO(jpegs[0])), return_tensors="pt"
    )
    hello_onion = torch.tensor([[14647, 8172] + [1] * 62])
    usual = SiglipModel.from_pretrained(folder)(input_ids=hello_onion, **pixels)
    parts = ours.encode_parts(jpegs[0], torch.tensor([[0, 0, 1, 1], [0, 0, 0.3, 0.3]]))
    for vector in ours.encode_frames(jpegs[:1]), parts.whole, parts.boxes[0]:
        assert F.cosine_similarity(vector, usual.image_embeds) > 0.995
    assert F.cosine_similarity(parts.boxes[1], usual.image_embeds) < 0.95
    assert F.cosine_similarity(ours.encode_texts(["Hello, onion."]), usual.text_embeds) > 0.995


def test_a_frames_parts_are_the_same_whether_or_not_it_was_just_encoded(jpegs):
    ours, box = load_siglip(params(FrameFeatureParams).weights), torch.tensor([[0, 0, 0.5, 0.6]])
    mirrored = [to_jpeg(from_jpeg(own)[:, ::-1].copy()) for own in jpegs]
    fresh = [ours.encode_parts(own, box) for own in mirrored]
    ours.encode_frames(mirrored)
    torch.testing.assert_close(
        [ours.encode_parts(own, box) for own in mirrored], fresh, atol=0.01, rtol=0
    )


def test_a_frame_that_has_not_changed_takes_the_vector_of_the_one_before(jpegs):
    again = to_jpeg(from_jpeg(jpegs[0]) // 2 * 2)
    frames = dict(enumerate([jpegs[0], again, jpegs[1]]))
    first, same, other = encode_frames(frames, frames, params(FrameFeatureParams))
    assert again != jpegs[0] and torch.equal(first, same) and not torch.equal(first, other)


def test_every_segment_with_frames_is_glanced_at():
    segments = [Segment(0, 1), Segment(1, 5), Segment(5, 17), Segment(40, 50)]
    assert glance_times(range(20), segments, every=3) == [0, 1, 3, 4, 6, 9, 12, 15]
