"""OWL-ViT: boxes and text-aligned vectors from one pass over a frame."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.runtime.device import device, loaded_once
from cookref.runtime.hub import model_folder
from cookref.video.pictures import Picture
from cookref.vision.blocks import FrozenBlock
from cookref.vision.geometry import off_centre
from cookref.vision.pixels import Preprocessing, fitted_batches
from cookref.vision.pretrained import load_pretrained
from cookref.vision.regions import Regions

# OWL-ViT has no objectness head. A region's best match among these stands in for one.
KITCHEN = (
    "food", "an ingredient", "a vegetable", "meat", "a liquid", "a spice", "dough", "sauce",
    "a bowl", "a pan", "a plate", "a bottle", "a kitchen utensil", "an oven",
)  # fmt: skip
_CENTRE_WEIGHT = 3.0
_DUPLICATE_IOU = 0.85


class Detector:
    def __init__(self, model: str) -> None:
        from transformers import CLIPTokenizer

        files = model_folder(model, "vocab.json", "merges.txt", "tokenizer_config.json")
        self._tokenizer = CLIPTokenizer.from_pretrained(files)
        self._model = load_pretrained("OwlViTForObjectDetection", model)
        self._preprocessing = Preprocessing.of_transformers(model)
        # bfloat16 would round a box's corners by several pixels.
        self._model.box_head.dense2.float()
        vision = self._model.owlvit.vision_model
        if vision.config.hidden_act == "quick_gelu":
            layers = map(FrozenBlock.of_transformers, vision.encoder.layers)
            vision.encoder.layers = nn.ModuleList(layers)

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Float[Tensor, "text dim"]:
        clip = self._model.owlvit
        vectors = torch.zeros(len(texts), clip.config.projection_dim)
        longest = clip.config.text_config.max_position_embeddings
        by_length = torch.tensor([len(text) for text in texts]).argsort(stable=True)
        for rows in by_length.split(256) if texts else ():
            own = [texts[row] for row in rows]
            tokens = self._tokenizer(
                own, padding=True, truncation=True, max_length=longest, return_tensors="pt"
            )
            pooled = clip.text_model(**tokens.to(device())).pooler_output
            vectors[rows] = clip.text_projection(pooled).float().cpu()
        return F.normalize(vectors)

    def propose(self, jpegs: Sequence[bytes], pixels: int, top_k: int) -> Iterator[Regions]:
        from torchvision.ops import nms

        square = partial(self._preprocessing.stretch, width=pixels, height=pixels)
        for frames in fitted_batches(jpegs, square, on_cpu=1, on_gpu=16):
            every = [column.cpu() for column in self._detect(frames)]
            for own in map(Regions._make, zip(*every, strict=True)):
                kept = nms(own.xyxy, own.objectness, _DUPLICATE_IOU)[:top_k]
                yield Regions(*(column[kept] for column in own))

    @torch.no_grad()
    def _detect(self, frames: Sequence[Picture]) -> Regions:
        model, boxes, classes = self._model, self._model.box_head, self._model.class_head
        grid, _ = model.image_embedder(
            self._preprocessing.pixels(frames), interpolate_pos_encoding=True
        )
        patches = grid.flatten(1, 2)
        hidden = F.gelu(boxes.dense1(F.gelu(boxes.dense0(patches)))).float()
        bias = model.compute_box_bias(*grid.shape[1:3]).to(device())
        centre, size = (boxes.dense2(hidden) + bias).sigmoid().chunk(2, dim=-1)
        xyxy = torch.cat([centre - size / 2, centre + size / 2], dim=-1).clamp(0, 1)
        vector = F.normalize(classes.dense0(patches).float(), dim=-1)
        shift = classes.logit_shift(patches)[..., 0].float()
        scale = F.elu(classes.logit_scale(patches)[..., 0].float()) + 1
        likeliest = ((vector @ self._kitchen.T).amax(-1) + shift) * scale
        return Regions(xyxy, likeliest - _CENTRE_WEIGHT * off_centre(xyxy), vector, scale, shift)

    @cached_property
    def _kitchen(self) -> Tensor:
        return self.encode_texts(KITCHEN).to(device())


load_detector = loaded_once(Detector)
