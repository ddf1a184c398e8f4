"""The evidence that the default localizer weighs: where each thing is, and whether it is there."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.localize.calibration import Calibration
from cookref.vision.geometry import area, off_centre
from cookref.vision.regions import Regions
from cookref.vision.siglip import FrameParts


class SoughtThings(NamedTuple):
    """A step's things, a row each."""

    words: Float[Tensor, "thing region_dim"]
    looks: Float[Tensor, "thing frame_dim"]  # The same words, for the frame encoder.
    step: Float[Tensor, "thing frame_dim"]
    is_food: Float[Tensor, " thing"]
    is_in_vessel: Float[Tensor, " thing"]


class RegionEvidence(NamedTuple):
    """Each is by thing and region. Their factors only even out the penalty on their weights."""

    detected: Tensor
    like_food: Tensor
    like_vessel: Tensor
    recognised: Tensor  # By the frame encoder.
    outlined: Tensor  # How well the box fits the patches that look most like the thing.
    attended: Tensor
    off_centre: Tensor
    size: Tensor
    size_squared: Tensor
    size_among_foods: Tensor  # Each of many foods is small.
    size_in_vessel: Tensor  # Food spreads out in a pan.


class InViewEvidence(NamedTuple):
    """Each is by thing."""

    step_shown: Tensor
    in_frame: Tensor
    in_region: Tensor
    detected: Tensor
    constant: Tensor


def region_evidence(
    sought: SoughtThings, regions: Regions, parts: FrameParts, known: Calibration
) -> RegionEvidence:
    xyxy, is_food = regions.xyxy, sought.is_food[:, None]
    size = (area(xyxy) + 1e-4).log()
    evidence = RegionEvidence(
        detected=regions.logits(sought.words),
        like_food=is_food * regions.logits(known.food[None]),
        like_vessel=(1 - is_food) * regions.logits(known.vessels).amax(0),
        recognised=known.share(sought.looks, parts.boxes),
        outlined=5 * _fit(known.share(sought.looks, parts.patches), parts),
        attended=(parts.cover @ parts.attention + 1e-4).log(),
        off_centre=10 * off_centre(xyxy),
        size=size,
        size_squared=size.square() / 4,
        size_among_foods=size * is_food * is_food.sum().log1p(),
        size_in_vessel=size * sought.is_in_vessel[:, None],
    )
    return RegionEvidence(*torch.broadcast_tensors(*evidence))


def in_view_evidence(
    sought: SoughtThings,
    where: RegionEvidence,
    belief: Float[Tensor, "thing region"],
    frame: Float[Tensor, " dim"],
    around: Tensor | None,
    known: Calibration,
) -> InViewEvidence:
    """`around` is the mean of all the step's frames, which counts as much as this one."""
    evidence = InViewEvidence(
        step_shown=known.similarity(sought.step, frame if around is None else (frame + around) / 2),
        in_frame=known.similarity(sought.looks, frame),
        in_region=(belief * where.recognised).sum(1),
        detected=(belief * where.detected).sum(1),
        constant=torch.ones(()),
    )
    return InViewEvidence(*torch.broadcast_tensors(*evidence))


def _fit(similarity: Float[Tensor, "thing patch"], parts: FrameParts) -> Tensor:
    """The IoU of each box with a soft mask of the patches that stand out.

    Blank patches are left out: a vision transformer keeps notes on the whole picture in them.
    """
    mask = (3 * (F.layer_norm(similarity, similarity.shape[1:]) - 0.7)).sigmoid() * parts.texture
    shared = mask @ parts.cover.T
    return shared / (parts.cover.sum(1) + mask.sum(1, keepdim=True) - shared)
