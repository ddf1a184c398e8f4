"""Where the corpora of params.yaml are."""

from pathlib import Path

from cookref.corpus.downloads import DOWNLOADS, public_name
from cookref.corpus.model_labelled import WRITTEN
from cookref.corpus.params import DataParams
from stages._stage import user_path


def corpus_sources(data: DataParams) -> list[Path]:
    return list(map(_source, data.corpora))


def _source(name: str) -> Path:
    if name in DOWNLOADS:
        return DOWNLOADS[name].fetch()
    return WRITTEN if name == "written" else user_path(name)


def corpus_name(name: str, source: Path) -> str:
    """A copy of a public corpus goes by its name, wherever it lies."""
    if name in ("sample", "written", *DOWNLOADS):
        return name
    return public_name(source) or source.name
