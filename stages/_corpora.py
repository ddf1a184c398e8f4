"""Where the corpora of params.yaml are."""

from pathlib import Path

from cookref.corpus.params import DataParams
from cookref.corpus.sources import MMAR
from stages._stage import user_path


def corpus_sources(data: DataParams) -> list[Path]:
    return [MMAR.fetch() if name == "mmar" else user_path(name) for name in data.corpora]
