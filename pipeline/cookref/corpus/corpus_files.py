"""The files of a corpus, from a folder or a zip."""

import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from cookref.errors import CookrefError

MAX_FILE_BYTES = 20_000_000
_OUR_FORMAT = r"\.vtt$"
TRANSCRIPTS = r"(^|/)(reviewed_0812\.csv|sentences\.jsonl\.gz)$"
# A source holds the first of these kinds that it has: ours, flow graphs, RecipeRef, RISeC, the
# transcripts, the open recipes, or those written for cookref. The first pattern tells the kind,
# and the second picks its files.
_KINDS = (
    (_OUR_FORMAT, _OUR_FORMAT),
    (r"\.conllu$", r"\.conllu$"),
    (r"\.jsonlines$", r"\.jsonlines$"),
    (r"\.ann$", r"(train|dev|test)/[^/]*\.(ann|txt)$"),
    (TRANSCRIPTS, TRANSCRIPTS),
    (r"(?<!README)\.md$", r"\.md$"),
    (r"^written/.*\.jsonl$", r"\.jsonl$"),
)


def corpus_files(source: Path) -> dict[PurePosixPath, bytes]:
    """Each file's bytes, by a path that starts with the source's own name."""
    for sign, pattern in _KINDS:
        if files := files_matching(source, sign):
            return files if sign == pattern else files_matching(source, pattern)
    raise _no_corpus(source)


def annotation_files(source: Path) -> dict[PurePosixPath, bytes]:
    """The same for a corpus that must be in our format."""
    if not (files := files_matching(source, _OUR_FORMAT)):
        raise _no_corpus(source)
    return files


def files_matching(source: Path, pattern: str) -> dict[PurePosixPath, bytes]:
    """A zip is read in memory and never unpacked, so it cannot write anywhere."""
    if not source.exists():
        raise CookrefError(f"{source}: no such corpus. Give `sample`, `mmar`, a zip or a folder.")
    root = PurePosixPath(source.resolve().name)
    if source.is_dir():
        paths = {root / path.relative_to(source).as_posix(): path for path in source.rglob("*")}
        files = {
            name: path.read_bytes() for name, path in paths.items() if _is_wanted(name, pattern)
        }
        for archive in () if files else source.glob("*.zip"):
            files |= _unzip(archive, root / archive.name, pattern)
    elif any(_is_wanted(root, sign) for sign, _ in _KINDS):
        files = {root: source.read_bytes()} if _is_wanted(root, pattern) else {}
    else:
        files = _unzip(source, root, pattern)
    return dict(sorted(files.items()))


def name_parts(file_name: str) -> tuple[str, str | None]:
    """The video id and the language in `<video id>.<language>.vtt`."""
    stem = file_name.rpartition(".")[0] or file_name
    match = re.fullmatch(r"(.+)\.([a-z]{2,3}(?:-\w+)?)", stem)
    return (match[1], match[2]) if match else (stem, None)


def _unzip(source: Path, root: PurePosixPath, pattern: str) -> dict[PurePosixPath, bytes]:
    try:
        with zipfile.ZipFile(source) as archive:
            members = [
                m for m in archive.infolist() if _is_wanted(PurePosixPath(m.filename), pattern)
            ]
            if large := [m.filename for m in members if m.file_size > MAX_FILE_BYTES]:
                raise CookrefError(
                    f"{source}: {large[0]} is over the limit of {MAX_FILE_BYTES:,} bytes. "
                    "Keep one recipe in each file."
                )
            return {root / m.filename.lstrip("/"): archive.read(m) for m in members}
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise CookrefError(
            f"{source}: not a readable zip ({error}). Get it again, or give the unpacked folder."
        ) from None


def _is_wanted(path: PurePosixPath, pattern: str) -> bool:
    # macOS adds a "._name" twin for each file that it zips or copies.
    return bool(re.search(pattern, str(path), re.IGNORECASE)) and not path.name.startswith("._")


def _no_corpus(source: Path) -> CookrefError:
    return CookrefError(f"{source}: no .vtt files. A corpus holds <video id>.<language>.vtt.")
