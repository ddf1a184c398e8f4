"""What the default localizer knows beyond the frozen encoders. It is a file of the model folder."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor

from cookref.localize.voting import SAME_OBJECT_IOU
from cookref.store.shipped import CALIBRATION
from cookref.store.tensors import read_tensors, write_tensors

# SigLIP's own factor from cosines to logits.
SHARPNESS = 117.0


@dataclass(frozen=True, slots=True)
class Calibration:
    # What a phrase, a frame and a region are compared with.
    common_things: Float[Tensor, "phrase frame_dim"]
    usual_frame: Float[Tensor, " frame_dim"]
    food: Float[Tensor, " region_dim"]
    vessels: Float[Tensor, "phrase region_dim"]
    # Weights. The last two end in a constant.
    where: Float[Tensor, " cue"]
    appearance: Float[Tensor, " region_dim"]  # Of regions that cooks speak of, whatever the words.
    in_view: Float[Tensor, " cue"]
    step_shown: Float[Tensor, " 2"]
    # Regions that overlap by more vote together. Earlier calibrations do not name it.
    same_object_iou: Float[Tensor, ""] = field(
        default_factory=lambda: torch.tensor(SAME_OBJECT_IOU)
    )

    def save(self, folder: Path) -> None:
        tensors = {name: getattr(self, name).half() for name in self.__slots__}
        write_tensors(tensors, folder / CALIBRATION)

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        return cls(**read_tensors(folder / CALIBRATION))

    def similarity(self, texts: Float[Tensor, "... dim"], frames: Tensor) -> Tensor:
        """By text and frame: how much more alike they are than the text and any cooking frame."""
        return SHARPNESS * torch.inner(texts, frames - self.usual_frame)

    def share(self, texts: Float[Tensor, "text dim"], pictures: Tensor) -> Tensor:
        """By text and picture: the log odds of the text against all the common things."""
        rivals = (SHARPNESS * torch.inner(self.common_things, pictures)).logsumexp(0)
        return SHARPNESS * torch.inner(texts, pictures) - rivals

    def shown(
        self, steps: Float[Tensor, "step dim"], frames: Float[Tensor, "frame dim"]
    ) -> Float[Tensor, " step"]:
        """That some frame shows the step, from even odds.

        The frames' odds are averaged. Their maximum would grow with the video's length.
        """
        slope, constant = self.step_shown
        logits = slope * self.similarity(steps, frames) + constant
        return (logits.logsumexp(1) - math.log(len(frames))).sigmoid()
