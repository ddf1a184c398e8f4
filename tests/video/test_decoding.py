import sys
import wave

import av
import pytest

from cookref import CookrefError
from cookref.video import read_frames
from tests.support import run
from tests.video.clips import FPS, number_of, write_clip, write_frame

CLIPS = {
    "h264.mp4": {},
    "open-groups.mp4": {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0"},
    "hevc.mkv": {"codec": "libx265", "x265-params": "log-level=none"},
    "vp8.webm": {"codec": "libvpx"},
    "vp9.webm": {"codec": "libvpx-vp9", "cpu-used": "8"},
    "av1.mp4": {"codec": "libsvtav1"},
    "mpeg4.avi": {"codec": "mpeg4"},
    "h264.avi": {"x264-params": "bframes=3:b-adapt=0"},
    "h264-with-sound.avi": {"x264-params": "bframes=3:b-adapt=0", "sound": "pcm_s16le"},
    "open-groups.avi": {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0"},
    "mpeg4-b-frames.avi": {"codec": "mpeg4", "bf": "2", "sound": "pcm_s16le"},
    "mpeg2-b-frames.avi": {"codec": "mpeg2video", "bf": "2"},
    "h264.asf": {"x264-params": "bframes=3:b-adapt=0"},
    "intra-refresh.mp4": {"x264-params": "intra-refresh=1:scenecut=0"},
    "intra-refresh.ts": {"x264-params": "intra-refresh=1:scenecut=0:bframes=0"},
    "intra-refresh.avi": {"x264-params": "intra-refresh=1:scenecut=0"},
    "intra-refresh.mkv": {"codec": "libx265", "x265-params": "log-level=none:intra-refresh=1"},
    "aac.mp4": {"sound": "aac"},
    "opus.webm": {"codec": "libvpx", "sound": "libopus"},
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


@pytest.mark.parametrize("name", ["v.mp4", "v.avi"])
def test_a_frame_stays_on_screen_until_the_next(tmp_path, name):
    path = write_clip(tmp_path / name, [*range(0, 50, 5), *range(50, 100)])
    assert list(map(number_of, read_frames(path, [0.19, 0.2, 1.99, 2.04]))) == [0, 5, 45, 51]


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi"])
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


@pytest.mark.parametrize("name", ["h264.avi", "intra-refresh.mp4"])
def test_each_time_asked_alone_gives_its_own_frame(tmp_path, name):
    path = write_clip(tmp_path / name, range(45), **CLIPS[name])
    frames = [read_frames(path, [number / FPS])[0] for number in range(45)]
    assert list(map(number_of, frames)) == list(range(45))


def test_a_copy_out_of_an_avi_file_is_put_in_order(tmp_path):
    with (
        av.open(write_clip(tmp_path / "v.avi", **CLIPS["h264.avi"])) as source,
        av.open(tmp_path / "v.mp4", "w") as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream, packet.pts = stream, packet.dts
                copy.mux(packet)
    frames = read_frames(tmp_path / "v.mp4", [number / FPS for number in range(100)])
    assert list(map(number_of, frames)) == list(range(100))


@pytest.mark.parametrize(
    ("name", "sound", "sound_first", "first"),
    [
        ("v.mp4", "aac", 0, 50),
        ("v.mov", "pcm_s16le", 0, 50),
        ("v.mkv", "libopus", 0, 50),
        ("v.ts", "mp2", 250, 300),
        ("sound-late.mkv", "flac", 50, 0),
    ],
)
def test_time_0_is_the_start_of_the_earlier_track(tmp_path, name, sound, sound_first, first):
    path = write_clip(tmp_path / name, first=first, sound=sound, sound_first=sound_first)
    delay = max(first - sound_first, 0) / FPS
    frames = read_frames(path, [0, delay + 1.02, delay + 3.99])
    assert list(map(number_of, frames)) == [0, 25, 99]
    with pytest.raises(CookrefError, match="no frame at"):
        read_frames(path, [delay + 4.05])


def test_decord_refuses_what_it_would_misread(tmp_path):
    pytest.importorskip("decord")
    small, large = av.VideoFrame(64, 64, "yuv420p"), av.VideoFrame(1280, 720, "yuv420p")
    for path in (
        *(write_clip(tmp_path / name, **CLIPS[name]) for name in ("h264.avi", "intra-refresh.mp4")),
        write_clip(tmp_path / "starts-late.mp4", first=50, sound="aac"),
        write_frame(tmp_path / "untagged-hd.mp4", large),
        write_frame(tmp_path / "mirrored.mp4", small, turn=(0, True, False)),
        write_frame(tmp_path / "hlg.mp4", small, color_trc=18),
    ):
        with pytest.raises(CookrefError, match="decord would give wrong frames"):
            read_frames(path, [0], "decord")
