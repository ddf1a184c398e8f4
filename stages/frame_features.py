"""Encode every sampled frame with CLIP."""

from functools import partial

from cookref.runtime.device import fast_dtype
from cookref.runtime.executor import RunParams
from cookref.store.hashing import file_digest
from cookref.store.shards import Job, build_shards, shards_in
from cookref.vision.frame_features import write_frame_features
from cookref.vision.params import FrameFeatureParams
from stages._encoders import folder_digest
from stages._stage import FEATURES, read_params, run


def main() -> None:
    params = read_params(FrameFeatureParams)
    jobs = [
        Job(
            video_id,
            (file_digest(frames), params, folder_digest(params.weights), fast_dtype()),
            partial(write_frame_features, frames.absolute(), params),
        )
        for video_id, frames in shards_in(FEATURES / "frames").items()
    ]
    build_shards(jobs, FEATURES / "frame_features", read_params(RunParams))


if __name__ == "__main__":
    run(main)
