"""Which subtitle files belong to which video or recipe."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from glob import escape
from pathlib import Path

from cookref.errors import CookrefError
from cookref.reading.language import split_name
from cookref.reading.recipe_files import SUBTITLES, files_in

LANGUAGES = "en", "de", "tr"  # Where nothing else decides, those of the shipped model.


def captions_in(source: Path, ids: Sequence[str]) -> dict[str, tuple[Path, ...]]:
    """A file is the captions of the one input. In a folder, files pair by name."""
    if not source.exists():
        raise CookrefError(f"{source}: no such captions. Check the path.")
    if not source.is_dir():
        if len(set(ids)) > 1:
            raise CookrefError(
                f"{source} is one file of captions, for {len(ids)} inputs. Give a folder of them."
            )
        return {ids[0]: (source,)}
    if not (found := by_name(files_in(source, SUBTITLES), ids)):
        raise CookrefError(f"{source}: no captions are named like an input, such as {ids[0]}.vtt.")
    return found


def beside(video: Path) -> tuple[Path, ...]:
    files = sorted(video.parent.glob(f"{escape(video.stem)}.*"))
    subtitles = (path for path in files if path.suffix.lower() in SUBTITLES and path.is_file())
    return tuple(path for path in subtitles if video.stem in _names(path))


def by_name(files: Iterable[Path], ids: Collection[str]) -> dict[str, tuple[Path, ...]]:
    """Both "soup" and "soup.de" get soup.en.vtt. An id that has no file is left out."""
    named = defaultdict(list)
    for path in files:
        for name in _names(path):
            named[name].append(path)
    found = {id: named.get(id) or named.get(split_name(id)[0]) for id in ids}
    return {id: tuple(paths) for id, paths in found.items() if paths}


def likeliest_first(files: Iterable[Path], language: str | None) -> list[Path]:
    """Forced subtitles translate only signs and foreign phrases."""
    order = [language, *LANGUAGES]

    def rank(path: Path) -> tuple[bool, int]:
        own = split_name(path.stem)[1]
        return ".forced" in path.suffixes, order.index(own) if own in order else len(order)

    return sorted(files, key=rank)


def _names(path: Path) -> set[str]:
    """A video's own name may end in what looks like a language, as "make.it" does."""
    shortest, parts = split_name(path.stem)[0], path.stem.split(".")
    return {".".join(parts[:count]) for count in range(shortest.count(".") + 1, len(parts) + 1)}
