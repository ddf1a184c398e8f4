"""A video alone, and a recipe with captions, from the command and from Python."""

import json
import shutil
from pathlib import Path

import pytest

import cookref
from cookref import CookrefError
from tests.cli.test_batches import NO_MODEL, folder, resolve  # noqa: F401
from tests.speech.support import NARRATED, SAUCE, write_video

CAPTIONS, RECIPE = NARRATED / "sauce.en.vtt", NARRATED / "sauce.txt"
SUSHI = (
    "Rinse the rice.\nSpread it on the nori.\nLay salmon and avocado on top.\nRoll up tightly.\n"
)
ONE_CUE = "WEBVTT\n\n00:09.000 --> 00:10.500\nPeel an onion.\n"


def test_a_video_alone_gives_steps_and_boxes(resolver):
    video = Path(shutil.copy(SAUCE, "clip"))
    Path("clip.vtt").write_text(ONE_CUE)
    results, notices = resolve(video)
    (step,) = json.loads(results)["steps"]
    assert step["text"] == "Peel an onion." and step["mentions"][0]["box"]
    assert "the words are from the subtitle file clip.vtt" in notices
    assert resolver.resolve(video).export("json") == results


def test_recipes_pair_with_captions_by_name():
    shutil.copy(RECIPE, "in")
    Path("in/sushi.txt").write_text(SUSHI)
    Path("in/captions").mkdir()
    for name in ("sauce.en.vtt", "sushi.vtt"):
        shutil.copy(CAPTIONS, Path("in/captions", name))
    Path("in/captions/sauce.de.vtt").write_text(ONE_CUE)
    results, notices = resolve("in", "--captions=in/captions")
    timed = {
        own["id"]: ["segment" in step and bool(step["segment"]) for step in own["steps"]]
        for own in map(json.loads, results.splitlines())
    }
    assert timed == {"a": [False] * 2, "c": [False] * 2, "sauce": [True] * 5, "sushi": [False] * 4}
    assert "sushi does not belong to" in notices and "no captions in in/captions: a, c" in notices


def test_a_recipe_that_is_not_the_videos_gets_no_times_and_no_boxes(resolver):
    result = resolver.resolve(SUSHI, SAUCE)
    assert "does not belong" in result.mismatch and list(result.mentions())
    assert not any(step.segment for step in result.steps)
    assert not any(mention.box for _, mention in result.mentions())


def test_python_takes_captions_and_keeps_a_steps_own_time(resolver):
    placed = resolver.resolve(RECIPE, captions=NARRATED)
    assert placed.mismatch is None and all(step.segment.estimated for step in placed.steps)
    step = cookref.Step("Roll up the nori.", segment=cookref.Segment(1, 2))
    assert resolver.resolve([step], captions=CAPTIONS).steps[0].segment == step.segment


def test_a_folder_gives_its_videos_unless_a_recipe_has_their_name():
    track = [("eng", "1\n00:00:01,000 --> 00:00:02,000\nStir.\n")]
    for name in ("a.mkv", "b.mkv", "d.mkv"):
        write_video(Path("in", name), tracks=track)
    Path("in/d.en.vtt").write_text(ONE_CUE)
    Path("in/code.ts").write_text("let x = 1")
    steps = [(own.id, len(own.steps), own.steps[0].text[:4]) for own in cookref.read("in")]
    assert steps == [("a", 2, "Peel"), ("b", 1, "Stir"), ("c", 2, "Peel"), ("d", 1, "Peel")]


def test_bad_requests_are_found_before_the_model_loads():
    long = write_video(Path("long.mkv"), seconds=7300)
    assert "limit of 2 hours" in resolve(long, *NO_MODEL, status=1)[1]
    assert "limit of 2 hours" in resolve("in/a.txt", "--video", long, *NO_MODEL, status=1)[1]
    assert "is a video itself" in resolve(SAUCE, "--video", long, *NO_MODEL, status=1)[1]
    assert "no mentions to keep" in resolve(SAUCE, "--mentions=gold", *NO_MODEL, status=1)[1]
    Path("a.vtt").write_text(ONE_CUE)
    for arguments, message in [
        (["in", "--captions=absent"], "no such captions"),
        (["in", "--captions=a.vtt"], "one file of captions, for 2"),
        (["in", "--captions", NARRATED], "no captions are named like"),
        (["in/a.txt", "--captions=a.vtt", "--output=a.vtt"], "one of the inputs"),
    ]:
        with pytest.raises(CookrefError, match=message):
            resolve(*arguments, *NO_MODEL)


def test_captions_without_times_are_an_error():
    assert "no timed words" in resolve("in/a.txt", "--captions=in/c.txt", status=1)[1]
