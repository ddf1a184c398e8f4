"""Which picture encoders are used, and how."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from cookref.runtime.hub import ModelName
from cookref.runtime.params import Params


class FrameFeatureParams(Params):
    section = "frame_features"

    architecture: str  # "siglip", or one of open_clip's.
    weights: ModelName
    every: PositiveInt = 1  # As models before format 4 have it.

    @property
    def is_siglip(self) -> bool:
        return self.architecture == "siglip"


class TextMapParams(Params):
    section = "text_map"

    source: Literal["fitted", "shipped"]
    ridge: PositiveFloat


class RegionParams(Params):
    section = "regions"

    detector: ModelName
    pixels: Annotated[int, Field(gt=0, multiple_of=32)]
    shape: Literal["own", "square"] = "square"  # As models before format 5 have it.
    top_k: PositiveInt
    features: str  # "detector", "clip", or a folder of the user's own.

    @property
    def is_users_own(self) -> bool:
        return self.features not in ("detector", "clip")


class SegmentFeatureParams(Params):
    section = "segment_features"

    video_xclip: ModelName
    video_git: ModelName
