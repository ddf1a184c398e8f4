"""OWL-ViT: boxes and text-aligned vectors from one pass over a frame."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.runtime.device import device, frozen_dtype, loaded_once
from cookref.runtime.hub import model_folder
from cookref.video.pictures import Picture
from cookref.vision.geometry import off_centre
from cookref.vision.params import RegionParams
from cookref.vision.patch_regions import PatchRegions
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
# Of a square's patches: 24 by 14 for a wide frame. With fewer, boxes fit less well.
_OWN_SHARE = 7 / 12
_EXAMPLE_SIDE = 256


class Detector:
    def __init__(self, model: str) -> None:
        from transformers import CLIPTokenizer

        files = model_folder(model, "vocab.json", "merges.txt", "tokenizer_config.json")
        self._tokenizer = CLIPTokenizer.from_pretrained(files)
        self._preprocessing = Preprocessing.of_transformers(model)
        whole = load_pretrained("OwlViTForObjectDetection", model, dtype=frozen_dtype())
        self._text, self._projection = whole.owlvit.text_model, whole.owlvit.text_projection
        self._regions = PatchRegions(whole, model, self._preprocessing.example(_EXAMPLE_SIDE))

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Float[Tensor, "text dim"]:
        vectors = torch.zeros(len(texts), self._projection.out_features)
        longest = self._text.config.max_position_embeddings
        by_length = torch.tensor([len(text) for text in texts]).argsort(stable=True)
        for rows in by_length.split(256) if texts else ():
            own = [texts[row] for row in rows]
            tokens = self._tokenizer(
                own, padding=True, truncation=True, max_length=longest, return_tensors="pt"
            )
            pooled = self._text(**tokens.to(device())).pooler_output
            vectors[rows] = self._projection(pooled).float().cpu()
        return F.normalize(vectors)

    def propose(self, jpegs: Iterable[bytes], params: RegionParams) -> Iterator[Regions]:
        from torchvision.ops import nms

        patch, is_square = self._regions.patch_side, params.shape == "square"
        side = params.pixels // patch
        canvas = side if is_square else max(side, self._regions.learnt_canvas)

        def fit(picture: Picture) -> Picture:
            rows, columns = (side, side) if is_square else _own_grid(picture, side)
            return self._preprocessing.stretch(picture, columns * patch, rows * patch)

        for frames in fitted_batches(jpegs, fit, on_cpu=1, on_gpu=16):
            every = [column.cpu() for column in self._detect(frames, canvas)]
            for own in map(Regions._make, zip(*every, strict=True)):
                kept = nms(own.xyxy, own.objectness, _DUPLICATE_IOU)[: params.top_k]
                yield Regions(*(column[kept] for column in own))

    def _detect(self, frames: Sequence[Picture], canvas: int) -> Regions:
        xyxy, vector, scale, shift = self._regions(self._preprocessing.pixels(frames), canvas)
        likeliest = ((vector @ self._kitchen.T).amax(-1) + shift) * scale
        return Regions(xyxy, likeliest - _CENTRE_WEIGHT * off_centre(xyxy), vector, scale, shift)

    @cached_property
    def _kitchen(self) -> Tensor:
        return self.encode_texts(KITCHEN).to(device())


def _own_grid(picture: Picture, side: int) -> tuple[int, int]:
    """Rows and columns of patches in a picture's shape, and no more than `side` of either."""
    height, width = picture.shape[:2]
    scale = side * (_OWN_SHARE / (height * width)) ** 0.5
    rows, columns = (min(max(round(scale * length), 1), side) for length in (height, width))
    return rows, columns


load_detector = loaded_once(Detector)
