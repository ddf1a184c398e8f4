"""SigLIP: vectors of frames, of their parts and of English text, in one space."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from tokenizers import Tokenizer
from torch import Tensor

from cookref.runtime.device import device, loaded_once
from cookref.runtime.hub import model_folder
from cookref.video.pictures import Picture, from_jpeg
from cookref.vision.pixels import Preprocessing, fitted_batches
from cookref.vision.pretrained import load_pretrained

_MASKED = 1e-12
_FAINT = 4  # Of 255.


class Parts(NamedTuple):
    """One frame's unit vectors: of all of it, of each box and of each patch."""

    whole: Float[Tensor, " dim"]
    boxes: Float[Tensor, "box dim"]
    patches: Float[Tensor, "patch dim"]
    cover: Float[Tensor, "box patch"]  # The share of each patch that lies in each box.
    attention: Float[Tensor, " patch"]  # How much of `whole` each patch makes.
    texture: Float[Tensor, " patch"]  # From 0 for a blank patch toward 1.


class Siglip:
    def __init__(self, model: str) -> None:
        self._model = load_pretrained("SiglipModel", model)
        self._preprocessing = Preprocessing.of_transformers(model)
        self._tokenizer = Tokenizer.from_file(
            str(model_folder(model, "tokenizer.json") / "tokenizer.json")
        )
        # A text's vector is read at the last position, so none of the padding can be left out.
        length = self._model.config.text_config.max_position_embeddings
        self._tokenizer.enable_truncation(length)
        self._tokenizer.enable_padding(length=length, pad_id=self._tokenizer.token_to_id("</s>"))
        self.width: int = self._model.config.vision_config.hidden_size

    @torch.no_grad()
    def encode_frames(self, jpegs: Iterable[bytes]) -> Float[Tensor, "frame dim"]:
        prepare = self._preprocessing
        parts = [
            self._model.vision_model(prepare.pixels(squares)).pooler_output.float()
            for squares in fitted_batches(jpegs, prepare.fit, on_cpu=1, on_gpu=64)
        ]
        return F.normalize(torch.cat(parts)).cpu() if parts else torch.zeros(0, self.width)

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Float[Tensor, "text dim"]:
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        if not row_of:
            return torch.zeros(0, self.width)
        tokens = torch.tensor([own.ids for own in self._tokenizer.encode_batch(list(row_of))])
        parts = [self._model.text_model(own.to(device())).pooler_output for own in tokens.split(16)]
        return F.normalize(torch.cat(parts).float()).cpu()[[row_of[text] for text in texts]]

    def encode_regions(self, jpeg: bytes, xyxy: Float[Tensor, "box 4"]) -> Tensor:
        return self.encode_parts(jpeg, xyxy).boxes

    @torch.no_grad()
    def encode_parts(self, jpeg: bytes, xyxy: Float[Tensor, "box 4"]) -> Parts:
        """One pass serves all: SigLIP pools patches by attention, which can be kept to a part."""
        prepare, vision = self._preprocessing, self._model.vision_model
        picture, cells = prepare.fit(from_jpeg(jpeg)), prepare.side // vision.config.patch_size
        hidden, cover = vision(prepare.pixels([picture])).last_hidden_state, _cover(xyxy, cells)
        patches = cover.shape[1]
        masks = torch.cat([torch.ones(1, patches), cover, torch.eye(patches)])
        head, bias = vision.head, (masks + _MASKED).log().to(hidden)
        probes = head.probe.expand(1, len(masks), -1)
        pooled, weights = head.attention(probes, hidden, hidden, attn_mask=bias)
        vectors = F.normalize((pooled + head.mlp(head.layernorm(pooled)))[0].float()).cpu()
        whole, boxes, alone = vectors.split([1, len(cover), patches])
        attention = weights[0, 0].float().cpu()
        return Parts(whole[0], boxes, alone, cover, attention, _texture(picture, cells))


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
