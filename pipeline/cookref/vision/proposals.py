"""The regions of frames, with the vectors that the params choose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from cookref.runtime.device import precision
from cookref.video.store import read_jpegs
from cookref.vision.detector import load_detector
from cookref.vision.frame_features import load_frame_encoder
from cookref.vision.params import FrameFeatureParams, RegionParams
from cookref.vision.region_store import write_regions
from cookref.vision.regions import Regions

# CLIP's cosines lie in a narrow band and do not say what is an object; the detector does.
_CLIP_SCALE, _CLIP_TYPICAL_COSINE = 90.0, 0.25


@dataclass(frozen=True, slots=True)
class Proposer:
    params: RegionParams
    clip: FrameFeatureParams

    @property
    def name(self) -> str:
        aligned = f" with {self.clip.weights}" * (self.params.features == "clip")
        return f"{self.params.detector}{aligned} in {precision()}, {self.params.shape} shape"

    def propose(self, jpegs: Sequence[bytes]) -> Iterator[Regions]:
        detector = load_detector(self.params.detector)
        proposals = detector.propose(jpegs, self.params)
        if self.params.features != "clip":
            return proposals
        return (
            own._replace(
                vector=load_frame_encoder(self.clip).encode_regions(jpeg, own.xyxy),
                scale=torch.full_like(own.scale, _CLIP_SCALE),
                shift=own.objectness / _CLIP_SCALE - _CLIP_TYPICAL_COSINE,
            )
            for jpeg, own in zip(jpegs, proposals, strict=True)
        )

    def encode_phrases(self, phrases: Sequence[str]) -> Tensor:
        """English phrases, in the space of the regions' vectors."""
        if self.params.features == "clip":
            captions = [f"a photo of {phrase}" for phrase in phrases]
            return load_frame_encoder(self.clip).encode_texts(captions)
        return load_detector(self.params.detector).encode_texts(phrases)

    def write(self, frames: Path, times: Sequence[float], path: Path) -> None:
        proposals = self.propose(read_jpegs(frames, times))
        write_regions(dict(zip(times, proposals, strict=True)), self.name, path)
