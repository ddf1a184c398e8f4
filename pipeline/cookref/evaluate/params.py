"""What is scored."""

from typing import Literal

from cookref.runtime.params import Params


class EvaluateParams(Params):
    section = "evaluate"

    split: Literal["dev", "test"]
    against: str | None
