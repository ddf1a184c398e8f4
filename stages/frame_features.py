"""Encode the sampled frames with the picture encoder."""

from functools import partial

from cookref.corpus.store import read_corpus
from cookref.runtime.device import precision
from cookref.runtime.executor import RunParams
from cookref.store.hashing import file_digest
from cookref.store.shards import ShardJob, build_shards, shards_in
from cookref.video.segments import segments_of
from cookref.vision.frame_features import write_frame_features
from cookref.vision.params import FrameFeatureParams
from stages._encoders import folder_digest
from stages._stage import CORPUS, FEATURES, read_params, run


def main() -> None:
    params = read_params(FrameFeatureParams)
    recipes, jobs = read_corpus(CORPUS / "recipes").by_video(), []
    for video_id, frames in shards_in(FEATURES / "frames").items():
        work = segments_of(recipes[video_id]), params
        inputs = file_digest(frames), work, folder_digest(params.weights), precision()
        jobs.append(
            ShardJob(video_id, inputs, partial(write_frame_features, frames.absolute(), *work))
        )
    build_shards(jobs, FEATURES / "frame_features", read_params(RunParams))


if __name__ == "__main__":
    run(main)
