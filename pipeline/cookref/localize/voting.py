"""From belief in regions to boxes: near-copies vote, and a step's things are kept apart."""

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float, Int
from torch import Tensor

from cookref.vision.geometry import iou

SAME_OBJECT_IOU = 0.4
_SAME_BOX_IOU = 0.85  # Less is allowed: oil nearly fills its pan.
_BEAM = 64


def vote(
    belief: Float[Tensor, "thing region"],
    xyxy: Float[Tensor, "region 4"],
    same_object_iou: float = SAME_OBJECT_IOU,
) -> tuple[Float[Tensor, "thing region 4"], Float[Tensor, "thing region"]]:
    """Each region averaged with those that it overlaps, and the belief that it would be right."""
    overlaps = iou(xyxy[:, None], xyxy)
    neighbours = (overlaps > same_object_iou) | torch.eye(len(xyxy), device=xyxy.device).bool()
    weights = F.normalize((belief[:, None] + 1e-9) * neighbours, p=1, dim=2)
    return weights @ xyxy, belief @ ((overlaps - 0.5) * 10).sigmoid()


def choose_together(
    boxes: Float[Tensor, "thing region 4"],
    worth: Float[Tensor, "thing region"],
    apart: Bool[Tensor, "thing thing"],
) -> Int[Tensor, " thing"]:
    """The regions of most worth in all, such that no two things that are apart get one box.

    Each is worth at most 1.
    """
    order = worth.amax(1).argsort(descending=True, stable=True)
    beams, totals, regions = torch.zeros(1, 0, dtype=torch.long), torch.zeros(1), worth.shape[1]
    for done, thing in enumerate(order):
        overlaps = iou(boxes[order[:done], beams][:, :, None], boxes[thing])
        clashes = (overlaps > _SAME_BOX_IOU) & apart[thing, order[:done], None]
        gains = worth[thing] - len(order) * clashes.sum(1)
        totals, best = (totals[:, None] + gains).flatten().topk(min(_BEAM, gains.numel()))
        beams = torch.cat([beams[best // regions], (best % regions)[:, None]], dim=1)
    return beams[0, order.argsort()]
