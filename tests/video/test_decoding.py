import sys
import wave

import pytest

from cookref import CookrefError
from cookref.video import read_frames
from tests.support import run
from tests.video.clips import FPS, number_of, write_clip

CLIPS = {
    "h264.mp4": {},
    "open-groups.mp4": {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0"},
    "hevc.mkv": {"codec": "libx265", "x265-params": "log-level=none"},
    "vp8.webm": {"codec": "libvpx"},
    "vp9.webm": {"codec": "libvpx-vp9", "cpu-used": "8"},
    "av1.mp4": {"codec": "libsvtav1"},
    "mpeg4.avi": {"codec": "mpeg4"},
    "ten-bit.mp4": {"pixels": "yuv420p10le"},
    "late-start.ts": {"first": 250},
    "rotated.mp4": {"turned": True},
    "wide-pixels.mp4": {"squeeze": 2},
    "no-extension": {"format": "mp4"},
    "-Soğan: tarifi 1.mp4": {},
}


@pytest.mark.parametrize("name", CLIPS)
def test_each_time_gives_the_frame_that_a_player_shows(tmp_path, name):
    path = write_clip(tmp_path / name, **CLIPS[name])
    for numbers in ([99, 0, 37, 19, 37, 78, 1], range(100)):
        for within in (0, 0.9):
            frames = read_frames(path, [(number + within) / FPS for number in numbers])
            assert list(map(number_of, frames)) == list(numbers)


def test_a_frame_stays_on_screen_until_the_next(tmp_path):
    path = write_clip(tmp_path / "v.mp4", [*range(0, 50, 5), *range(50, 100)])
    assert list(map(number_of, read_frames(path, [0.19, 0.2, 1.99, 2.04]))) == [0, 5, 45, 51]


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv"])
@pytest.mark.parametrize("share", [0.5, 0.63, 0.8])
def test_a_truncated_file_never_gives_a_stale_frame(tmp_path, name, share):
    path = write_clip(tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    refused = []
    for number in range(100):
        try:
            assert number_of(read_frames(path, [number / FPS])[0]) == number
        except CookrefError as error:
            assert name in str(error)
            refused.append(number)
    assert 99 in refused and 0 not in refused


@pytest.mark.parametrize("time", [-1, 4.0, float("nan")])
def test_a_time_outside_the_video_is_refused(tmp_path, time):
    with pytest.raises(CookrefError, match="from 0 to 4 s"):
        read_frames(write_clip(tmp_path / "v.mp4"), [time])


def test_files_without_pictures_are_named(tmp_path):
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("Peel an onion.\n" * 200)
    for name in ("sound.wav", "empty.mp4", "notes.txt", "absent.mp4"):
        with pytest.raises(CookrefError, match=name):
            read_frames(tmp_path / name, [0])


def test_decord_gives_the_same_frames_or_says_that_it_cannot(tmp_path):
    pytest.importorskip("decord")
    assert list(
        map(number_of, read_frames(write_clip(tmp_path / "v.mp4"), [3, 0.5], "decord"))
    ) == [75, 12]
    with pytest.raises(CookrefError, match="pyav"):
        read_frames(write_clip(tmp_path / "uneven.mp4", [0, 5, 10, *range(11, 60)]), [1], "decord")


def test_decord_stays_unloaded(tmp_path):
    path = write_clip(tmp_path / "v.mp4")
    code = f"import sys, cookref; cookref.video.read_frames({str(path)!r}, [1]); print('decord' in sys.modules)"
    assert run(sys.executable, "-c", code) == "False\n"


def test_odd_videos_from_downloads_and_phones(real_data):
    for path in (real_data / "odd-videos").iterdir():
        if path.name not in ("SOURCE.txt", "audio-only.mp4", "truncated.mp4"):
            frames = read_frames(path, [19.99, 0, 12.36, 5.2])
            assert list(map(number_of, frames)) == [499, 0, 309, 130], path


def test_a_video_with_a_single_keyframe_or_with_keyframes_alone(tmp_path):
    for name, options in {
        "one.mp4": {"x264-params": "keyint=infinite:scenecut=0"},
        "all.mp4": {"x264-params": "keyint=1"},
    }.items():
        frames = read_frames(write_clip(tmp_path / name, **options), [3.96, 0, 2])
        assert list(map(number_of, frames)) == [99, 0, 50]
