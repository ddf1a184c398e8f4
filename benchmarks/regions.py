"""Proposals and their vectors, and how often each side then picks the right box."""

import json
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any

import torch
import torch.nn.functional as F
from PIL import Image
from transformers import OwlViTForObjectDetection, OwlViTProcessor

from benchmarks.frames import usual_clip
from benchmarks.harness import DATA, Row, defaults, ours_in_both_precisions, race, row
from cookref.runtime.device import device
from cookref.vision.detector import KITCHEN
from cookref.vision.geometry import iou
from cookref.vision.params import FrameFeatureParams, RegionParams
from cookref.vision.proposals import Proposer

_ROUNDS, _FRAMES_PER_ROUND, _CROPS = 3, 8, 20


def proposals() -> Iterator[Row]:
    lines = map(json.loads, (DATA / "youcook2-frames" / "manifest.jsonl").read_text().splitlines())
    boxed = [line for line in lines if line["boxes"] and line["mmar_split"] == "train"]
    frames = boxed[::10][: _ROUNDS * _FRAMES_PER_ROUND]
    jpegs = [(DATA / "youcook2-frames" / frame["file"]).read_bytes() for frame in frames]
    proposer = Proposer(defaults(RegionParams), defaults(FrameFeatureParams))
    name, _, revision = proposer.params.detector.partition("@")
    processor = OwlViTProcessor.from_pretrained(name, revision=revision)
    detector = OwlViTForObjectDetection.from_pretrained(name, revision=revision).to(device()).eval()
    clip, preprocess, tokenize = usual_clip()

    @torch.no_grad()
    def usual(number: int) -> list[Any]:
        found = []
        for jpeg in jpegs[number::_ROUNDS]:
            picture = Image.open(BytesIO(jpeg))
            output = detector(
                **processor(text=[list(KITCHEN)], images=picture, return_tensors="pt").to(device())
            )
            centre, size = (
                output.pred_boxes[0, output.logits[0].amax(1).topk(_CROPS).indices]
                .cpu()
                .chunk(2, 1)
            )
            boxes = torch.cat([centre - size / 2, centre + size / 2], 1).clamp(0, 1)
            crops = [
                preprocess(picture.crop(box.tolist()))
                for box in boxes * torch.tensor(picture.size * 2)
            ]
            found.append(
                (boxes, F.normalize(clip.encode_image(torch.stack(crops).to(device()))).cpu())
            )
        return found

    def prepare() -> Callable[[int], Any]:
        list(proposer.propose(jpegs[:1]))
        return lambda number: list(proposer.propose(jpegs[number::_ROUNDS]))

    seconds, outputs = race(
        ours_in_both_precisions(prepare) | {"detector and 20 crops": usual}, _ROUNDS
    )
    ours, theirs = [], []
    for index, frame in enumerate(frames):
        own, (boxes, crops) = (
            outputs[side][index % _ROUNDS][index // _ROUNDS]
            for side in ("ours", "detector and 20 crops")
        )
        for box in frame["boxes"]:
            gold = torch.tensor(box["xyxy"]) / torch.tensor([frame["width"], frame["height"]] * 2)
            logits = (
                own.vector @ proposer.encode_phrases([box["label"]])[0] + own.shift
            ) * own.scale
            text = clip.encode_text(tokenize([f"a photo of {box['label']}"]).to(device()))[0].cpu()
            ours.append(bool(iou(own.xyxy[logits.argmax()], gold) > 0.5))
            theirs.append(bool(iou(boxes[(crops @ text).argmax()], gold) > 0.5))
    yield row(
        "proposals and region vectors",
        6,
        seconds,
        sum(ours) >= sum(theirs),
        boxes_right={"ours": sum(ours), "baseline": sum(theirs), "of": len(ours)},
        seconds_per_frame=round(seconds["ours"] / _FRAMES_PER_ROUND, 3),
    )
