"""Where results go, and what a bad input or output costs."""

import json
import os
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import cookref
from cookref import CookrefError
from cookref.cli.main import app
from cookref.export.formats import render
from cookref.export.page import Exportable
from tests.support import SAMPLE, environment

NO_MODEL = "--model", "absent"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The command would change the settings of the whole test process.
    monkeypatch.setattr("cookref.runtime.memory.tune_memory", lambda: None)
    Path("in").mkdir()
    for name in ("a", "c"):
        Path("in", f"{name}.txt").write_text("Peel an onion.\nChop it.\n")


def resolve(*arguments, status=0):
    """In this process, where the model loads once. Returns the results and the notices."""
    command = ["resolve", "--format=json", "--language=en", *map(str, arguments)]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout, result.stderr


def ids(lines):
    return [json.loads(line)["id"] for line in lines.splitlines()]


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(exists):
    Path("link.json").symlink_to("in between")
    Path("in between").symlink_to("real.json")
    if exists:
        Path("real.json").touch(0o600)
    resolve("in", "--output", "link.json")
    assert Path("link.json").is_symlink() and ids(Path("real.json").read_text()) == ["a", "c"]
    assert not exists or stat.S_IMODE(os.stat("real.json").st_mode) == 0o600


@pytest.mark.parametrize("output", ["pipe", "link", "."])
def test_a_fifo_is_streamed_to(output):
    os.mkfifo("pipe")
    for link in ("link", "a.en.json"):
        Path(link).symlink_to("pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(Path("pipe").read_text)
        resolve("in/a.txt", "--output", output)
    assert ids(received.result()) == ["a"] and Path("pipe").is_fifo()


def test_a_link_to_our_own_standard_output_appends():
    Path("log").write_text('{"id": "earlier"}\n')
    Path("link").symlink_to("log")
    with open("log", "a") as log:
        command = ["cookref", "resolve", "in/a.txt", "--format=json", "--output=link"]
        subprocess.run(command, stdout=log, env=environment(), check=True)
    assert ids(Path("log").read_text()) == ["earlier", "a"]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("in/a.txt/out.json", "cannot write here .Not a directory"),
        ("in/a.txt/out", "cannot write here .Not a directory"),
        ("loop.json", "loop.json: cannot write here"),
        ("x" * 300 + ".json", "cannot write here"),
        ("link.txt", "one of the inputs"),
        ("video.mp4", "one of the inputs"),
    ],
    ids=range(6),
)
def test_a_bad_output_is_found_before_the_model_loads(output, message):
    Path("loop.json").symlink_to("loop.json")
    Path("link.txt").symlink_to("in/a.txt")
    Path("video.mp4").touch()
    with pytest.raises(CookrefError, match=message):
        resolve("in/a.txt", "--video=video.mp4", "--output", output, *NO_MODEL)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
@pytest.mark.parametrize("output", ["locked", "locked/new", "locked/new/out.json", "locked.json"])
def test_so_is_one_without_permission(output):
    Path("locked").mkdir(0o555)
    Path("locked.json").touch(0o444)
    with pytest.raises(CookrefError, match=f"{output}: cannot write here .Permission denied"):
        resolve("in", "--output", output, *NO_MODEL)


def test_a_run_that_gives_nothing_keeps_the_earlier_file():
    Path("out.json").write_text("earlier")
    Path("video.mp4").write_text("no video")
    with pytest.raises(CookrefError, match=r"config\.json"):
        resolve("in", "--output=out.json", *NO_MODEL)
    resolve("in/a.txt", "--video=video.mp4", "--output=out.json", status=1)
    assert Path("out.json").read_text() == "earlier" and not list(Path().glob(".*"))


def test_a_bad_file_costs_only_itself():
    Path("in/b.json").write_text('{"name": ')
    results, notices = resolve("in", "absent.txt", status=1)
    assert ids(results) == ["a", "c"]
    assert "Error: in/b.json" in notices and "Error: absent.txt" in notices
    resolve("in", "--output=out.json", status=1)
    assert Path("out.json").read_text() == results


def test_a_file_that_cannot_be_written_costs_only_itself():
    Path("out/a.en.json").mkdir(parents=True)
    Path("in/more").mkdir()
    Path("in/more/c.txt").write_text("Stir.")
    _, notices = resolve("in", "--output=out", status=1)
    assert "a.en.json: cannot write" in notices and "more/c.txt: out/c.en.json: two" in notices
    assert "onion" in Path("out/c.en.json").read_text()


def test_a_bad_video_costs_only_its_recipe():
    Path("videos").mkdir()
    for name in ("a.mp4", "b.mp4", "b.mkv"):
        Path("videos", name).write_text(name)
    shutil.copy(SAMPLE / "videos" / "fried-egg.mp4", "videos/short.mp4")
    Path("in/short.srt").write_text("1\n00:10:00,000 --> 00:10:02,000\nChop an onion.\n")
    Path("in/b.txt").write_text("Stir.")
    _, notices = resolve("in", "--video=videos", "--output=out", status=1)
    assert os.listdir("out") == ["c.en.json"]
    assert all(f"videos/{name}.mp4" in notices for name in ("a", "b", "short"))


def test_results_are_written_while_later_ones_wait():
    Path("out").mkdir()
    os.mkfifo("out/c.en.json")

    def first_while_the_second_is_open():
        with open("out/c.en.json") as second:
            return Path("out/a.en.json").read_text() + second.read()

    with ThreadPoolExecutor() as pool:
        both = pool.submit(first_while_the_second_is_open)
        resolve("in", "--output=out")
    assert ids(both.result()) == ["a", "c"]


@pytest.mark.parametrize("format", ["terminal", "json", "text", "conllu", "html"])
def test_a_stream_is_the_same_text_as_one_export(resolver, format):
    recipes = [replace(own, language="en") for own in cookref.read("in")]
    exportables = [Exportable(own, {}) for own in resolver.resolve_batch(recipes)]
    assert resolve("in", "--format", format, "--output=-")[0] == render(exportables, format)


def test_a_language_is_normalised_or_refused():
    assert json.loads(resolve("in/a.txt", "--language=en-US")[0])["language"] == "en"
    with pytest.raises(CookrefError, match="no language code"):
        resolve("in", "--language=xx", *NO_MODEL)
