"""Vision is really used: in these generated recipes only the frames say what "it" is."""

import json
import random

import cv2
import pytest
import torch
from transformers import CLIPImageProcessor, GitModel

from cookref import Antecedent, Mention, Recipe, Segment, Step
from cookref.link.batch import Example
from cookref.link.config import ModelConfig, VisionConfig
from cookref.link.decoding import link_recipes
from cookref.link.params import ModelParams
from cookref.resolve.model import JointModel
from cookref.runtime.device import device
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader
from cookref.text.encoder import FrozenEncoder
from cookref.text.params import TextFeatureParams
from cookref.train.params import TrainParams
from cookref.train.trainer import Trainer
from cookref.video import read_frames
from cookref.video.pictures import to_jpeg
from cookref.vision.frame_features import load_frame_encoder
from cookref.vision.params import FrameFeatureParams, RegionParams, SegmentFeatureParams
from cookref.vision.segment_features import SegmentEncoder
from tests.support import SAMPLE, params
from tests.vision.small_git import SIDE, small_git

FOODS = [
    "carrot-soup",
    "fruit-salad",
    "tomato-sauce",
    "avocado-toast",
    "pineapple-skewers",
    "roast-eggplant",
]
TEXT = params(TextFeatureParams, frozen_layers=2)


@pytest.fixture(scope="module")
def jpegs():
    """Each food twice, cut from a sample video: as it is, and mirrored and smaller."""
    boxes, views = json.loads((SAMPLE / "boxes" / "boxes.json").read_text()), []
    for name in FOODS:
        box = boxes[name]["(0, 0, 0)"]["bboxes"][0]["bbox"]
        (frame,) = read_frames(SAMPLE / "videos" / f"{name}.mp4", [1])
        food = frame[max(box["y"], 0) :, box["x"] :][: box["h"], : box["w"]]
        views += [food, cv2.copyMakeBorder(food[:, ::-1], 8, 8, 8, 8, cv2.BORDER_REPLICATE)]
    return list(map(to_jpeg, views))


def picture_vectors(fusion, jpegs, folder):
    if not fusion.startswith("video_"):
        return load_frame_encoder(params(FrameFeatureParams)).encode_frames(jpegs)
    model = params(SegmentFeatureParams).video_xclip
    if fusion == "video_git":
        small_git(frames=2, kind=GitModel).save_pretrained(model := str(folder))
        CLIPImageProcessor(size=SIDE, crop_size=SIDE).save_pretrained(folder)
    segments = [Segment(second, second + 1) for second in range(len(jpegs))]
    return SegmentEncoder(fusion, model).encode(segments, range(len(jpegs)), dict(enumerate(jpegs)))


def examples(count, vectors, rng, shuffled=False):
    first = [Step("wash a vegetable .", (Mention(f"m{n}", "nominal", 5, 16),)) for n in range(3)]
    document = DocumentReader(TEXT.encoder).read(Recipe("", (*first, Step("chop it ."))))
    (pieces,) = FrozenEncoder(Checkpoint(TEXT.encoder), TEXT.frozen_layers).encode([document])
    for _ in range(count):
        foods, meant = rng.sample(range(len(FOODS)), 3), rng.randrange(3)
        last = Step("chop it .", (Mention("it", "pronoun", 5, 7, (Antecedent(f"m{meant}"),)),))
        rows = [*(2 * food for food in foods), 2 * foods[meant] + 1]
        yield Example(
            Recipe("r", (*first, last), "en"),
            document,
            pieces,
            vectors[rng.sample(rows, 4) if shuffled else rows],
        )


def accuracy_with_own_and_shuffled_frames(fusion, vectors):
    rng = random.Random(0)
    shape = params(
        ModelParams, fusion=fusion, mentions="gold", members=1, rounds=1, link_threshold=0
    )
    vision = VisionConfig.model_construct(
        picture_width=vectors.shape[1], region_width=0, regions=params(RegionParams)
    )
    torch.manual_seed(0)
    model = JointModel(
        ModelConfig(model=shape, text_features=TEXT, vision=vision), Checkpoint(TEXT.encoder)
    ).to(device())
    schedule = params(TrainParams, epochs=1, min_updates=1, batch_recipes=16)
    trainer = Trainer(model, list(examples(3200, vectors, rng)), schedule, lambda own, _: own)
    trainer.run_epoch(0)
    scores = []
    for shuffled in (False, True):
        held_out = list(examples(300, vectors, rng, shuffled))
        linked = link_recipes(model, held_out, True)
        gold = (example.recipe.steps[3].mentions[0].antecedents[0] for example in held_out)
        said = (own.recipe.steps[3].mentions[0].antecedents for own in linked)
        best = (max(own, key=lambda link: link.score) for own in said)
        scores.append(sum(a.mention == b.mention for a, b in zip(gold, best, strict=True)) / 3)
    return scores


@pytest.fixture(scope="module")
def text_only():
    return accuracy_with_own_and_shuffled_frames("none", torch.zeros(2 * len(FOODS), 1))[0]


@pytest.mark.parametrize("fusion", ["frame_cos", "frame_span", "video_xclip", "video_git"])
def test_a_fusion_beats_text_alone_until_the_frames_are_shuffled(
    fusion, jpegs, text_only, tmp_path
):
    own, shuffled = accuracy_with_own_and_shuffled_frames(
        fusion, picture_vectors(fusion, jpegs, tmp_path)
    )
    print(f"generated recipes: none {text_only:.1f}, {fusion} {own:.1f}, shuffled {shuffled:.1f}")
    assert own > text_only + 25
    assert shuffled == pytest.approx(text_only, abs=10)
