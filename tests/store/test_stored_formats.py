"""What each format version stored must open in every later release. Never remake these fixtures."""

import pyarrow.parquet as pq
import pytest

import cookref
from cookref.corpus.store import read_corpus
from cookref.store.predictions import read_jsonl
from cookref.video.store import FRAMES, read_sizes
from cookref.vision.region_store import read_regions
from cookref.vision.step_store import FRAME_FEATURES, read_choices, read_step_vectors
from tests.support import ROOT, links

STORED = ROOT / "tests" / "fixtures" / "format-1"
FEATURES = STORED / "features"


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_model_still_gives_its_stored_predictions(version):
    folder = STORED.with_name(f"format-{version}")
    (stored,) = read_jsonl(folder / "predictions.jsonl")
    result = cookref.load(folder / "model").resolve([step.text for step in stored.steps])
    assert result.language == stored.language and links(result) == links(stored) != []


def test_a_stored_corpus_and_its_features_open():
    assert len(read_corpus(STORED / "corpus").recipes) == 60
    times = [1.2, 3.6, 6.0, 8.4, 10.8]
    assert read_sizes(FEATURES / "frames.parquet") == dict.fromkeys(times, (640, 360))
    assert FRAME_FEATURES.width(FEATURES / "frame_features.parquet") == 512
    assert read_step_vectors(FEATURES / "step_vectors.parquet", "de", 5).norm(
        dim=1
    ).tolist() == pytest.approx([1] * 5, abs=0.01)
    assert [
        own.best_seconds for own in read_choices(FEATURES / "best_frames.parquet")["tr"].values()
    ] == times
    assert {
        time: own.vector.shape for time, own in read_regions(FEATURES / "regions.parquet").items()
    } == dict.fromkeys(times, (2, 512))


def test_a_table_of_a_newer_format_is_refused(tmp_path):
    table = pq.read_table(FEATURES / "frames.parquet").replace_schema_metadata(
        {"cookref.version": "2"}
    )
    pq.write_table(table, tmp_path / "new.parquet")
    with pytest.raises(cookref.CookrefError, match="Upgrade cookref"):
        FRAMES.read(tmp_path / "new.parquet")
