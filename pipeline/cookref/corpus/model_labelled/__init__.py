"""The model-labelled recipes that come with cookref. The README beside this file describes them."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from cookref.corpus.splits import Split
from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.store.files import read_text
from cookref.store.hashing import bytes_digest
from cookref.store.predictions import from_json

WRITTEN = Path(__file__).with_name("written")
SPOKEN_LABELS = Path(__file__).with_name("spoken_steps.jsonl")
OPEN_LABELS = Path(__file__).with_name("open_recipes.jsonl")


def read_open_recipes(files: Mapping[PurePosixPath, bytes]) -> Iterator[tuple[Recipe, Split]]:
    """Join our labels to the authors' Markdown files, of whose text they hold only offsets."""
    by_digest = {bytes_digest(data)[:16]: data for data in files.values()}
    for line in read_text(OPEN_LABELS).splitlines():
        content = json.loads(line)
        if (data := by_digest.get(content["digest"])) is None:
            raise CookrefError(
                f"{next(iter(files)).parts[0]}: the recipe {content['id']} is missing or changed. "
                "Give `open_recipes`, or an unchanged copy of both its collections."
            )
        source = data.decode()
        for part in (*content["steps"], *content.get("ingredients", ())):
            part["text"] = " ".join("".join(source[a:b] for a, b in part["text"]).split())
        yield from_json(json.dumps(content)), content["split"]
