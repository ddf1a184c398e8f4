"""Xu et al.'s transcripts: people marked the sentences that instruct, and named their objects.

Their verbs, mentions and links are model-labelled, and come with cookref as offsets.
"""

import csv
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from cookref.corpus.model_labelled import SPOKEN_LABELS
from cookref.corpus.splits import Split
from cookref.errors import CookrefError
from cookref.recipe.records import Recipe, Segment
from cookref.recipe.times import parse_time
from cookref.store.files import decode, read_text
from cookref.store.hashing import digest
from cookref.store.predictions import from_json

_PREFIX = "spoken-"  # The papers' corpus has other recipes under the same videos' ids.
_SPLIT_OFF = re.compile(r" (?=[,.?!]|n't\b|'(?:s|re|m|ll|ve|d)\b)")
_WORDS_A_SECOND = 2.5
_REMEDY = "Give `spoken_steps`, or an unchanged copy of it."


class Judgement(NamedTuple):
    """What an annotator said of a sentence."""

    instructs: bool | None
    object: str = ""


class _Sentence(NamedTuple):
    start_seconds: float
    text: str
    judgement: Judgement


def video_of(recipe_id: str) -> str:
    return recipe_id.removeprefix(_PREFIX)


def read_spoken_steps(
    data: bytes, path: PurePosixPath
) -> Iterator[tuple[Recipe, Split, tuple[Judgement, ...]]]:
    """From the authors' table, or from its form with one video a line."""
    try:
        videos = _table(decode(data, str(path))) if path.suffix == ".csv" else _lines(data)
    except (OSError, EOFError, ValueError, KeyError) as error:
        raise CookrefError(f"{path}: it cannot be read ({error}). {_REMEDY}") from None
    for line in read_text(SPOKEN_LABELS).splitlines():
        labels = json.loads(line)
        sentences = videos.get(labels["id"], [])
        texts = [" ".join(_SPLIT_OFF.sub("", own.text).split()) for own in sentences]
        if digest(texts)[:16] != labels["digest"]:
            raise CookrefError(f"{path}: video {labels['id']} is missing or changed. {_REMEDY}")
        steps = [labels["steps"].get(str(n), {}) | {"text": own} for n, own in enumerate(texts)]
        content = {"id": _PREFIX + labels["id"], "language": "en", "steps": steps}
        recipe = _timed(from_json(json.dumps(content)), sentences)
        yield recipe, labels["split"], tuple(own.judgement for own in sentences)


def _timed(recipe: Recipe, sentences: list[_Sentence]) -> Recipe:
    """A sentence lasts until the next one starts."""
    starts = [own.start_seconds for own in sentences]
    ends = [*starts[1:], starts[-1] + len(sentences[-1].text.split()) / _WORDS_A_SECOND]
    steps = (
        replace(step, segment=Segment(start, max(end, start + 0.01)))
        for step, start, end in zip(recipe.steps, starts, ends, strict=True)
    )
    return replace(recipe, steps=tuple(steps))


def _lines(data: bytes) -> dict[str, list[_Sentence]]:
    return {
        video["video_id"]: [
            _Sentence(s["start_s"], s["text"], Judgement(s.get("key_step"), s.get("object", "")))
            for s in video["sentences"]
        ]
        for video in map(json.loads, gzip.decompress(data).splitlines())
    }


def _table(text: str) -> dict[str, list[_Sentence]]:
    videos = defaultdict(list)
    for row in csv.DictReader(text.splitlines(keepends=True)):
        instructs = {"0": False, "1": True}.get(row["IsUsefulSentence"])
        judgement = Judgement(instructs, row["Object(directly related with Verb)"])
        sentence = _Sentence(parse_time(row["TimeStamp"]), row["Sentence"], judgement)
        videos[row["VideoUrl"].rpartition("=")[2]].append(sentence)
    return videos
