import csv
import gzip
import json

import pytest

from cookref import CookrefError
from cookref.corpus.loading import load_corpus
from cookref.corpus.store import read_corpus, write_corpus
from cookref.recipe.times import format_time

COLUMNS = ["VideoUrl", "TimeStamp", "Sentence", "IsUsefulSentence"]


@pytest.fixture(scope="module")
def spoken(real_data):
    return load_corpus([real_data / "spoken-steps"])


def test_the_counts_are_those_of_the_source_and_survive_the_store(spoken, tmp_path):
    keys = {
        split: sum(bool(j.instructs) for r in spoken.split(split) for j in spoken.judgements[r.id])
        for split in ("train", "dev", "test")
    }
    assert keys == {"train": 2403, "dev": 345, "test": 716}
    assert not any(step.mentions for recipe in spoken.split("test") for step in recipe.steps)
    write_corpus(spoken, tmp_path)
    assert read_corpus(tmp_path) == spoken


def test_the_authors_table_gives_the_same_corpus(spoken, real_data, tmp_path):
    with (tmp_path / "reviewed_0812.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow([*COLUMNS, "Object(directly related with Verb)"])
        lines = gzip.decompress((real_data / "spoken-steps/sentences.jsonl.gz").read_bytes())
        for video in map(json.loads, lines.splitlines()):
            for own in video["sentences"]:
                said = format_time(own["start_s"]), own["text"]
                label = int(own["key_step"]) if "key_step" in own else ""
                table.writerow([f"watch?v={video['video_id']}", *said, label, own.get("object")])
    assert load_corpus([tmp_path]) == spoken


def test_a_video_that_another_corpus_holds_out_is_not_trained_on(spoken, real_data, tmp_path):
    id = spoken.split("train")[0].id
    (tmp_path / "test").mkdir()
    cue = "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\nANNOT: stir\n"
    (tmp_path / "test" / f"{id.removeprefix('spoken-')}.en.vtt").write_text(cue)
    assert load_corpus([real_data / "spoken-steps", tmp_path]).splits[id] == "test"


@pytest.mark.parametrize(
    ("data", "cause"), [(gzip.compress(b""), "missing or changed"), (b"text", "cannot be read")]
)
def test_a_damaged_copy_is_refused(tmp_path, data, cause):
    (tmp_path / "sentences.jsonl.gz").write_bytes(data)
    with pytest.raises(CookrefError, match=cause):
        load_corpus([tmp_path])
