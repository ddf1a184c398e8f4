"""The model that a run starts with: a new one, or one that goes on from a saved model."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from cookref.corpus.conventions import SPOKEN
from cookref.errors import CookrefError
from cookref.link.batch import Example
from cookref.link.config import ModelConfig
from cookref.resolve.model import JointModel
from cookref.resolve.model_folder import read_config, read_weights
from cookref.text.checkpoint import Checkpoint
from cookref.train.speech_training import TALK_THRESHOLD


def initial_model(
    config: ModelConfig, examples: Sequence[Example], start: Path | None
) -> JointModel:
    known: dict[str, Tensor] = {}  # Each language's mean vector.
    seen = {example.recipe.id for example in examples}
    if start:
        earlier, weights = read_config(start), read_weights(start)
        known = dict(zip(earlier.languages, weights.pop("language_means"), strict=True))
        seen |= set(earlier.trained_on)
    for language in sorted({str(example.recipe.language) for example in examples}):
        own = [example for example in examples if example.recipe.language == language]
        known[language] = torch.stack([example.pieces.float().mean(0) for example in own]).mean(0)
    talk_threshold = earlier.talk_threshold if start else None
    if config.model.finds_verbs and any(own.convention in SPOKEN for own in examples):
        talk_threshold = TALK_THRESHOLD
    learnt = {
        "talk_threshold": talk_threshold,
        "languages": tuple(known),
        "trained_on": tuple(sorted(seen)),
        "knows_food": any(m.is_food is not None for e in examples for _, m in e.recipe.mentions())
        or bool(start and earlier.knows_food),
        "knows_lists": config.model.finds_verbs
        and (any(e.recipe.ingredients for e in examples) or bool(start and earlier.knows_lists)),
    }
    config = config.model_copy(update=learnt)
    model = JointModel(config, Checkpoint(config.text_features.encoder))
    model.language_means = torch.stack(list(known.values()))
    if start:
        _take_over(model, earlier, weights, start)
    return model


def _take_over(
    model: JointModel, earlier: ModelConfig, weights: dict[str, Tensor], start: Path
) -> None:
    """Only the parts that look at video or listen may be new, or left behind."""
    own = model.state_dict()
    same_encoder = earlier.text_features == model.config.text_features
    if not same_encoder or _text_shapes(own) != _text_shapes(weights):
        raise CookrefError(
            f"{start} has another encoder or shape than params.yaml asks for. "
            "Give `model` and `text_features` the values in its config.json."
        )
    fitting = {name: t for name, t in weights.items() if name in own and own[name].shape == t.shape}
    model.load_state_dict(fitting, strict=False)


def _text_shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    apart = ("localizers.", ".fusion.", "language_", "listener.")
    return {name: t.shape for name, t in tensors.items() if not any(own in name for own in apart)}
