"""The locator that a model folder asks for, and a recipe as that locator reads it."""

from pathlib import Path

from torch import Tensor

from cookref.link.batch import Example
from cookref.link.decoding import Linked
from cookref.localize.calibrated import CalibratedLocator
from cookref.localize.calibration import Calibration
from cookref.localize.locator import Locator, Reading
from cookref.localize.trained import TrainedLocator
from cookref.resolve.model import JointModel
from cookref.vision.passages import Encoded, mention_passages
from cookref.vision.proposals import Proposer
from cookref.vision.siglip import load_siglip
from cookref.vision.text_map import TextMap


def load_locator(model: JointModel, folder: Path) -> Locator:
    config, vision, text_map = model.config, model.config.vision, TextMap.load(folder)
    assert vision is not None
    encode = Proposer(vision.regions, vision.frame_features).encode_phrases
    if config.model.trains_localizers:
        return TrainedLocator(config, model.localizers, config.model.localization, text_map, encode)
    siglip = load_siglip(vision.frame_features.weights)
    known = Calibration.load(folder)
    return CalibratedLocator.of(known, config.model.box_threshold, text_map, encode, siglip)


def reading_of(locator: Locator, example: Example, linked: Linked, steps: Tensor) -> Reading:
    mentions = mention_passages(Encoded(linked.recipe, example.document, example.pieces))
    return Reading(linked, locator.own_words(mentions, linked.recipe.language), steps)
