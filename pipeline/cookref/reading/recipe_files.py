"""Any input of `cookref resolve`, told apart by what it holds.

Each reader is imported when it is needed, so that plain text does not wait for lxml or pydantic.
"""

import json
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from cookref.corpus.annotations import read_annotated
from cookref.corpus.audit import Audit
from cookref.corpus.corpus_files import MAX_FILE_BYTES, annotation_files, name_parts
from cookref.errors import CookrefError
from cookref.reading.cooklang import read_cooklang
from cookref.reading.cues import has_cues
from cookref.reading.language import declared
from cookref.reading.plain_text import read_plain
from cookref.reading.subtitles import read_subtitles
from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify, printable
from cookref.store.files import decode
from cookref.text.limits import check_limits, check_size

_JSON = (".json", ".jsonld")
_PAGES = (".html", ".htm", ".xhtml")
SUBTITLES = (".vtt", ".srt", ".sbv", ".ass", ".ssa")
RECIPE_SUFFIXES = {".txt", ".md", ".markdown", ".cook", *_JSON, *_PAGES, *SUBTITLES}
_PAGE_START = re.compile(r"<(?:!doctype html|html|head|script[^<>]*ld\+json)\b", re.IGNORECASE)


def read_recipes(source: Path, keep_mentions: bool = False) -> list[Recipe]:
    """Read a file, a folder, a corpus's zip, or standard input for `-`."""
    recipes = []
    for name, data in _contents(source):
        path = PurePath(printable(str(name)))  # It becomes the id, which every export writes.
        if len(data) > MAX_FILE_BYTES:
            raise CookrefError(
                f"{path}: it is over the limit of {MAX_FILE_BYTES:,} bytes. Split it."
            )
        for recipe in parse_recipes(_decode(data, path), path, keep_mentions):
            check_limits(recipe, str(path))
            recipes.append(recipe)
    return recipes


def recipe_files(source: Path) -> list[Path]:
    """The recipe files of a folder, at any depth. A file, a zip and `-` stand for themselves."""
    if str(source) == "-":
        return [source]
    if not source.exists():
        raise CookrefError(f"{source}: no such file or folder. Check the path.")
    if not source.is_dir():
        return [source]
    if paths := files_in(source, RECIPE_SUFFIXES):
        return paths
    suffixes = ", ".join(sorted(RECIPE_SUFFIXES))
    raise CookrefError(f"{source}: no recipes here. They end in {suffixes}, or are videos.")


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """At any depth, in order, without hidden ones."""
    return sorted(p for p in folder.rglob("[!.]*") if p.suffix.lower() in suffixes and p.is_file())


def read_captions(path: Path) -> Recipe:
    """What is said in a subtitle file, which may be nothing."""
    ((name, data),) = _contents(path)
    return parse_captions(_decode(data, name), name)


def parse_captions(text: str, path: PurePath) -> Recipe:
    path = PurePath(printable(str(path)))
    check_size(text, str(path))
    if _is_corpus_file(text):
        return _from_corpus(text, path, keep_mentions=False)
    return read_subtitles(text, path)


def read_string(text: str, name: str) -> Recipe:
    """A recipe's whole text, plain or Markdown."""
    check_size(text, name)
    recipe = read_plain(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), name, name)
    check_limits(recipe, name)
    return recipe


def parse_recipes(text: str, path: PurePath, keep_mentions: bool = False) -> list[Recipe]:
    suffix, start = path.suffix.lower(), text.lstrip()[:2000]
    if _is_corpus_file(text):
        return [_from_corpus(text, path, keep_mentions)]
    if keep_mentions:
        raise CookrefError(f"{path}: it has no mentions to keep. Leave out `--mentions gold`.")
    is_page = suffix in _PAGES or (start.startswith("<") and bool(_PAGE_START.search(start)))
    if is_page or suffix in _JSON or re.match(r'\[?\s*+\{\s*"', start):
        return _from_markup(text, path, is_page)
    check_size(text, str(path))
    if suffix == ".cook":
        return [read_cooklang(text, path.stem, str(path))]
    if suffix in SUBTITLES or has_cues(text):
        return [read_subtitles(text, path)]
    return [read_plain(text, path.stem, str(path))]


def _is_corpus_file(text: str) -> bool:
    return "-->" in text and bool(re.search(r"(?im)^[ \t]*annot[ \t]*:", text))


def _contents(source: Path) -> Iterator[tuple[PurePath, bytes]]:
    for path in recipe_files(source):
        if str(path) == "-":
            yield PurePath("stdin"), sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        elif path.suffix.lower() == ".zip":
            yield from annotation_files(path).items()
        else:
            try:
                with path.open("rb") as file:
                    data = file.read(MAX_FILE_BYTES + 1)
            except OSError as error:
                raise CookrefError(
                    f"{path}: cannot read it ({error.strerror}). Check its permissions."
                ) from None
            yield path, data


def _decode(data: bytes, path: PurePath) -> str:
    """A page that is not UTF-8 is read in the encoding that it declares."""
    try:
        return decode(data, str(path))
    except CookrefError:
        from w3lib.encoding import html_body_declared_encoding

        is_page = path.suffix.lower() in _PAGES or data.lstrip().startswith(b"<")
        if is_page and (encoding := html_body_declared_encoding(data)):
            with suppress(ValueError, LookupError):
                return data.decode(encoding)
        raise


def _from_corpus(text: str, path: PurePath, keep_mentions: bool) -> Recipe:
    audit = Audit(str(path))
    video_id, code = name_parts(path.name)
    recipe = read_annotated(text, video_id, declared(code) or code, audit)
    for finding in audit.findings if keep_mentions else ():
        notify(str(finding))
    return recipe


def _from_markup(text: str, path: PurePath, is_page: bool) -> list[Recipe]:
    from cookref.reading.web_pages import read_page

    try:
        return read_page(text, path.stem, str(path)) if is_page else _from_json(text, path)
    except RecursionError:
        raise CookrefError(
            f"{path}: its data is nested too deeply, or an `@id` refers to itself. Correct it."
        ) from None


def _from_json(text: str, path: PurePath) -> list[Recipe]:
    from cookref.reading.schema_org import read_schema_org

    try:
        content = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise CookrefError(
            f"{path}:{error.lineno}: not valid JSON: {error.msg}. Correct it."
        ) from None
    except ValueError:
        raise CookrefError(f"{path}: this JSON has an endless number. Correct it.") from None
    if isinstance(content, dict) and "database" in content:
        from cookref.corpus.json_files import check_json
        from cookref.corpus.youcook2 import EXPECTED, YouCook2

        return check_json(text, path, YouCook2, EXPECTED).recipes()
    recipes = read_schema_org(content, path.stem, str(path))
    if not recipes[0].steps:
        raise CookrefError(
            f"{path}: no recipe found. Give schema.org JSON-LD with `recipeInstructions`, "
            "or YouCook2's annotation JSON."
        )
    return recipes
