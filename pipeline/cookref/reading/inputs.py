"""Any input of `cookref resolve`, told apart by what it holds."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath

from cookref.corpus.annotations import read_annotated
from cookref.corpus.audit import Audit
from cookref.corpus.json_files import check_json
from cookref.corpus.sources import MAX_FILE_BYTES, annotation_files, name_parts
from cookref.corpus.youcook2 import YouCook2
from cookref.errors import CookrefError
from cookref.reading.plain import read_plain
from cookref.reading.schema_org import embedded_json, read_schema_org
from cookref.reading.subtitles import read_subtitles
from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify, printable
from cookref.store.files import decode
from cookref.text.limits import MAX_CHARACTERS, MAX_LINES, check_limits

_SUFFIXES = {".txt", ".md", ".vtt", ".srt", ".json", ".jsonld", ".html", ".htm"}


def read_recipes(source: Path, keep_mentions: bool = False) -> list[Recipe]:
    """Read a file, a folder, a corpus's zip, or standard input for `-`."""
    recipes = []
    for name, data in _files(source):
        path = PurePath(printable(str(name)))  # It becomes the id, which every export writes.
        if len(data) > MAX_FILE_BYTES:
            raise CookrefError(
                f"{path}: it is over the limit of {MAX_FILE_BYTES:,} bytes. Split it."
            )
        for recipe in parse_recipes(decode(data, str(path)), path, keep_mentions):
            check_limits(recipe, str(path))
            recipes.append(recipe)
    return recipes


def parse_recipes(text: str, path: PurePath, keep_mentions: bool = False) -> list[Recipe]:
    suffix, start = path.suffix.lower(), text.lstrip()[:100]
    if "-->" in text and re.search(r"(?im)^[ \t]*annot[ \t]*:", text):
        audit = Audit(str(path))
        recipe = read_annotated(text, *name_parts(path.name), audit)
        for finding in audit.findings if keep_mentions else ():
            notify(str(finding))
        return [recipe]
    if keep_mentions:
        raise CookrefError(f"{path}: it has no mentions to keep. Leave out `--mentions gold`.")
    if suffix in (".json", ".jsonld") or re.match(r'\[?\s*\{\s*"', start):
        return _from_json([text], path)
    if suffix in (".html", ".htm") or start.lower().startswith(("<!doctype html", "<html")):
        return _from_json(embedded_json(text), path)
    if len(text) > MAX_CHARACTERS or text.count("\n") > MAX_LINES:
        raise CookrefError(
            f"{path}: it is over the limit of {MAX_CHARACTERS:,} characters or {MAX_LINES:,} "
            "lines. Split it."
        )
    if suffix in (".vtt", ".srt") or re.search(r"(?m)^[\d:.,]+ --> [\d:.,]+", text):
        video_id, language = name_parts(path.name)
        recipe = Recipe(video_id, read_subtitles(text, str(path)))
        return [replace(recipe, language=language.partition("-")[0]) if language else recipe]
    return [read_plain(text, path.stem)]


def _files(source: Path) -> Iterator[tuple[PurePath, bytes]]:
    if str(source) == "-":
        yield PurePath("stdin"), sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    elif not source.exists():
        raise CookrefError(f"{source}: no such file or folder. Check the path.")
    elif source.suffix.lower() == ".zip":
        yield from annotation_files(source).items()
    else:
        inside = (p for p in source.rglob("[!.]*") if p.suffix.lower() in _SUFFIXES and p.is_file())
        paths = sorted(inside) if source.is_dir() else [source]
        if not paths:
            raise CookrefError(
                f"{source}: no recipes here. They end in {', '.join(sorted(_SUFFIXES))}."
            )
        for path in paths:
            with path.open("rb") as file:
                yield path, file.read(MAX_FILE_BYTES + 1)


def _from_json(texts: list[str], path: PurePath) -> list[Recipe]:
    try:
        contents = [json.loads(text, strict=False) for text in texts]
        if contents and isinstance(contents[0], dict) and "database" in contents[0]:
            return check_json(texts[0], path, YouCook2, "YouCook2's annotation JSON").recipes()
        recipes = read_schema_org(contents, path.stem)
    except json.JSONDecodeError as error:
        raise CookrefError(
            f"{path}:{error.lineno}: not valid JSON: {error.msg}. Correct it."
        ) from None
    except (RecursionError, ValueError):
        raise CookrefError(
            f"{path}: this JSON is nested too deeply, or has an endless number."
        ) from None
    if not recipes:
        raise CookrefError(
            f"{path}: no recipe found. Give schema.org JSON-LD with `recipeInstructions`, "
            "or YouCook2's annotation JSON."
        )
    return recipes
