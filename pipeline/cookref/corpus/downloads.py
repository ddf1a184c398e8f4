"""The public corpora, each pinned to a commit and checked by a hash."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from cookref.corpus.corpus_files import TRANSCRIPTS, corpus_files, files_matching
from cookref.errors import CookrefError
from cookref.store.files import atomic, cache_folder
from cookref.store.hashing import bytes_digest, digest, file_digest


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
        return path if self.is_copy(path) else _retrieve(self.url, self.sha256, path)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Some files of repositories' archives. A host may repack those, so the contents are hashed."""

    patterns: Mapping[str, str]  # Each archive's address, and the files wanted from it.
    sha256: str | None
    name: str

    def is_copy(self, path: Path) -> bool:
        if not (path.exists() and self.sha256):
            return path.exists()
        return contents_digest(corpus_files(path)) == self.sha256

    def fetch(self) -> Path:
        """A zip of those files in the cache folder."""
        path = cache_folder() / "downloads" / self.name
        if self.is_copy(path):
            return path
        files: dict[PurePosixPath, bytes] = {}
        for url, pattern in self.patterns.items():
            archive = _retrieve(url, None, path.with_name(f"{digest(url)[:16]}.zip"))
            try:
                files |= files_matching(archive, pattern)
            finally:
                archive.unlink()
        if self.sha256 not in (None, contents_digest(files)):
            raise CookrefError(
                f"The files of {' and '.join(self.patterns)} do not have the pinned hash. "
                "Give the folder of a copy that you trust as data.corpus."
            )
        with atomic(path) as scratch, zipfile.ZipFile(scratch, "w") as kept:
            for name, data in files.items():
                kept.writestr(str(name), data)
        return path


def contents_digest(files: Mapping[PurePosixPath, bytes]) -> str:
    return digest(sorted(map(bytes_digest, files.values())))


def public_name(source: Path) -> str | None:
    """The name of the public corpus that this is a copy of."""
    hashes = {contents_digest(corpus_files(source)), source.is_file() and file_digest(source)}
    return next((name for name, own in DOWNLOADS.items() if own.sha256 in hashes), None)


def _retrieve(url: str, sha256: str | None, path: Path) -> Path:
    import pooch

    try:
        return Path(pooch.retrieve(url, sha256 and f"sha256:{sha256}", path.name, path.parent))
    except (OSError, ValueError) as error:
        raise CookrefError(
            f"Cannot download the corpus: {error}\nGet {url}{f' (sha256 {sha256})' * bool(sha256)} "
            f"and save it as {path}, or give the path of your copy as data.corpus."
        ) from None


def _archive(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.zip"


MMAR = Download(
    "https://raw.githubusercontent.com/OguzCennet/mmar/"
    "507ca551a62a805c593636deaaf75e8b573d7507/datasets.zip",
    "73ea20a18499fc862b9e5d9e859af1b085206804384b4fa9b0aaa8589419e406",
    "mmar-datasets.zip",
)
_FLOW_GRAPHS = _archive(
    "interactive-cookbook/tagger-parser", "7ae16e82f6dcffd0bac23733da4555c9649cbf26"
)
_RISEC = _archive("YiweiJiang2015/RISeC", "70b9a0b4c4eb656375a83bc1c0ca47c29ec2da2c")
_RECIPEREF = _archive("biaoyanf/RecipeRef", "5c072f48ad87253573e8241a41a38f3adfea67da")
_SPOKEN_STEPS = _archive(
    "frankxu2004/cooking-procedural-extraction", "9f2f6d841e02e62a0e66227ffb8c0ca188ec0d17"
)
DOWNLOADS: dict[str, Download | Excerpt] = {
    "mmar": MMAR,
    "flow_graphs": Excerpt(
        {_FLOW_GRAPHS: r"/data/(English|German)/Parser/(train|dev|test)\.conllu$"},
        "b13323df9b8377cd1d7dba20deb3056381b4162a4d46133c1e551ca664e2f33c",
        "flow-graphs.zip",
    ),
    "risec": Excerpt(
        {_RISEC: r"/data/(train|dev|test)/[^/]*\.(txt|ann)$"},
        "17025d71ff40e15c0ae8d2c673ee439c20eaf2e97968a8ac2107f01aa0094207",
        "risec.zip",
    ),
    "reciperef": Excerpt(
        {_RECIPEREF: r"/data/(train|dev)\.english\.jsonlines$"},
        "c23d1baf5ab2413f2f13c52d4403effb2147cacbedf33e2632affe2c970e2fc7",
        "reciperef.zip",
    ),
    "open_recipes": Excerpt(
        {
            _archive("ronaldlong46/public-domain-recipes", "728a66e"): r"/content/[^/]*\.md$",
            _archive("skoenig/kochbuch", "b4df68a"): r"/content/rezepte/.*\.md$",
        },
        None,  # Our labels hold the hash of each file.
        "open-recipes.zip",
    ),
    "spoken_steps": Excerpt(
        {_SPOKEN_STEPS: TRANSCRIPTS},
        None,  # Our labels hold the hash of each video's sentences.
        "spoken-steps.zip",
    ),
}
