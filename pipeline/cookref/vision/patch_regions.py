"""The picture side of OWL-ViT, which gives each patch a box and a vector.

A picture of any shape lies at the top left of a square canvas, as in OWL-ViT's training. Squeezing
all the canvas's positions onto it, as transformers does, makes boxes too tall.
"""

from math import isqrt
from typing import Any

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.runtime.eight_bits import use_eight_bits
from cookref.runtime.kernels import frozen_linear
from cookref.vision.blocks import FrozenBlock, at_fastest
from cookref.vision.pretrained import layers_in_turn

_LAYERS = "owlvit.vision_model.encoder.layers"
_LAST_LAYERS = "dense2", "logit_shift", "logit_scale"


class PatchRegions(nn.Module):
    def __init__(self, model: Any, name: str, example: Float[Tensor, "1 rgb side side"]) -> None:
        """It takes apart `model`, which was loaded from `name`."""
        super().__init__()
        self.vision, self.heads = model.owlvit.vision_model, model
        del model.owlvit
        self.patch_side: int = self.vision.config.patch_size
        self.learnt_canvas: int = self.vision.config.image_size // self.patch_side
        # As a linear layer, the convolution can run in 8 bits.
        kernels = self.vision.embeddings.patch_embedding.weight.permute(0, 2, 3, 1).flatten(1)
        self.embed = frozen_linear(kernels, kernels.new_zeros(len(kernels)))
        del self.vision.embeddings.patch_embedding
        # bfloat16 would round a box's corners by several pixels.
        self.heads.box_head.dense2.float()
        canvas = example.shape[2] // self.patch_side
        layers = layers_in_turn(self.vision.encoder.layers, name, _LAYERS)
        blocks = map(FrozenBlock.of_transformers, layers)
        self.vision.encoder.layers = at_fastest(blocks, self._tokens(example, canvas))
        use_eight_bits(self, lambda: self(example, canvas), keep=_LAST_LAYERS)

    @torch.no_grad()
    def forward(
        self, pixels: Float[Tensor, "frame rgb height width"], canvas: int
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each patch's box, unit vector, scale and shift. `canvas` is counted in patches."""
        boxes, classes, vision = self.heads.box_head, self.heads.class_head, self.vision
        rows, columns = (length // self.patch_side for length in pixels.shape[2:])
        tokens = vision.encoder(self._tokens(pixels, canvas)).last_hidden_state
        tokens = vision.post_layernorm(tokens)
        patches = self.heads.layer_norm(tokens[:, 1:] * tokens[:, :1])
        hidden = F.gelu(boxes.dense1(F.gelu(boxes.dense0(patches)))).float()
        bias = _corner(self.heads.compute_box_bias(canvas, canvas), rows, columns).to(hidden)
        centre, size = (boxes.dense2(hidden) + bias).sigmoid().chunk(2, dim=-1)
        corners = torch.cat([centre - size / 2, centre + size / 2], dim=-1)
        return (
            (corners * corners.new_tensor([canvas / columns, canvas / rows] * 2)).clamp(0, 1),
            F.normalize(classes.dense0(patches).float(), dim=-1),
            F.elu(classes.logit_scale(patches)[..., 0].float()) + 1,
            classes.logit_shift(patches)[..., 0].float(),
        )

    def _tokens(self, pixels: Tensor, canvas: int) -> Float[Tensor, "frame token dim"]:
        learnt, side = self.vision.embeddings, self.patch_side
        patches = pixels.unfold(2, side, side).unfold(3, side, side).movedim(1, -1).flatten(3)
        as_many = torch.empty(1, 1 + canvas**2, learnt.embed_dim, device="meta")
        (positions,) = learnt.interpolate_pos_encoding(as_many, canvas * side, canvas * side)
        placed = self.embed(patches).flatten(1, 2) + _corner(positions[1:], *patches.shape[1:3])
        summary = (learnt.class_embedding + positions[0]).expand(len(placed), 1, -1)
        return self.vision.pre_layernorm(torch.cat([summary, placed], dim=1))


def _corner(square: Float[Tensor, "cell dim"], rows: int, columns: int) -> Tensor:
    return square.unflatten(0, (isqrt(len(square)), -1))[:rows, :columns].flatten(0, 1)
