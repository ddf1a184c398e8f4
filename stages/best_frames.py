"""Choose each step's frames, in each language from its own words."""

from cookref.corpus.store import read_corpus
from cookref.runtime.progress import progress
from cookref.store.shards import clear_store, shard_path, shards_in
from cookref.vision.step_store import write_best_frames
from stages._stage import CORPUS, FEATURES, run


def main() -> None:
    out, recipes = FEATURES / "best_frames", read_corpus(CORPUS / "recipes").by_video()
    clear_store(out)
    for video_id, frames in progress(shards_in(FEATURES / "frame_features").items(), "best_frames"):
        steps = shard_path(FEATURES / "step_vectors", video_id)
        write_best_frames(recipes[video_id], steps, frames, shard_path(out, video_id))


if __name__ == "__main__":
    run(main)
