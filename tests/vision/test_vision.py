"""Our faster picture encoders beside the libraries' own."""

from io import BytesIO

import open_clip
import pytest
import torch
import torch.nn.functional as F
from PIL import Image
from transformers import OwlViTForObjectDetection, OwlViTProcessor

from cookref.runtime.hub import model_file
from cookref.video import read_frames
from cookref.video.pictures import to_jpeg
from cookref.vision.clip import load_clip
from cookref.vision.detector import load_detector
from cookref.vision.params import FrameFeatureParams, RegionParams
from tests.support import SAMPLE, params


@pytest.fixture(scope="module")
def jpegs():
    return list(map(to_jpeg, read_frames(SAMPLE / "videos" / "tomato-sauce.mp4", [1, 6])))


@pytest.mark.parametrize(("precision", "least"), [("float32", 0.9995), ("bfloat16", 0.995)])
@torch.no_grad()
def test_frame_vectors_equal_open_clips(jpegs, precision, least, monkeypatch):
    monkeypatch.setenv("COOKREF_PRECISION", precision)
    own = params(FrameFeatureParams)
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
    (ours,) = load_detector(detector).propose(jpegs[:1], 768, 10)
    cosines, same = (ours.vector @ F.normalize(usual.class_embeds[0]).T).max(dim=1)
    assert cosines.min() > 0.999
    torch.testing.assert_close(ours.xyxy, boxes[same], atol=0.01, rtol=0)
