"""The video encoders, and any open_clip ViT, beside the stock processors and forward passes."""

import json
from io import BytesIO

import open_clip
import pytest
import torch
import torch.nn.functional as F
from PIL import Image
from safetensors.torch import load_file, save_file
from transformers import AutoImageProcessor, VideoMAEImageProcessor, XCLIPModel

from cookref import CookrefError, Segment
from cookref.runtime.hub import model_folder
from cookref.video import read_frames
from cookref.video.pictures import to_jpeg
from cookref.vision.clip import Clip
from cookref.vision.params import FrameFeatureParams, SegmentFeatureParams
from cookref.vision.segment_features import SegmentEncoder
from tests.support import SAMPLE, params
from tests.vision.small_git import SIDE, small_git


@pytest.fixture(autouse=True)
def exactly(monkeypatch):
    monkeypatch.setenv("COOKREF_PRECISION", "float32")
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def jpegs():
    return list(map(to_jpeg, read_frames(SAMPLE / "videos" / "tomato-sauce.mp4", range(1, 9))))


def pictures(jpegs):
    return [Image.open(BytesIO(jpeg)) for jpeg in jpegs]


def encoded(encoder, jpegs):
    return encoder.encode([Segment(0, len(jpegs))], range(len(jpegs)), dict(enumerate(jpegs)))


def test_xclip_gives_the_video_vector_of_transformers(jpegs):
    name = params(SegmentFeatureParams).video_xclip
    folder = model_folder(name, "config.json", "preprocessor_config.json", "model.safetensors")
    pixels = AutoImageProcessor.from_pretrained(folder)(pictures(jpegs), return_tensors="pt")
    usual = XCLIPModel.from_pretrained(folder)(torch.tensor([[49406, 49407]]), **pixels)
    ours, with_clips_pixels = (
        F.cosine_similarity(
            encoded(SegmentEncoder("video_xclip", name, as_before), jpegs), usual.video_embeds
        )
        for as_before in (False, True)
    )
    assert ours > 0.9995 > with_clips_pixels


@pytest.mark.parametrize("spelling", ["temperal", "temporal"])
def test_a_git_for_video_gives_the_mean_of_what_its_decoder_sees(jpegs, spelling, tmp_path):
    """As git-base-vatex is converted: a captioner of six frames, with VideoMAE's processor."""
    stock = small_git(frames=6)
    for embedding in stock.git.img_temporal_embedding:
        embedding.normal_()
    stock.save_pretrained(tmp_path)
    file = tmp_path / "model.safetensors"
    weights = {name.replace("temporal", spelling): t.clone() for name, t in load_file(file).items()}
    assert f"git.img_{spelling}_embedding.5" in weights
    save_file(weights, file, {"format": "pt"})
    processor = VideoMAEImageProcessor(
        size={"shortest_edge": SIDE}, crop_size={"height": SIDE, "width": SIDE}
    )
    processor.save_pretrained(tmp_path)

    seen = []
    stock.git.visual_projection.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    stock.git(torch.tensor([[101]]), **processor(pictures(jpegs[:6]), return_tensors="pt"))
    ours = encoded(SegmentEncoder("video_git", str(tmp_path)), jpegs[:6])
    assert F.cosine_similarity(ours, seen[0].mean(1)) > 0.9999


def test_another_open_clip_model_gives_the_vectors_of_open_clip(jpegs, tmp_path):
    architecture = "ViT-S-32-alt"
    pixels = {
        "mean": [0.5] * 3,
        "std": [0.4] * 3,
        "interpolation": "bilinear",
        "resize_mode": "squash",
    }
    config = {"model_cfg": open_clip.get_model_config(architecture), "preprocess_cfg": pixels}
    (tmp_path / "open_clip_config.json").write_text(json.dumps(config))
    torch.manual_seed(0)
    weights = open_clip.CLIP(**config["model_cfg"]).state_dict()
    save_file(weights, tmp_path / "open_clip_model.safetensors")
    stock, _, prepare = open_clip.create_model_and_transforms(f"local-dir:{tmp_path}")
    usual = stock.eval().encode_image(torch.stack(list(map(prepare, pictures(jpegs[:2])))))

    def load(name):
        return Clip(FrameFeatureParams(architecture=name, weights=str(tmp_path)))

    assert F.cosine_similarity(load(architecture).encode_frames(jpegs[:2]), usual).min() > 0.9999
    with pytest.raises(CookrefError, match="is no ViT-B-32"):
        load("ViT-B-32")
    for unlike in ("RN50", "ViT-B-16-SigLIP"):
        with pytest.raises(CookrefError, match="not built of"):
            load(unlike)
