"""H.264 videos of several minutes, made of the real cooking clips."""

from itertools import cycle, islice
from pathlib import Path

import av
import cv2

from benchmarks.harness import DATA
from cookref.store.files import atomic, work_folder

SECONDS, FPS = 180, 30
_PANEL_WIDTH = 640


def video(height: int) -> Path:
    """Each clip shows five recordings side by side; here they follow one another."""
    path = work_folder() / "benchmarks" / f"{height}p.mp4"
    if not path.exists():
        shots = []
        for clip in sorted((DATA / "captaincook4d-clips").glob("*.mp4")):
            with av.open(str(clip)) as file:
                frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
            shots += [
                frame[:, left : left + _PANEL_WIDTH]
                for left in range(0, 3200, _PANEL_WIDTH)
                for frame in frames
            ]
        size = height * 16 // 9, height
        with atomic(path) as scratch, av.open(str(scratch), "w", "mp4") as file:
            settings = {"preset": "veryfast", "crf": "23", "g": "150"}
            stream = file.add_stream("libx264", FPS, settings, width=size[0], height=size[1])
            for shot in islice(cycle(shots), SECONDS * FPS):
                file.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(shot, size), "rgb24")))
            file.mux(stream.encode())
    return path
