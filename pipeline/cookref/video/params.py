"""How frames are sampled."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from cookref.runtime.params import Params


class FrameParams(Params):
    section = "frames"

    decoder: Literal["pyav", "decord"]
    per_second: PositiveFloat
    min_per_step: PositiveInt
    max_per_step: PositiveInt
    max_height: PositiveInt
