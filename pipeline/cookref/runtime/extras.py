"""The libraries that only the pipeline needs, which a plain install leaves out."""

from importlib.util import find_spec

from cookref.errors import CookrefError

INSTALL_PIPELINE = """pip install ".[pipeline]" in cookref's source folder"""


def require_pipeline_extra() -> None:
    if missing := [name for name in ("dvc", "grimp", "pooch") if not find_spec(name)]:
        raise CookrefError(
            f"The pipeline needs cookref's `pipeline` extra, and {missing[0]} is not installed. "
            f"Run {INSTALL_PIPELINE}."
        )
