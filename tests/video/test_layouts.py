import os
import shutil

import pytest

from cookref import CookrefError, Segment
from cookref.video.manifest import list_footage
from cookref.video.params import FrameParams
from cookref.video.pictures import from_jpeg, to_jpeg
from cookref.video.sampling import write_frames
from cookref.video.store import FRAMES
from tests.support import params
from tests.video.clips import number_of, picture, write_clip

pytestmark = pytest.mark.usefixtures("cache")


def put(path, content=b"video"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def test_every_layout_is_found(tmp_path):
    root = tmp_path / "Vidéos à moi"
    names = [
        "raw_videos/training/101/-a.mp4",
        "b",
        "c_1.MKV",
        "d_x_0.mp4",
        "d_x_3.mp4",
        "e/00001000.jpg",
    ]
    for name in [*names, "b.en.vtt", "other.mp4", "-a_0.mp4"]:
        put(root / name)
    put(tmp_path / "elsewhere" / "f.webm")
    (root / "linked").symlink_to(tmp_path / "elsewhere")
    (root / "raw_videos" / "loop").symlink_to(root)
    found = list_footage(root, ["-a", "b", "c_1", "d_x", "e", "f", "missing"])
    assert sorted((entry.video_id, entry.segment) for entry in found) == [
        ("-a", None), ("b", None), ("c_1", None), ("d_x", 0), ("d_x", 3), ("e", None), ("f", None),
    ]  # fmt: skip


def test_two_files_for_one_id_must_agree(tmp_path):
    put(tmp_path / "v" / "a.mp4")
    put(tmp_path / "v" / "copy" / "a.mp4")
    assert len(list_footage(tmp_path / "v", ["a"])) == 1
    put(tmp_path / "v" / "a.mkv", b"another")
    with pytest.raises(CookrefError, match=r"a\.mkv and a\.mp4"):
        list_footage(tmp_path / "v", ["a"])


def test_a_video_replaced_by_one_of_the_same_name_size_and_date_is_noticed(tmp_path):
    put(path := tmp_path / "v" / "a.mp4", b"first")
    before, stat = list_footage(path.parent, ["a"]), path.stat()
    put(path, b"other")
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert list_footage(path.parent, ["a"]) != before


def sampled(folder, parts, segments, box_times=(), **changes):
    write_frames(parts, segments, box_times, params(FrameParams, **changes), folder / "shard")
    rows = FRAMES.read(folder / "shard").to_pylist()
    return [
        (row["time_seconds"], number_of(from_jpeg(row["jpeg"])), row["scoring_only"])
        for row in rows
    ]


def test_times_rise_and_stay_inside_their_segment_and_the_video(tmp_path):
    parts = {0.0: write_clip(tmp_path / "v.mp4")}
    rows = sampled(
        tmp_path, parts, [Segment(2, 9), Segment(50, 60)], [(0.4, 0), (70, 0)], per_second=2
    )
    assert rows == [
        (0.4, 10, True),
        (2.25, 56, False),
        (2.75, 68, False),
        (3.25, 81, False),
        (3.75, 93, False),
    ]


def test_cut_clips_share_the_whole_videos_clock(tmp_path):
    parts = {
        10.0: write_clip(tmp_path / "a_0.mp4", range(250, 275)),
        20.0: write_clip(tmp_path / "a_1.mp4", range(500, 525)),
    }
    rows = sampled(
        tmp_path, parts, [Segment(10, 11), Segment(15, 16), Segment(20, 21)], min_per_step=1
    )
    assert rows == [(10.5, 262, False), (20.5, 512, False)]


def test_a_folder_of_frames_is_read_by_milliseconds(tmp_path):
    for number, name in enumerate(["00001500.jpg", "00007000.jpg"]):
        put(tmp_path / "a" / name, to_jpeg(picture(number)))
    assert sampled(tmp_path, {0.0: tmp_path / "a"}, [Segment(0, 5)]) == [(1.5, 0, False)]
    shutil.rmtree(tmp_path / "a")
    for number in (1, 2, 3):
        put(tmp_path / "a" / f"{number:06}.jpg", to_jpeg(picture(number)))
    with pytest.raises(CookrefError, match="milliseconds"):
        sampled(tmp_path, {0.0: tmp_path / "a"}, [Segment(0, 5)])
