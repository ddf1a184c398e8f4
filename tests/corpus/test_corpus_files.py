import shutil
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from cookref import CookrefError
from cookref.corpus.corpus_files import corpus_files
from cookref.corpus.downloads import Download, Excerpt, contents_digest, public_name
from cookref.corpus.loading import load_corpus
from cookref.corpus.store import read_corpus, write_corpus
from cookref.export.vtt import to_vtt
from cookref.store.hashing import file_digest
from tests.support import SAMPLE, SOUP


@pytest.fixture
def served(tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "served" / "corpus", "zip", SAMPLE / "corpus"))
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=archive.parent)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield (
        Download(
            f"http://127.0.0.1:{server.server_port}/corpus.zip", file_digest(archive), "c.zip"
        ),
        server,
    )
    server.shutdown()
    server.server_close()


def test_a_download_is_kept_for_use_offline(served, cache):
    download, server = served
    download.fetch()
    server.shutdown()
    server.server_close()
    assert load_corpus([download.fetch()]).recipes == load_corpus([SAMPLE / "corpus"]).recipes


def test_a_download_with_another_hash_is_refused(served, cache):
    with pytest.raises(CookrefError, match="hash"):
        replace(served[0], sha256="0" * 64).fetch()
    assert not list(cache.rglob("*.zip"))


def test_an_excerpt_of_an_archive_is_checked_by_its_contents_and_kept(served, cache):
    download, server = served
    wanted = SAMPLE / "corpus" / "tr_test"
    excerpt = Excerpt(
        {download.url: "tr_test/.*vtt"}, contents_digest(corpus_files(wanted)), "e.zip"
    )
    with pytest.raises(CookrefError, match="pinned hash"):
        replace(excerpt, sha256="0" * 64).fetch()
    assert not list(cache.rglob("*.zip"))
    excerpt.fetch()
    server.shutdown()
    server.server_close()
    assert load_corpus([excerpt.fetch()]) == load_corpus([wanted])


def test_with_no_network_the_error_says_what_to_get_and_where_to_put_it(served, cache):
    download, server = served
    server.shutdown()
    server.server_close()
    with pytest.raises(CookrefError) as error:
        download.fetch()
    assert f"Get {download.url}" in str(error.value)
    assert str(cache / "downloads" / "c.zip") in str(error.value)


def test_an_archive_writes_nothing(tmp_path):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in" / "corpus.zip", "w") as archive:
        archive.writestr("../soup.en.vtt", to_vtt(SOUP))
    assert len(load_corpus([tmp_path / "in" / "corpus.zip"]).recipes) == 1
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "corpus.zip"]


def test_a_video_held_out_in_either_corpus_is_not_trained_on(tmp_path):
    (tmp_path / "test").mkdir()
    (tmp_path / "test" / "fried-egg.fr.vtt").write_text(to_vtt(SOUP))
    corpus = load_corpus([SAMPLE / "corpus", tmp_path / "test"])
    assert "fried-egg" not in {recipe.id for recipe in corpus.split("train")}
    assert [finding.action for finding in corpus.findings] == ["removed from training"] * 3


def test_the_tables_hold_the_whole_corpus(tmp_path):
    corpus = load_corpus([SAMPLE / "corpus"])
    write_corpus(corpus, tmp_path)
    assert read_corpus(tmp_path) == corpus


def test_the_whole_mmar_corpus_loads(real_data):
    assert public_name(real_data / "mmar" / "datasets.zip") == "mmar"
    assert public_name(SAMPLE / "corpus") is None
    corpus = load_corpus([real_data / "mmar" / "datasets.zip"])
    assert len(corpus.recipes) == 1400
    assert corpus.counts()["en test"] == {
        "recipes": 100,
        "steps": 1436,
        "actions": 1420,
        "mentions": 2896,
        "zero": 267,
        "links": 1482,
    }
    training = sorted(id for id, split in corpus.splits.items() if split != "test")
    assert sorted({recipe.id for recipe in corpus.split("dev")}) == training[::10]


def test_all_of_chop_and_change_loads(real_data, tmp_path):
    for part in ("train", "test"):
        shutil.unpack_archive(real_data / "chop-and-change" / f"{part}.zip", tmp_path)
    assert len(load_corpus([tmp_path]).recipes) == 264 + 89
