"""How the model is trained."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from cookref.link.params import Probability
from cookref.runtime.params import Params

Languages = Literal["all"] | Annotated[tuple[str, ...], Field(min_length=1)]


class TrainParams(Params):
    section = "train"

    seed: int
    start_from: str | None
    languages: Languages
    mention_languages: Languages | None
    epochs: PositiveInt
    min_updates: PositiveInt
    entry_epochs: NonNegativeInt
    batch_recipes: PositiveInt
    schedule: Literal["joint", "alternating"]
    optimizer: Literal["adamw_one_cycle", "adam"]
    learning_rate: PositiveFloat
    encoder_learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    average_last: Probability
    reorder: Probability
    join: Probability
    splice: Probability
    mention_weight: NonNegativeFloat
    relation_weight: NonNegativeFloat
    localization_weight: NonNegativeFloat

    def teaches_links(self, language: str | None) -> bool:
        return self.languages == "all" or language in self.languages

    def teaches_mentions(self, language: str | None) -> bool:
        chosen = self.mention_languages or self.languages
        return chosen == "all" or language in chosen
