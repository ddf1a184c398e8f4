"""What all stages share: their params, their paths, and errors without tracebacks."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml

from cookref.errors import CookrefError
from cookref.runtime.extras import require_pipeline_extra
from cookref.runtime.memory import tune_memory
from cookref.runtime.params import Params
from cookref.store.files import read_text
from cookref.store.shipped import SHIPPED_MODEL

P = TypeVar("P", bound=Params)
CODE, INPUTS, CORPUS = Path("data/code"), Path("data/inputs"), Path("data/corpus")
FEATURES = Path("features")
MODEL, PREDICTIONS, REPORTS = Path("models/model"), Path("data/predictions"), Path("reports")
TEXT_ONLY = "run text only: -S data.videos=null -S model.localization=none -S model.fusion=none"
_NAMED = {"sample": Path("sample/corpus"), "shipped": SHIPPED_MODEL}


def read_params(record: type[P]) -> P:
    return record.from_sections(sections())


@cache
def sections() -> dict[str, Any]:
    return yaml.safe_load(read_text(Path("params.yaml")))


def user_path(value: str) -> Path:
    """A path from params.yaml. Experiments run in a copy, which lacks what git does not track."""
    path = _NAMED.get(value, Path(value).expanduser())
    return path if path.exists() else Path(os.environ.get("DVC_ROOT", "")) / path


def run(main: Callable[[], None]) -> None:
    tune_memory()
    try:
        require_pipeline_extra()
        main()
    except (CookrefError, OSError) as error:
        sys.exit(f"Error: {error}")
