"""The pretrained models that a run loads, fetched before any long work starts."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from cookref.corpus.params import DataParams
from cookref.link.params import ModelParams
from cookref.runtime.hub import MissingModelError, model_file
from cookref.text.params import TextFeatureParams
from cookref.vision.params import (
    FrameFeatureParams,
    RegionParams,
    SegmentFeatureParams,
    TextMapParams,
)

_WEIGHTS = ("model.safetensors",)


def fetch_models(sections: dict[str, Any]) -> None:
    """For the parsed params.yaml. Models that are in the cache need no network."""
    for param, model, weights in _needed(sections):
        if fault := _fault(model, weights):
            raise MissingModelError(f"{param} needs {model}, which cannot be had.\n{fault}")


def _needed(sections: dict[str, Any]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each param that asks for a model, the model, and the names that its weights may have."""
    data, fusion = DataParams.from_sections(sections), ModelParams.from_sections(sections).fusion
    # The default GIT is the likeliest to be missing, so it comes before the other downloads.
    if data.videos and fusion.startswith("video_"):
        encoder = getattr(SegmentFeatureParams.from_sections(sections), fusion)
        yield f"segment_features.{fusion}", encoder, _WEIGHTS
    encoder = TextFeatureParams.from_sections(sections).encoder
    yield "text_features.encoder", encoder, (*_WEIGHTS, "pytorch_model.bin")
    if data.videos:
        frames = FrameFeatureParams.from_sections(sections)
        weights = _WEIGHTS if frames.is_siglip else ("open_clip_model.safetensors",)
        yield "frame_features.weights", frames.weights, weights
        regions = RegionParams.from_sections(sections)
        if not regions.is_users_own or TextMapParams.from_sections(sections).source == "fitted":
            yield "regions.detector", regions.detector, _WEIGHTS
    if data.segments and "spoken_steps" in data.corpora:
        from cookref.speech.word_vectors import MODEL  # It loads torch.

        yield "The placing score of spoken_steps", MODEL, _WEIGHTS


@cache
def _fault(model: str, weights: tuple[str, ...]) -> str | None:
    try:
        if any(model_file(model, name) for name in weights):
            return None
    except MissingModelError as error:
        return str(error)
    return f"It has no {' or '.join(weights)}. Choose another model or folder."
