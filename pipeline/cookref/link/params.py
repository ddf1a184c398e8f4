"""The shape of the joint model. Every system of both papers is a setting of these."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from cookref.runtime.params import Params

Fusion = Literal["none", "frame_cos", "frame_span", "video_xclip", "video_git"]
Probability = Annotated[float, Field(ge=0, le=1)]


class ModelParams(Params):
    section = "model"

    fusion: Fusion
    localization: Literal["calibrated", "joint", "find2find", "dvsa", "none"]
    actions: Literal["verbs", "sentences"]
    mentions: Literal["detected", "candidates", "gold"]
    span: Literal["projected", "boundary"]
    link_loss: Literal["sigmoid", "softmax"]
    pair_features: bool
    rounds: PositiveInt
    members: PositiveInt
    tuned_layers: NonNegativeInt
    lora_rank: PositiveInt
    width: PositiveInt
    input_dropout: Probability
    dropout: Probability
    link_threshold: Probability
    input_threshold: Probability
    box_threshold: Probability
    # As models that do not name these have them.
    centre_pictures: bool = True
    english_frames: bool = False
    mention_vectors: bool = False
    recurrent: bool = True
    pooled_links: bool = True

    @model_validator(mode="after")
    def _check_actions(self) -> Self:
        as_papers = self.mentions == "candidates" or self.span == "boundary"
        if self.finds_verbs and (as_papers or not self.pair_features):
            raise ValueError(
                "the papers' candidates, boundary spans and bare pairs need model.actions=sentences"
            )
        return self

    @property
    def finds_verbs(self) -> bool:
        return self.actions == "verbs"

    @property
    def links_mention_vectors(self) -> bool:
        """MMAR has them only where it has a detector."""
        return self.mention_vectors and self.mentions != "gold"

    @property
    def pools_links(self) -> bool:
        """The papers' systems take each pair alone."""
        return self.pooled_links and self.pair_features

    @property
    def trains_localizers(self) -> bool:
        return self.localization not in ("calibrated", "none")

    @property
    def needs_video(self) -> bool:
        return self.fusion != "none" or self.localization != "none"
