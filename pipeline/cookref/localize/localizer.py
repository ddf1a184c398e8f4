"""What every way of finding a step's things in a frame takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from jaxtyping import Float
from torch import Tensor

from cookref.link.decoding import Linked
from cookref.vision.regions import Regions
from cookref.vision.text_map_inputs import TextMapInputs


class EmbeddedRecipe(NamedTuple):
    """A resolved recipe, with its text in the spaces of the picture encoders."""

    linked: Linked
    words: Float[Tensor, "mention dim"]  # The regions' space comes first.
    steps: Float[Tensor, "step frame_dim"]


@dataclass(frozen=True, eq=False)
class KeyFrame:
    """One that the detector has seen."""

    jpeg: bytes
    regions: Regions


class Localized(NamedTuple):
    xyxy: Float[Tensor, "mention 4"]
    confidence: Float[Tensor, " mention"]  # That the thing is in view at all, from 0 to 1.


# From a step's number, a frame, and the mean vector of all the step's frames if it has others.
Find = Callable[[int, KeyFrame, Tensor | None], Localized]


class Localizer(Protocol):
    @property
    def threshold(self) -> float: ...

    def own_words(self, mentions: TextMapInputs, language: str | None) -> Tensor: ...

    def encode_english(self, phrases: Sequence[str]) -> Tensor: ...

    def finder(self, embedded: EmbeddedRecipe) -> Find: ...

    def rivals(self) -> Mapping[str, "Localizer"]:
        """Those to be scored beside it, by name."""
