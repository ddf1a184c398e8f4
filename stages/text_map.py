"""Fit the map into the English text spaces on training ids, and give every step its vector."""

from collections.abc import Sequence

from cookref.corpus.params import DataParams
from cookref.corpus.store import read_corpus
from cookref.link.params import ModelParams
from cookref.recipe.records import Recipe
from cookref.runtime.progress import progress
from cookref.store.shards import clear_store, shard_path
from cookref.text.document import DocumentReader
from cookref.text.params import TextFeatureParams
from cookref.text.store import read_text_features
from cookref.vision.frame_features import load_frame_encoder
from cookref.vision.params import FrameFeatureParams, RegionParams, TextMapParams
from cookref.vision.proposals import Proposer
from cookref.vision.step_store import write_step_vectors
from cookref.vision.text_map import TextMap, aligned, fit_text_map, remembering
from cookref.vision.text_map_inputs import EncodedRecipe, step_map_inputs
from stages._encoders import check_shipped_map
from stages._stage import CORPUS, FEATURES, read_params, run, user_path


def main() -> None:
    out, steps_out = FEATURES / "text_map", FEATURES / "step_vectors"
    clear_store(out)
    clear_store(steps_out)
    if read_params(DataParams).videos is None:
        return
    params = read_params(TextMapParams)
    if params.source == "shipped":
        check_shipped_map()
    text = read_params(TextFeatureParams)
    frames = read_params(FrameFeatureParams)
    corpus, reader = read_corpus(CORPUS / "recipes").filmed(), DocumentReader(text.encoder)
    pieces = read_text_features(FEATURES / "text_features", corpus.recipes, text)
    encoded = {
        r: EncodedRecipe(r, reader.read(r), own)
        for r, own in zip(corpus.recipes, pieces, strict=True)
    }
    encode_steps = remembering(load_frame_encoder(frames).encode_texts)
    if params.source == "shipped":
        text_map = TextMap.load(user_path("shipped"))
    else:
        encode_phrases = Proposer(read_params(RegionParams), frames).encode_phrases
        text_map = fit_text_map(
            [encoded[r] for r in corpus.split("train")], encode_steps, encode_phrases, params.ridge
        )
    text_map.save(out)
    for video_id, recipes in progress(corpus.by_video().items(), "step_vectors"):
        vectors = {
            r.language: aligned(
                step_map_inputs(encoded[r]), r.language, text_map.steps, encode_steps
            )
            for r in recipes
        }
        if read_params(ModelParams).english_frames:
            vectors |= dict.fromkeys(_translations(recipes), vectors["en"])
        write_step_vectors(vectors, frames.weights, shard_path(steps_out, video_id))


def _translations(recipes: Sequence[Recipe]) -> list[str | None]:
    """The languages in which one video has the same steps as in English."""
    segments = {own.language: [step.segment for step in own.steps] for own in recipes}
    return [language for language, own in segments.items() if own == segments.get("en")]


if __name__ == "__main__":
    run(main)
