"""Encode each step's segment with a video encoder, if the fusion asks for one."""

from functools import partial

from cookref.corpus.store import read_corpus
from cookref.runtime.executor import RunParams
from cookref.store.files import read_text
from cookref.store.hashing import file_digest
from cookref.store.shards import ShardJob, build_shards, clear_store, shards_in
from cookref.vision.params import SegmentFeatureParams
from stages._encoders import folder_digest
from stages._stage import CORPUS, FEATURES, INPUTS, read_params, run


def main() -> None:
    out = FEATURES / "segment_features"
    fusion = read_text(INPUTS / "segment_features.txt").split()[0]
    clear_store(out)
    if fusion == "none":
        return
    from cookref.runtime.device import precision
    from cookref.vision.segment_features import write_segment_features

    model = getattr(read_params(SegmentFeatureParams), fusion)
    recipes = read_corpus(CORPUS / "recipes").by_video()
    jobs = []
    for video_id, frames in shards_in(FEATURES / "frames").items():
        steps = [
            (r.language, n, step.segment)
            for r in recipes[video_id]
            for n, step in enumerate(r.steps)
        ]
        inputs = file_digest(frames), steps, fusion, model, folder_digest(model), precision()
        jobs.append(
            ShardJob(
                video_id,
                inputs,
                partial(write_segment_features, frames.absolute(), steps, fusion, model),
            )
        )
    build_shards(jobs, out, read_params(RunParams))


if __name__ == "__main__":
    run(main)
