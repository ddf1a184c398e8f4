"""Propose regions in the frames that the localizer learns from, and in those that are scored."""

from collections import defaultdict
from functools import partial

from cookref.corpus.corpus import Corpus
from cookref.corpus.scored_boxes import read_boxes
from cookref.corpus.selection import box_lists, scored_recipes
from cookref.corpus.store import read_corpus
from cookref.evaluate.params import EvaluateParams
from cookref.link.params import ModelParams
from cookref.runtime.device import precision
from cookref.runtime.executor import RunParams
from cookref.store.files import write_text
from cookref.store.hashing import digest, file_digest
from cookref.store.shards import ShardJob, build_shards, shard_path, shards_in
from cookref.video.store import read_jpegs
from cookref.vision.best_frames import FrameChoice
from cookref.vision.key_frames import distinct_key_times
from cookref.vision.params import FrameFeatureParams, RegionParams
from cookref.vision.proposals import Proposer
from cookref.vision.region_store import import_regions
from cookref.vision.step_store import read_choices
from stages._encoders import folder_digest, region_models
from stages._stage import CORPUS, FEATURES, read_params, run, user_path


def main() -> None:
    params, model = read_params(RegionParams), read_params(ModelParams)
    corpus, out = read_corpus(CORPUS / "recipes"), FEATURES / "regions"
    taught = {recipe.id for recipe in corpus.split("train") if model.trains_localizers}
    wanted = _wanted_times(corpus, taught) if model.localization != "none" else {}

    proposer = Proposer(params, read_params(FrameFeatureParams))
    folder = user_path(params.features) if params.is_users_own else FEATURES / "frames"
    write = import_regions if params.is_users_own else proposer.write
    models = list(map(folder_digest, region_models(params, proposer.clip)))
    jobs = []
    for video_id in sorted(wanted):
        source, times = shard_path(folder, video_id).absolute(), sorted(wanted[video_id])
        jobs.append(
            ShardJob(
                video_id,
                (file_digest(source), times, proposer, models, precision()),
                partial(write, source, times),
            )
        )
    build_shards(jobs, out, read_params(RunParams))
    # Training depends on this and not on all regions, so scoring another split does not rerun it.
    hashes = [(id, file_digest(path)) for id, path in shards_in(out).items() if id in taught]
    write_text(FEATURES / "training_regions.txt", digest(hashes) + "\n")


def _wanted_times(corpus: Corpus, taught: set[str]) -> dict[str, set[float]]:
    split, wanted = read_params(EvaluateParams).split, defaultdict(set)
    for boxes in box_lists(read_boxes(FEATURES / "scored_boxes.parquet"), corpus, split).values():
        for box in boxes:
            wanted[box.video_id].add(box.time_seconds)
    used = {*taught, *wanted, *(recipe.id for recipe in scored_recipes(corpus, split))}
    for video_id, path in shards_in(FEATURES / "best_frames").items():
        if video_id in used:
            choices = [own for steps in read_choices(path).values() for own in steps.values()]
            times = [time for choice in choices for time in choice.times]
            wanted[video_id].update(
                times if video_id in taught else _keys(video_id, choices, times)
            )
    return {video_id: times for video_id, times in wanted.items() if times}


def _keys(video_id: str, choices: list[FrameChoice], times: list[float]) -> list[float]:
    frames = shard_path(FEATURES / "frames", video_id)
    jpegs = dict(zip(times, read_jpegs(frames, times), strict=True))
    return [time for choice in choices for time in distinct_key_times(choice, jpegs)]


if __name__ == "__main__":
    run(main)
