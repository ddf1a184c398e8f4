"""The annotation files of a corpus, from a folder, a zip or the pinned download."""

import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from cookref.errors import CookrefError
from cookref.store.files import cache_folder
from cookref.store.hashing import file_digest

MAX_FILE_BYTES = 20_000_000


@dataclass(frozen=True, slots=True)
class Download:
    url: str
    sha256: str
    name: str

    def is_copy(self, path: Path) -> bool:
        return path.is_file() and file_digest(path) == self.sha256

    def fetch(self) -> Path:
        """The file in the cache folder, downloaded unless a copy with the right hash is there."""
        path = cache_folder() / "downloads" / self.name
        if self.is_copy(path):
            return path
        import pooch

        try:
            return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", path.name, path.parent))
        except (OSError, ValueError) as error:
            raise CookrefError(
                f"Cannot download the corpus: {error}\nGet {self.url} (sha256 {self.sha256}) "
                f"and save it as {path}, or give the path of your copy as data.corpus."
            ) from None


MMAR = Download(
    "https://raw.githubusercontent.com/OguzCennet/mmar/"
    "507ca551a62a805c593636deaaf75e8b573d7507/datasets.zip",
    "73ea20a18499fc862b9e5d9e859af1b085206804384b4fa9b0aaa8589419e406",
    "mmar-datasets.zip",
)


def annotation_files(source: Path) -> dict[PurePosixPath, bytes]:
    """Each .vtt file's bytes, by a path that starts with the source's own name.

    A zip is read in memory and never unpacked, so it cannot write anywhere.
    """
    if not source.exists():
        raise CookrefError(f"{source}: no such corpus. Give `sample`, `mmar`, a zip or a folder.")
    root = PurePosixPath(source.resolve().name)
    if source.is_dir():
        paths = {root / path.relative_to(source).as_posix(): path for path in source.rglob("*")}
        files = {name: path.read_bytes() for name, path in paths.items() if _is_annotation(name)}
    elif _is_annotation(root):
        files = {root: source.read_bytes()}
    else:
        files = _unzip(source, root)
    if not files:
        raise CookrefError(f"{source}: no .vtt files. A corpus holds <video id>.<language>.vtt.")
    return dict(sorted(files.items()))


def name_parts(file_name: str) -> tuple[str, str | None]:
    """The video id and the language in `<video id>.<language>.vtt`."""
    stem = file_name.rpartition(".")[0] or file_name
    match = re.fullmatch(r"(.+)\.([a-z]{2,3}(?:-\w+)?)", stem)
    return (match[1], match[2]) if match else (stem, None)


def _unzip(source: Path, root: PurePosixPath) -> dict[PurePosixPath, bytes]:
    try:
        with zipfile.ZipFile(source) as archive:
            members = [m for m in archive.infolist() if _is_annotation(PurePosixPath(m.filename))]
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


def _is_annotation(path: PurePosixPath) -> bool:
    # macOS adds a "._name" twin for each file that it zips or copies.
    return path.suffix.lower() == ".vtt" and not path.name.startswith("._")
