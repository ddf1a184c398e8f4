"""Reading one corpus or several from their files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cookref.corpus.annotations import read_annotated
from cookref.corpus.audit import Audit, Finding
from cookref.corpus.conventions import FILMED, SPOKEN, Convention
from cookref.corpus.corpus import Corpus
from cookref.corpus.corpus_files import corpus_files, name_parts
from cookref.corpus.flow_graphs import read_flow_graphs
from cookref.corpus.model_labelled import WRITTEN, read_open_recipes
from cookref.corpus.near_copies import near_copies
from cookref.corpus.reciperef import read_reciperef
from cookref.corpus.risec import read_risec
from cookref.corpus.splits import Split, merge_splits, named_split, split_by_folder
from cookref.corpus.spoken_steps import Judgement, read_spoken_steps, video_of
from cookref.errors import CookrefError
from cookref.recipe.flow import with_one_action_a_step
from cookref.recipe.records import Recipe
from cookref.store.files import decode, read_text
from cookref.store.predictions import from_json

Files = Mapping[PurePosixPath, bytes]


class _Read(NamedTuple):
    recipe: Recipe
    split: Split
    convention: Convention
    audit: Audit
    judgements: tuple[Judgement, ...] = ()


def load_corpus(sources: Sequence[Path]) -> Corpus:
    """Read one corpus or several. Where two hold the same recipe, the first one's is kept."""
    read = [own for source in sources for own in _read(source)]
    by_video = merge_splits({video_of(own.recipe.id): own.split} for own in read)
    splits = {own.recipe.id: by_video[video_of(own.recipe.id)] for own in read}
    # The papers' splits stay as they are, so that their figures can be compared.
    written = [own for own in read if own.convention not in SPOKEN]
    copies = dict(
        near_copies(
            (o.recipe for o in written if o.convention not in FILMED and o.split == "train"),
            (own.recipe for own in written if splits[own.recipe.id] != "train"),
        )
    )
    recipes: dict[tuple[str, str | None], Recipe] = {}
    conventions: dict[str, Convention] = {}
    findings: list[Finding] = []
    for recipe, split, convention, audit, _ in read:
        if split == "train" != splits[recipe.id]:
            audit.note(1, "held out in another corpus", recipe.id, "removed from training")
        if recipe.id in copies:
            detail = f"{recipe.id} of {copies[recipe.id]}"
            audit.note(1, "near copy of a held-out recipe", detail, "left out")
        elif recipes.setdefault((recipe.id, recipe.language), recipe) is not recipe:
            audit.note(1, "recipe given twice", recipe.id, "the first is kept")
        else:
            conventions.setdefault(recipe.id, convention)
        findings += sorted(audit.findings, key=lambda finding: finding.line)
    kept = {id: splits[id] for id in conventions}
    judgements = {own.recipe.id: own.judgements for own in read if own.judgements}
    return Corpus(tuple(recipes.values()), kept, conventions, tuple(findings), judgements)


def _read(source: Path) -> Iterator[_Read]:
    if source == WRITTEN:
        for path in sorted(WRITTEN.glob("*.jsonl")):
            convention: Convention = "narrated" if "narrated" in path.name else "model_labelled"
            for line in read_text(path).splitlines():
                yield _Read(from_json(line), named_split(path), convention, Audit(path.name))
        return
    files = corpus_files(source)
    suffix = next(iter(files)).suffix.lower()
    if suffix == ".vtt":
        yield from _in_our_format(files)
    elif suffix == ".md":
        for recipe, split in read_open_recipes(files):
            yield _Read(recipe, split, "model_labelled", Audit(source.name))
    elif suffix in (".csv", ".gz"):
        for name, data in files.items():
            for recipe, split, judgements in read_spoken_steps(data, name):
                yield _Read(recipe, split, "spoken_steps", Audit(name.name), judgements)
    else:
        yield from _web_recipes(files)


def _in_our_format(files: Files) -> Iterator[_Read]:
    splits = split_by_folder((name_parts(path.name)[0], path) for path in files)
    for path, data in files.items():
        video_id, language = name_parts(path.name)
        if language is None:
            raise CookrefError(
                f"{path}: the name has no language. Rename it, as in {video_id}.en.vtt."
            )
        audit = Audit(str(path))
        recipe = read_annotated(decode(data, str(path)), video_id, language, audit)
        convention: Convention = "actions" if any(recipe.actions()) else "steps"
        yield _Read(with_one_action_a_step(recipe), splits[video_id], convention, audit)


def _web_recipes(files: Files) -> Iterator[_Read]:
    for path, data in files.items():
        text, name = decode(data, str(path)), str(path)
        split = named_split(path.parent if path.suffix == ".txt" else path)
        if path.suffix == ".conllu":
            for recipe in read_flow_graphs(text, path):
                yield _Read(recipe, split, "flow_graphs", Audit(name))
        elif path.suffix == ".jsonlines":
            for recipe in read_reciperef(text, path):
                yield _Read(recipe, split, "reciperef", Audit(name))
        elif path.suffix == ".txt":
            if (labels := files.get(path.with_suffix(".ann"))) is None:
                raise CookrefError(f"{path}: it has no labels. Put {path.stem}.ann beside it.")
            recipe = read_risec(data.decode(), decode(labels, name), path)
            yield _Read(recipe, split, "risec", Audit(name))
