"""Measures of boxes, given as (left, top, right, bottom) fractions of the frame on the last axis.

They take NumPy arrays and torch tensors alike, so that scoring needs no torch.
"""

from typing import Any


def area(boxes: Any) -> Any:
    return (boxes[..., 2:] - boxes[..., :2]).clip(min=0).prod(-1)


def off_centre(boxes: Any) -> Any:
    """The squared distance from the middle of the frame."""
    return (((boxes[..., :2] + boxes[..., 2:]) / 2 - 0.5) ** 2).sum(-1)


def iou(a: Any, b: Any) -> Any:
    """Intersection over union; the leading axes broadcast."""
    sides = a[..., 2:].clip(max=b[..., 2:]) - a[..., :2].clip(min=b[..., :2])
    shared = sides.clip(min=0).prod(-1)
    return shared / (area(a) + area(b) - shared + 1e-9)
