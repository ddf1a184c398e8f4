"""The evidence that the default localizer weighs: where each thing is, and whether it is there."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.localize.calibration import Calibration
from cookref.vision.geometry import area, off_centre, share_inside
from cookref.vision.regions import Regions
from cookref.vision.siglip import Parts


class Sought(NamedTuple):
    """A step's things, a row each. A vector is zero where the recipe does not say."""

    words: Float[Tensor, "thing region_dim"]
    vessel: Float[Tensor, "thing region_dim"]
    looks: Float[Tensor, "thing frame_dim"]  # The same words, for the frame encoder.
    step: Float[Tensor, "thing frame_dim"]
    history: Float[Tensor, "thing frame_dim"]  # The last step that did something to it.
    is_food: Float[Tensor, " thing"]


class Where(NamedTuple):
    """Each is by thing and region."""

    detected: Tensor
    detected_surely: Tensor  # So that a clear sighting outweighs any guess from place and size.
    like_food: Tensor
    like_vessel: Tensor
    recognised: Tensor  # By the frame encoder.
    outlined: Tensor  # How well the box fits the patches that look most like the thing.
    attended: Tensor
    holds_parts: Tensor  # As a heap of onions holds the boxes of single ones.
    off_centre: Tensor
    size: Tensor
    size_squared: Tensor
    size_among_foods: Tensor
    at_edges: Tensor
    in_its_vessel: Tensor
    like_its_history: Tensor


class InView(NamedTuple):
    """Each is by thing."""

    step_shown: Tensor
    in_frame: Tensor
    in_region: Tensor
    detected: Tensor
    best_detected: Tensor  # Of all the step's things.
    constant: Tensor


def where_cues(sought: Sought, regions: Regions, parts: Parts, known: Calibration) -> Where:
    xyxy, is_food = regions.xyxy, sought.is_food[:, None]
    detected, size = regions.logits(sought.words), (area(xyxy) + 1e-4).log()
    inside = share_inside(xyxy[:, None], xyxy) > 0.8
    is_part = (inside & (area(xyxy)[:, None] < 0.7 * area(xyxy))).float()
    vessel = (regions.logits(sought.vessel) + regions.objectness).softmax(1)
    cues = Where(
        detected=detected,
        detected_surely=10 * detected.sigmoid(),
        like_food=is_food * regions.logits(known.food[None]),
        like_vessel=(1 - is_food) * regions.logits(known.vessels).amax(0),
        recognised=known.share(sought.looks, parts.boxes),
        outlined=5 * _fit(known.share(sought.looks, parts.patches), parts.cover),
        attended=(parts.cover @ parts.attention + 1e-4).log(),
        holds_parts=3 * detected.softmax(1) @ is_part,
        off_centre=10 * off_centre(xyxy),
        size=size,
        size_squared=size.square() / 4,
        size_among_foods=size * is_food * is_food.sum().log1p(),
        at_edges=((xyxy - 0.5).abs() > 0.48).float().sum(1),
        in_its_vessel=3 * sought.vessel.any(1, keepdim=True) * (vessel @ inside.T.float()),
        like_its_history=known.likeness(sought.history, parts.boxes),
    )
    return Where(*torch.broadcast_tensors(*cues))


def in_view_cues(
    sought: Sought,
    where: Where,
    belief: Float[Tensor, "thing region"],
    frame: Float[Tensor, " dim"],
    around: Tensor | None,
    known: Calibration,
) -> InView:
    """`around` is the mean of all the step's frames, which counts as much as this one."""
    detected = (belief * where.detected).sum(1)
    cues = InView(
        step_shown=known.likeness(sought.step, frame if around is None else (frame + around) / 2),
        in_frame=known.likeness(sought.looks, frame),
        in_region=(belief * where.recognised).sum(1),
        detected=detected,
        best_detected=detected.max(),
        constant=torch.ones(()),
    )
    return InView(*torch.broadcast_tensors(*cues))


def _fit(likeness: Float[Tensor, "thing patch"], cover: Float[Tensor, "box patch"]) -> Tensor:
    """The IoU of each box with a soft mask of the patches that stand out."""
    mask = (3 * (F.layer_norm(likeness, likeness.shape[1:]) - 0.7)).sigmoid()
    shared = mask @ cover.T
    return shared / (cover.sum(1) + mask.sum(1, keepdim=True) - shared)
