"""What a saved model records about itself."""

from cookref.link.params import ModelParams
from cookref.runtime.params import Params
from cookref.text.params import TextFeatureParams
from cookref.video.params import FrameParams
from cookref.vision.params import FrameFeatureParams, RegionParams, SegmentFeatureParams

FORMAT_VERSION = 5


class VisionConfig(Params):
    """How the pictures that the model learnt from were made. Encoders are pinned to revisions."""

    frames: FrameParams
    frame_features: FrameFeatureParams
    regions: RegionParams
    segment_features: SegmentFeatureParams
    picture_width: int
    region_width: int


class ModelConfig(Params):
    format_version: int = FORMAT_VERSION
    model: ModelParams
    text_features: TextFeatureParams
    vision: VisionConfig | None = None
    languages: tuple[str, ...] = ()
    trained_on: tuple[str, ...] = ()
    # Whether training had labels of food, and ingredient lists.
    knows_food: bool = True
    knows_lists: bool = False
    # A spoken sentence that is less likely to instruct is talk. None if training had no speech.
    talk_threshold: float | None = None

    @property
    def region_width(self) -> int:
        return self.vision.region_width if self.vision else 0

    @property
    def reads_text(self) -> bool:
        """Whether the regions come with a text encoder."""
        return self.vision is not None and not self.vision.regions.is_users_own
