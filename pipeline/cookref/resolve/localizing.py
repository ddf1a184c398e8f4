"""The localizer that a model folder asks for, and a recipe as that localizer reads it."""

from pathlib import Path

from torch import Tensor

from cookref.link.batch import Example
from cookref.link.decoding import Linked
from cookref.localize.calibrated import CalibratedLocalizer
from cookref.localize.calibration import Calibration
from cookref.localize.localizer import EmbeddedRecipe, Localizer
from cookref.localize.trained import TrainedLocalizer
from cookref.resolve.model import JointModel
from cookref.vision.proposals import Proposer
from cookref.vision.siglip import load_siglip
from cookref.vision.text_map import TextMap
from cookref.vision.text_map_inputs import EncodedRecipe, mention_map_inputs


def load_localizer(model: JointModel, folder: Path) -> Localizer:
    config, vision, text_map = model.config, model.config.vision, TextMap.load(folder)
    assert vision is not None
    encode = Proposer(vision.regions, vision.frame_features).encode_phrases
    if config.model.trains_localizers:
        return TrainedLocalizer(
            config, model.localizers, config.model.localization, text_map, encode
        )
    siglip = load_siglip(vision.frame_features.weights)
    known = Calibration.load(folder)
    return CalibratedLocalizer.of(known, config.model.box_threshold, text_map, encode, siglip)


def embed_recipe(
    localizer: Localizer, example: Example, linked: Linked, steps: Tensor
) -> EmbeddedRecipe:
    mentions = mention_map_inputs(EncodedRecipe(linked.recipe, example.document, example.pieces))
    return EmbeddedRecipe(linked, localizer.own_words(mentions, linked.recipe.language), steps)
