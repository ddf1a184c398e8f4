"""Read the corpus and the box sets into tables, and audit them."""

from dataclasses import replace

from cookref.corpus.audit import summary
from cookref.corpus.box_sets import read_tracks
from cookref.corpus.dropped_pronouns import drop_object_pronouns
from cookref.corpus.loading import load_corpus
from cookref.corpus.mention_boxes import write_boxes
from cookref.corpus.params import DataParams
from cookref.corpus.store import write_corpus
from cookref.corpus.youcook2 import read_youcook2
from cookref.runtime.progress import notify
from cookref.store.files import write_json, write_text
from cookref.text.limits import check_limits
from stages._corpora import corpus_name, corpus_sources
from stages._stage import CORPUS, read_params, run, user_path


def main() -> None:
    data = read_params(DataParams)
    sources = corpus_sources(data)
    corpus = load_corpus(sources)
    for recipe in corpus.recipes:
        check_limits(recipe, f"{recipe.id}.{recipe.language}.vtt")
    if data.drop_pronouns:
        corpus = replace(corpus, recipes=tuple(map(drop_object_pronouns, corpus.recipes)))
    write_corpus(corpus, CORPUS / "recipes")
    segments = read_youcook2(user_path(data.segments)) if data.segments else None
    tracks = [track for name in data.box_files for track in read_tracks(user_path(name), segments)]
    joins = dict(
        sorted(write_boxes(tracks, corpus.filmed().recipes, CORPUS / "boxes.parquet").items())
    )

    names = map(corpus_name, data.corpora, sources)
    name = " + ".join(names) + ", object pronouns dropped by rule" * data.drop_pronouns
    write_json(CORPUS / "summary.json", {"name": name, "counts": corpus.counts(), "boxes": joins})
    lines = [*corpus.findings, f"{len(corpus.findings)} lines were repaired or dropped."]
    write_text(CORPUS / "audit.txt", "".join(f"{line}\n" for line in lines))
    if corpus.findings:
        notify(f"{CORPUS}/audit.txt gives each file and line:\n{summary(corpus.findings)}")
    for outcome, count in joins.items():
        notify(f"{count:6}  boxes of {outcome}")


if __name__ == "__main__":
    run(main)
