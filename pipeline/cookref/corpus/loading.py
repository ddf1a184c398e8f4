"""Reading one corpus or several from their files."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from cookref.corpus.annotations import read_annotated
from cookref.corpus.audit import Audit, Finding
from cookref.corpus.corpus import Corpus
from cookref.corpus.food import label_food
from cookref.corpus.sources import annotation_files, name_parts
from cookref.corpus.splits import merge_splits, split_by_folder
from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.store.files import decode


def load_corpus(sources: Sequence[Path]) -> Corpus:
    """Read one corpus or several. Where two hold the same recipe, the first one's is kept."""
    files = [annotation_files(source) for source in sources]
    own = [split_by_folder((name_parts(path.name)[0], path) for path in part) for part in files]
    splits = merge_splits(own)
    recipes: dict[tuple[str, str | None], Recipe] = {}
    findings: list[Finding] = []
    for part, own_splits in zip(files, own, strict=True):
        for path, data in part.items():
            audit = Audit(str(path))
            key = video_id, language = _identify(path)
            if own_splits[video_id] == "train" != splits[video_id]:
                audit.note(1, "held out in another corpus", video_id, "removed from training")
            if key in recipes:
                audit.note(1, "recipe given twice", video_id, "the first is kept")
            else:
                recipes[key] = read_annotated(decode(data, str(path)), video_id, language, audit)
            findings += sorted(audit.findings, key=lambda finding: finding.line)
    return Corpus(label_food(list(recipes.values())), splits, tuple(findings))


def _identify(path: PurePosixPath) -> tuple[str, str]:
    video_id, language = name_parts(path.name)
    if language is None:
        raise CookrefError(f"{path}: the name has no language. Rename it, as in {video_id}.en.vtt.")
    return video_id, language
