"""Where a video's words come from. The speech is synthesised."""

import shutil

import numpy as np
import pytest
import torch

import cookref
from cookref import CookrefError
from cookref.video.sound import RATE, read_sound
from tests.speech.support import SAUCE, not_speech, write_video
from tests.support import SAMPLE

pytestmark = pytest.mark.usefixtures("cache")


def srt(text):
    return f"1\n00:00:01,000 --> 00:00:01,750\n{text}\n"


def said(video):
    (recipe,) = cookref.read(video, speech_model="tiny")
    return recipe


def test_a_file_comes_before_a_track_and_a_track_before_the_sound(tmp_path, capsys):
    tracks = [("eng", srt("[Music]")), ("ger", srt("<i>Salz</i> & Öl\nin <5 Minuten."))]
    video = write_video(tmp_path / "make.it.mkv", read_sound(SAUCE)[: 3 * RATE], tracks)
    recipe = said(video)
    (step,) = recipe.steps
    assert (recipe.id, recipe.language, step.text) == ("make.it", "de", "Salz & Öl in <5 Minuten.")
    assert (step.segment.start_seconds, step.segment.end_seconds) == pytest.approx(
        (1, 1.75), abs=0.1
    )
    assert "from its subtitle track" in capsys.readouterr().err
    for name in ("make.it.en.forced.srt", "make.it.tr.SRT", "make.it.again.srt", "make.srt"):
        (tmp_path / name).write_text(srt(name))
    assert said(video).steps[0].text == "make.it.tr.SRT"
    assert "from the subtitle file" in capsys.readouterr().err


def test_speech_amid_music_is_heard_once_at_its_time(tmp_path, cache, capsys):
    speech, other, threads = read_sound(SAUCE)[: 10 * RATE], not_speech(), torch.get_num_threads()
    video = write_video(tmp_path / "a.mp4", np.concatenate([other, speech, other]))
    recipe = said(video)
    assert "listening" in (notices := capsys.readouterr().err) and "whisper-tiny" in notices
    assert recipe.language == "en" and torch.get_num_threads() == threads
    assert all(15.5 < s.segment.start_seconds < s.segment.end_seconds < 27 for s in recipe.steps)
    (peel,) = (step for step in recipe.steps if "onion" in step.text)
    assert 21 < peel.segment.start_seconds < 25
    assert said(shutil.copy(video, tmp_path / "renamed")).steps == recipe.steps
    assert "listening" not in capsys.readouterr().err and len(list(cache.rglob("*.vtt"))) == 1


def test_with_no_speech_a_recipe_is_asked_for(tmp_path):
    music = write_video(tmp_path / "music.mp4", not_speech())
    for video in music, SAMPLE / "videos" / "fried-egg.mp4":
        with pytest.raises(CookrefError, match=rf"{video.name}: .*no speech.*Bring a recipe"):
            said(video)


@pytest.mark.parametrize(
    ("name", "codec", "offset"),
    [("a.mp4", "aac", 0), ("a.ts", "mp2", 10), ("a.mkv", "libopus", 5), ("a.mov", "pcm_s16le", 0)],
)
def test_sound_is_on_the_clock_of_the_pictures(tmp_path, name, codec, offset):
    beep = np.concatenate([np.zeros(RATE), 9000 * np.sin(np.arange(RATE) / 4)])
    video = write_video(tmp_path / name, beep, sound_starts=2, offset=offset, codec=codec)
    assert np.argmax(read_sound(video) > 4000) / RATE == pytest.approx(3, abs=0.1)


def test_a_video_over_the_limit_is_refused(tmp_path):
    with pytest.raises(CookrefError, match=r"long\.mkv: it is over the limit of 2 hours"):
        said(write_video(tmp_path / "long.mkv", seconds=7300))


def test_a_model_that_is_no_whisper_is_refused(tmp_path):
    video = write_video(tmp_path / "a.mp4", read_sound(SAUCE)[: 3 * RATE])
    with pytest.raises(CookrefError, match="no Whisper model"):
        cookref.read(video, speech_model="FacebookAI/xlm-roberta-base")


def test_awkward_containers_are_taken_for_videos(real_data):
    for video in (real_data / "odd-videos").iterdir():
        if video.name != "SOURCE.txt":
            cause = "no picture" if video.stem == "audio-only" else "Bring a recipe"
            with pytest.raises(CookrefError, match=rf"{video.name}: .*{cause}"):
                said(video)
