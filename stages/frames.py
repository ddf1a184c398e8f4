"""Sample each video's frames, and freeze the list of boxes that have a frame."""

import json
from collections import defaultdict
from functools import partial

from cookref.corpus.params import DataParams
from cookref.corpus.scored_boxes import (
    by_video,
    freeze,
    read_boxes,
    wanted_times,
    write_scored_boxes,
)
from cookref.corpus.store import read_corpus
from cookref.corpus.youcook2 import read_youcook2
from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.runtime.executor import RunParams
from cookref.store.files import read_text
from cookref.store.shards import ShardJob, build_shards, shards_in
from cookref.video.manifest import VideoEntry
from cookref.video.params import FrameParams
from cookref.video.sampling import write_frames
from cookref.video.segments import segments_of
from cookref.video.store import read_sizes
from stages._stage import CORPUS, FEATURES, INPUTS, read_params, run, user_path


def main() -> None:
    data, params = read_params(DataParams), read_params(FrameParams)
    youcook2 = read_youcook2(user_path(data.segments)) if data.segments else {}
    root, recipes = user_path(data.videos or "."), read_corpus(CORPUS / "recipes").by_video()
    entries, boxes = defaultdict(list), by_video(read_boxes(CORPUS / "boxes.parquet"))
    for row in json.loads(read_text(INPUTS / "videos.json"))["found"]:
        entries[row["video_id"]].append(VideoEntry(**row))

    jobs, is_whole = [], {}
    for video_id, own in entries.items():
        parts = {_start_seconds(entry, youcook2): entry for entry in own}
        is_whole[video_id] = not (root / own[0].path).is_dir()
        segments = segments_of(recipes[video_id])
        work = segments, wanted_times(boxes[video_id], is_whole[video_id]), params
        paths = {start: (root / entry.path).absolute() for start, entry in parts.items()}
        hashes = {start: entry.sha256 for start, entry in parts.items()}
        jobs.append(ShardJob(video_id, (hashes, work), partial(write_frames, paths, *work)))
    build_shards(jobs, FEATURES / "frames", read_params(RunParams), uses_model=False)

    shards = shards_in(FEATURES / "frames").items()
    frozen = [
        box for id, shard in shards for box in freeze(boxes[id], read_sizes(shard), is_whole[id])
    ]
    write_scored_boxes(frozen, FEATURES / "scored_boxes.parquet")


def _start_seconds(entry: VideoEntry, youcook2: dict[str, Recipe]) -> float:
    if entry.segment is None:
        return 0.0
    steps = youcook2[entry.video_id].steps if entry.video_id in youcook2 else ()
    if entry.segment >= len(steps) or not (segment := steps[entry.segment].segment):
        raise CookrefError(
            f"{entry.path} is a cut clip, and when it starts is not known. "
            "Set data.segments to a YouCook2 annotation JSON that has its segment."
        )
    return segment.start_seconds


if __name__ == "__main__":
    run(main)
