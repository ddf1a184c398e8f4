"""open_clip: vectors of frames, of regions and of English text, in one space."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.errors import CookrefError
from cookref.runtime.device import device, frozen_dtype, loaded_once
from cookref.runtime.hub import model_folder
from cookref.video.pictures import Picture, from_jpeg
from cookref.vision.blocks import FrozenBlock, SummaryBlock, at_fastest
from cookref.vision.params import FrameFeatureParams
from cookref.vision.pixels import Preprocessing, fitted_batches

_WEIGHTS = "open_clip_model.safetensors"
_PATCH_MAP_GRID = (9, 16)


class Clip:
    def __init__(self, params: FrameFeatureParams) -> None:
        import open_clip
        from safetensors.torch import load_file

        if params.architecture not in open_clip.list_models():
            raise CookrefError(
                f"open_clip has no {params.architecture}. "
                "Use siglip, or one such as ViT-B-32-quickgelu."
            )
        config = open_clip.get_model_config(params.architecture)
        if not _is_plain(config):
            raise CookrefError(
                f"{params.architecture} is not built of open_clip's own ViT and causal text "
                "encoder. Use siglip, or one such as ViT-B-32-quickgelu."
            )
        tensors = load_file(model_folder(params.weights, _WEIGHTS) / _WEIGHTS)
        # Built without memory, so that no time goes on random weights and none can remain.
        with torch.device("meta"):
            self.model = open_clip.CLIP(**config)
        try:
            self.model.load_state_dict(
                {k: v.to(device(), frozen_dtype()) for k, v in tensors.items()}, assign=True
            )
        except RuntimeError:
            raise CookrefError(
                f"{params.weights} is no {params.architecture}. "
                "Give its own architecture in frame_features.architecture."
            ) from None
        length = self.model.context_length
        self.model.attn_mask = torch.full((length, length), -torch.inf, device=device()).triu(1)
        self.model.eval().requires_grad_(False)
        visual = self.model.visual
        self._preprocessing = Preprocessing.of_open_clip(params.weights, visual.image_size[0])
        if config.get("quick_gelu") and getattr(visual, "pool_type", None) == "tok":
            *blocks, last = visual.transformer.resblocks
            example = visual._embeds(self._preprocessing.example(visual.image_size[0]))
            frozen = at_fastest(map(FrozenBlock.of_open_clip, blocks), example)
            visual.transformer.resblocks = frozen.append(SummaryBlock(last))
        self._tokenize = cache(lambda: open_clip.get_tokenizer(params.architecture))
        self.width: int = self.model.visual.output_dim

    @torch.no_grad()
    def encode_frames(self, jpegs: Iterable[bytes]) -> Float[Tensor, "frame dim"]:
        prepare = self._preprocessing
        parts = [
            self.model.encode_image(prepare.pixels(squares)).float()
            for squares in fitted_batches(jpegs, prepare.fit, on_cpu=32, on_gpu=64)
        ]
        return F.normalize(torch.cat(parts)).cpu() if parts else torch.zeros(0, self.width)

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Float[Tensor, "text dim"]:
        tokens = self._tokenize()(list(texts)).to(device())
        ends = tokens.argmax(dim=1)
        model, vectors = self.model, torch.zeros(len(texts), self.width)
        # Attention is causal, so the padding to 77 tokens, most of the work, can be left out.
        for rows in ends.argsort(stable=True).split(256) if texts else ():
            length = int(ends[rows].max()) + 1
            x = model.token_embedding(tokens[rows, :length]) + model.positional_embedding[:length]
            x = model.transformer(x, attn_mask=model.attn_mask[:length, :length])
            last = model.ln_final(x[torch.arange(len(rows)), ends[rows]])
            vectors[rows.cpu()] = (last @ model.text_projection).float().cpu()
        return F.normalize(vectors)

    @torch.no_grad()
    def encode_regions(self, jpeg: bytes, boxes: Float[Tensor, "region xyxy"]) -> Tensor:
        """RegionCLIP's way: one pass over the frame, then RoIAlign. Boxes are fractions of it."""
        from torchvision.ops import roi_align

        rows, columns = _PATCH_MAP_GRID
        scaled = boxes * boxes.new_tensor([columns, rows, columns, rows])
        pooled = roi_align(self._patch_map(from_jpeg(jpeg)), [scaled], output_size=1, aligned=True)
        return F.normalize(pooled.flatten(1))

    def _patch_map(self, frame: Picture) -> Float[Tensor, "1 dim row column"]:
        visual, (rows, columns) = self.model.visual, _PATCH_MAP_GRID
        side, prepare = visual.patch_size[0], self._preprocessing
        patches = visual.conv1(
            prepare.pixels([prepare.stretch(frame, columns * side, rows * side)])
        )
        grid = visual.positional_embedding[1:].T.reshape(1, -1, *visual.grid_size).float()
        patches = patches + F.interpolate(grid, (rows, columns), mode="bicubic").to(patches.dtype)
        summary = visual.class_embedding + visual.positional_embedding[0]
        x = visual.ln_pre(torch.cat([summary[None, None], patches.flatten(2).mT], dim=1))
        *blocks, last = visual.transformer.resblocks
        for block in blocks:
            x = block(x)
        # CLIP aligned only what the last attention hands on, so each patch takes that path alone.
        last = last.block if isinstance(last, SummaryBlock) else last
        attention = last.attn
        projected = F.linear(last.ln_1(x), attention.in_proj_weight, attention.in_proj_bias)
        values = projected.chunk(3, dim=-1)[2]
        aligned = visual.ln_post(attention.out_proj(values[:, 1:])) @ visual.proj
        return F.normalize(aligned.float(), dim=-1).mT.reshape(1, -1, rows, columns).cpu()


def _is_plain(config: dict[str, Any]) -> bool:
    vision, text = config["vision_cfg"], config["text_cfg"]
    is_vit = isinstance(vision.get("layers"), int) and "timm_model_name" not in vision
    is_causal = "hf_model_name" not in text and not text.get("no_causal_mask")
    return is_vit and is_causal and not config.get("custom_text")


load_clip = loaded_once(Clip)
