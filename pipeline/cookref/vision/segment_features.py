"""One vector per step from a video encoder: X-CLIP or GIT, mean-pooled."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from cookref.recipe.records import Segment
from cookref.runtime.device import loaded_once
from cookref.video.pictures import from_jpeg
from cookref.video.store import read_jpegs, sampled_times
from cookref.vision.glances import spread
from cookref.vision.pixels import Preprocessing
from cookref.vision.pretrained import load_pretrained
from cookref.vision.step_store import STEP_VECTORS

# The published GITs for video spell a name as transformers did when they were converted.
_GIT_NAMES = {"img_temperal_embedding": "img_temporal_embedding"}


class SegmentEncoder:
    def __init__(self, fusion: str, model: str, as_before: bool = False) -> None:
        """Models before format 4 learnt `as_before`: on CLIP's pixels, and frames in no order."""
        self.name, self._is_git, self._as_before = model, fusion == "video_git", as_before
        self._model = (
            load_pretrained("GitModel", model, _GIT_NAMES)
            if self._is_git
            else load_pretrained("XCLIPModel", model)
        )
        config = self._model.config
        side = config.vision_config.image_size
        self._preprocessing = (
            Preprocessing(side, side) if as_before else Preprocessing.of_transformers(model)
        )
        self._frames = (
            (config.num_image_with_embedding or 6)
            if self._is_git
            else config.vision_config.num_frames
        )
        self.width = config.vision_config.hidden_size if self._is_git else config.projection_dim

    @torch.no_grad()
    def encode(
        self,
        segments: Sequence[Segment | None],
        times: Sequence[float],
        jpegs: Mapping[float, bytes],
    ) -> Tensor:
        """Zeros for a segment with no frames."""
        vectors, prepare = torch.zeros(len(segments), self.width), self._preprocessing
        for row, segment in enumerate(segments):
            if segment and (inside := segment.among(times)):
                chosen = spread(times[inside.start : inside.stop], self._frames)
                pictures = [prepare.fit(from_jpeg(jpegs[time])) for time in chosen]
                pixels = prepare.pixels(pictures, self._model.dtype)
                vectors[row] = self._pooled(pixels).float().cpu()
        return F.normalize(vectors)

    def _pooled(self, pixels: Tensor) -> Tensor:
        model = self._model
        if self._is_git:
            patches = model.image_encoder(pixels).last_hidden_state.float()
            if model.config.num_image_with_embedding and not self._as_before:
                patches = patches + torch.cat(list(model.img_temporal_embedding))
            return patches.mean(dim=(0, 1))
        frames = model.visual_projection(model.vision_model(pixel_values=pixels).pooler_output)
        return model.mit(frames[None]).pooler_output[0]


load_segment_encoder = loaded_once(SegmentEncoder)


def write_segment_features(
    frames: Path,
    steps: Sequence[tuple[str | None, int, Segment | None]],
    fusion: str,
    model: str,
    path: Path,
) -> None:
    """`steps` are (language, number, segment). Translations share a segment, and so its vector."""
    encoder, times = load_segment_encoder(fusion, model), sampled_times(frames)
    languages, numbers, segments = zip(*steps, strict=True)
    distinct = list(dict.fromkeys(segments))
    jpegs = dict(zip(times, read_jpegs(frames, times), strict=True))
    encoded = encoder.encode(distinct, times, jpegs)
    vectors = encoded[list(map(distinct.index, segments))]
    STEP_VECTORS.write(
        path, {"language": languages, "step": numbers, "vector": vectors.numpy()}, encoder.name
    )
