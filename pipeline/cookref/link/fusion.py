"""Ways to let each step's picture into the linker.

A fusion adds a term to the first layer of the pair scorer, which equals concatenating its
features to the pair vector. A step without video has a zero picture.
"""

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.link.batch import Batch
from cookref.link.layers import Linear
from cookref.link.ops import group_mean, pick


class FrameCos(nn.Module):
    """MMAR's equation 2: the similarity of the two steps' pictures."""

    def __init__(self, members: int, picture_width: int, width: int) -> None:
        super().__init__()
        self.project = Linear(members, 1, width, bias=False)

    def forward(
        self,
        pictures: Float[Tensor, "1 step dim"],
        anaphor: Int[Tensor, " pair"],
        antecedent: Tensor,
    ) -> Tensor:
        return self.project((pick(pictures, anaphor) * pick(pictures, antecedent)).sum(2, True))


class FrameSpan(nn.Module):
    """MMAR's equation 3: each span's own picture, beside its words."""

    def __init__(self, members: int, picture_width: int, width: int) -> None:
        super().__init__()
        self.project = Linear(members, picture_width, 2 * width, bias=False)
        # Start as a difference of the two pictures, so that "the same thing" is easy to learn.
        start = torch.randn(members, picture_width, width) / 2
        self.project.weight.data = torch.cat([start, -start], dim=2)

    def forward(
        self,
        pictures: Float[Tensor, "1 step dim"],
        anaphor: Int[Tensor, " pair"],
        antecedent: Tensor,
    ) -> Tensor:
        as_anaphor, as_antecedent = self.project(pictures).chunk(2, dim=2)
        return pick(as_anaphor, anaphor) + pick(as_antecedent, antecedent)


FUSIONS: dict[str, type[FrameCos | FrameSpan]] = {
    "frame_cos": FrameCos,
    "frame_span": FrameSpan,
    "video_xclip": FrameSpan,
    "video_git": FrameSpan,
}


def centred_pictures(batch: Batch) -> Float[Tensor, "1 step dim"]:
    """Unit vectors of what sets each step apart from the rest of its video."""
    pictures, recipe, seen = batch.pictures, batch.step_recipe, batch.pictures[0].any(dim=1)
    means = group_mean(pictures[:, seen], recipe[seen], len(batch.examples))
    return F.normalize((pictures - pick(means, recipe)) * seen[:, None], dim=2, eps=1e-4)
