"""Propose regions in the chosen and the scored frames."""

from collections import defaultdict
from functools import partial

from cookref.corpus.scored_boxes import read_boxes
from cookref.runtime.device import fast_dtype
from cookref.runtime.executor import RunParams
from cookref.store.hashing import file_digest
from cookref.store.shards import Job, build_shards, shard_path, shards_in
from cookref.vision.params import FrameFeatureParams, RegionParams
from cookref.vision.proposals import Proposer
from cookref.vision.region_store import import_regions
from cookref.vision.step_store import read_choices
from stages._encoders import folder_digest, region_models
from stages._stage import FEATURES, read_params, run, user_path


def main() -> None:
    params = read_params(RegionParams)
    proposer = Proposer(params, read_params(FrameFeatureParams))
    wanted: dict[str, set[float]] = defaultdict(set)
    for box in read_boxes(FEATURES / "scored_boxes.parquet"):
        wanted[box.video_id].add(box.time_seconds)
    for video_id, path in shards_in(FEATURES / "best_frames").items():
        for choice in (
            choice for steps in read_choices(path).values() for choice in steps.values()
        ):
            wanted[video_id].update(choice.times)

    folder = user_path(params.features) if params.is_users_own else FEATURES / "frames"
    write = import_regions if params.is_users_own else proposer.write
    models = list(map(folder_digest, region_models(params, proposer.clip)))
    jobs = []
    for video_id in sorted(wanted):
        source, times = shard_path(folder, video_id).absolute(), sorted(wanted[video_id])
        jobs.append(
            Job(
                video_id,
                (file_digest(source), times, proposer, models, fast_dtype()),
                partial(write, source, times),
            )
        )
    build_shards(jobs, FEATURES / "regions", read_params(RunParams))


if __name__ == "__main__":
    run(main)
