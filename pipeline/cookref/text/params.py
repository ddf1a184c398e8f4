"""Which text encoder is used, and how much of it stays frozen."""

from pydantic import NonNegativeInt

from cookref.runtime.hub import ModelName
from cookref.runtime.params import Params


class TextFeatureParams(Params):
    section = "text_features"

    encoder: ModelName
    frozen_layers: NonNegativeInt
