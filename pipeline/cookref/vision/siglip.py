"""SigLIP: vectors of frames, of their parts and of English text, in one space."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import tee
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from tokenizers import Tokenizer
from torch import Tensor

from cookref.runtime.device import device, frozen_dtype, loaded_once
from cookref.runtime.eight_bits import use_eight_bits
from cookref.runtime.hub import model_folder
from cookref.store.hashing import bytes_digest
from cookref.video.pictures import Picture, from_jpeg
from cookref.vision.blocks import FrozenBlock, at_fastest
from cookref.vision.pixels import Preprocessing, fitted_batches
from cookref.vision.pretrained import layers_in_turn, load_pretrained

_MASKED = 1e-12
_FAINT = 4  # Of 255.
_FRAMES_REMEMBERED = 320  # Those of twenty minutes, in 100 MB.
_EXAMPLE_TEXT = "chop two onions, fry them in a pan of hot oil until golden, and add the rice"


class FrameParts(NamedTuple):
    """One frame's unit vectors: of all of it, of each box and of each patch."""

    whole: Float[Tensor, " dim"]
    boxes: Float[Tensor, "box dim"]
    patches: Float[Tensor, "patch dim"]
    cover: Float[Tensor, "box patch"]  # The share of each patch that lies in each box.
    attention: Float[Tensor, " patch"]  # How much of `whole` each patch makes.
    texture: Float[Tensor, " patch"]  # From 0 for a blank patch toward 1.


class Siglip:
    """Each side is loaded when it is first needed. Only English needs that for text."""

    def __init__(self, model: str) -> None:
        self._name, self._preprocessing = model, Preprocessing.of_transformers(model)
        # Key frames are among those that were just encoded, and so need no second pass.
        self._recent: OrderedDict[str, Tensor] = OrderedDict()

    @property
    def width(self) -> int:
        return int(self._vision.config.hidden_size)

    @torch.no_grad()
    def encode_frames(self, jpegs: Iterable[bytes]) -> Float[Tensor, "frame dim"]:
        jpegs, copies = tee(jpegs)
        vectors = [torch.zeros(0, self.width)]
        for squares in fitted_batches(jpegs, self._preprocessing.fit, on_cpu=1, on_gpu=64):
            hidden = self._hidden(squares)
            for own, jpeg in zip(hidden, copies, strict=False):
                self._remember(jpeg, own)
            vectors.append(self._pooled(hidden, torch.ones(1, hidden.shape[1]))[0][:, 0])
        return torch.cat(vectors)

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Float[Tensor, "text dim"]:
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        if not row_of:
            return torch.zeros(0, self.width)
        tokenize, model = self._text
        parts = [model(own).pooler_output for own in tokenize(list(row_of)).split(16)]
        return F.normalize(torch.cat(parts).float()).cpu()[[row_of[text] for text in texts]]

    def encode_regions(self, jpeg: bytes, xyxy: Float[Tensor, "box 4"]) -> Tensor:
        return self.encode_parts(jpeg, xyxy).boxes

    @torch.no_grad()
    def encode_parts(self, jpeg: bytes, xyxy: Float[Tensor, "box 4"]) -> FrameParts:
        """One pass serves all: SigLIP pools patches by attention, which can be kept to a part."""
        picture = self._preprocessing.fit(from_jpeg(jpeg))
        known = self._recent.get(bytes_digest(jpeg))
        hidden = self._hidden([picture]) if known is None else known[None]
        patches, cells = hidden.shape[1], len(picture) // self._vision.config.patch_size
        cover = _cover(xyxy, cells)
        masks = torch.cat([torch.ones(1, patches), cover, torch.eye(patches)])
        (vectors,), (weights,) = self._pooled(hidden, masks)
        whole, boxes, alone = vectors.split([1, len(cover), patches])
        return FrameParts(whole[0], boxes, alone, cover, weights[0], _texture(picture, cells))

    def _hidden(self, squares: Sequence[Picture]) -> Float[Tensor, "frame patch dim"]:
        vision = self._vision
        embedded = vision.embeddings(self._preprocessing.pixels(squares))
        return vision.post_layernorm(vision.encoder(embedded).last_hidden_state).half()

    def _pooled(
        self, hidden: Float[Tensor, "frame patch dim"], masks: Float[Tensor, "part patch"]
    ) -> tuple[Float[Tensor, "frame part dim"], Float[Tensor, "frame part patch"]]:
        """Each part's unit vector, and how much of it each patch makes."""
        head = self._vision.head
        hidden, bias = hidden.to(head.probe), (masks + _MASKED).log().to(head.probe)
        probes = head.probe.expand(len(hidden), len(masks), -1)
        pooled, weights = head.attention(probes, hidden, hidden, attn_mask=bias)
        vectors = (pooled + head.mlp(head.layernorm(pooled))).float()
        return F.normalize(vectors, dim=2).cpu(), weights.float().cpu()

    def _remember(self, jpeg: bytes, hidden: Tensor) -> None:
        self._recent[bytes_digest(jpeg)] = hidden.to("cpu", copy=True)
        if len(self._recent) > _FRAMES_REMEMBERED:
            self._recent.popitem(last=False)

    @cached_property
    def _vision(self) -> Any:
        example = self._preprocessing.example(self._preprocessing.side)
        vision = self._readied(self._load("SiglipVisionModel"), "vision_model", example)
        # Of the pooling, this is most of the work for a key frame's 250 parts.
        use_eight_bits(vision.head.mlp, lambda: vision(example))
        return vision

    @cached_property
    def _text(self) -> tuple[Callable[[list[str]], Tensor], Any]:
        model = self._load("SiglipTextModel")
        file = model_folder(self._name, "tokenizer.json") / "tokenizer.json"
        tokenizer, length = Tokenizer.from_file(str(file)), model.config.max_position_embeddings
        # A text's vector is read at the last position, so none of the padding can be left out.
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id("</s>"))

        def tokenize(texts: list[str]) -> Tensor:
            return torch.tensor([own.ids for own in tokenizer.encode_batch(texts)], device=device())

        return tokenize, self._readied(model, "text_model", tokenize([_EXAMPLE_TEXT]))

    def _load(self, side: str) -> Any:
        return load_pretrained(side, self._name, dtype=frozen_dtype())

    def _readied(self, side: Any, name: str, example: Tensor) -> Any:
        layers = layers_in_turn(side.encoder.layers, self._name, f"{name}.encoder.layers")
        blocks = map(FrozenBlock.of_transformers, layers)
        side.encoder.layers = at_fastest(blocks, side.embeddings(example))
        return side


def _texture(picture: Picture, cells: int) -> Float[Tensor, " patch"]:
    grid = torch.from_numpy(picture).float().unflatten(1, (cells, -1)).unflatten(0, (cells, -1))
    deviation = grid.std(dim=(1, 3)).mean(2).flatten()
    return deviation / (deviation + _FAINT)


def _cover(xyxy: Float[Tensor, "box 4"], cells: int) -> Float[Tensor, "box patch"]:
    edges, corners = torch.arange(cells), xyxy[..., None] * cells
    across, down = (
        (corners[:, 2:].minimum(edges + 1) - corners[:, :2].maximum(edges)).clamp(min=0).unbind(1)
    )
    return (down[:, :, None] * across[:, None]).flatten(1)


load_siglip = loaded_once(Siglip)
