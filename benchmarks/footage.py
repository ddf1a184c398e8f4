"""H.264 videos made of the real cooking clips, and YouCook2's real frames."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
from av.video.reformatter import Colorspace

from benchmarks.harness import DATA
from cookref import Segment, Step
from cookref.store.files import atomic, work_folder
from cookref.video.pictures import Picture

SECONDS, FPS = 50, 30
# Each clip shows five recordings of its step side by side, for five seconds.
_CLIPS = {
    "measurement_error.mp4": "Peel 2 garlic cloves.",
    "technique_error_2.mp4": "Chop or grate the cucumber.",
}
_PANEL_WIDTH, _PANELS, _STEP_SECONDS = 640, 5, 25


def steps(times: int = 1) -> list[Step]:
    """Those of `video`, played so many times."""
    return [
        Step(text, segment=Segment(number * _STEP_SECONDS, (number + 1) * _STEP_SECONDS))
        for number, text in enumerate([*_CLIPS.values()] * times)
    ]


def video(height: int) -> Path:
    """The ten recordings, one after another. No picture comes twice."""
    path = work_folder() / "benchmarks" / f"recordings-{height}p.mp4"
    if not path.exists():
        size = height * 16 // 9, height
        with atomic(path) as scratch, av.open(str(scratch), "w", "mp4") as file:
            settings = {"preset": "veryfast", "crf": "23", "g": "150"}
            stream = file.add_stream("libx264", FPS, settings, width=size[0], height=size[1])
            # The matrix that PyAV converts with. Untagged, each decoder would make its own guess.
            stream.codec_context.colorspace = Colorspace.ITU601
            for shot in _shots():
                file.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(shot, size), "rgb24")))
            file.mux(stream.encode())
    return path


def write_looped(source: Path, times: int, path: Path) -> None:
    """The packets are copied, and not encoded again."""
    with av.open(str(source)) as clip, av.open(str(path), "w") as file:
        own = clip.streams.video[0]
        stream, length = file.add_stream_from_template(own), own.duration or 0
        for number in range(times):
            clip.seek(0)
            for packet in clip.demux(own):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts += number * length
                    packet.dts += number * length
                    packet.stream = stream
                    file.mux(packet)


def training_frames() -> list[dict[str, Any]]:
    """Lines of the manifest that experiments/still_boxes.py reads, each with its whole `file`."""
    folder = DATA / "youcook2-frames"
    lines = map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines())
    return [own | {"file": folder / own["file"]} for own in lines if own["mmar_split"] == "train"]


def _shots() -> Iterator[Picture]:
    for name in _CLIPS:
        with av.open(str(DATA / "captaincook4d-clips" / name)) as file:
            frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
        for left in range(0, _PANELS * _PANEL_WIDTH, _PANEL_WIDTH):
            yield from (frame[:, left : left + _PANEL_WIDTH] for frame in frames)
