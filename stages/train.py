"""Train the joint model."""

from pathlib import Path

from cookref.corpus.store import read_corpus
from cookref.errors import CookrefError
from cookref.link.config import ModelConfig, VisionConfig
from cookref.link.examples import FeatureStores
from cookref.link.params import ModelParams
from cookref.localize.calibration import Calibration
from cookref.resolve.model_folder import save_model
from cookref.runtime.device import make_repeatable
from cookref.store.code import code_digest
from cookref.store.files import work_folder, write_json
from cookref.store.hashing import digest, tree_digest
from cookref.text.params import TextFeatureParams
from cookref.train.params import TrainParams
from cookref.train.run import train
from cookref.video.params import FrameParams
from cookref.vision.params import FrameFeatureParams, RegionParams, SegmentFeatureParams
from cookref.vision.region_store import REGIONS
from cookref.vision.step_store import STEP_VECTORS, read_choices
from cookref.vision.text_map import TextMap
from stages._stage import CORPUS, FEATURES, INPUTS, MODEL, TEXT_ONLY, read_params, run, user_path

_STORES = ("text_features", "text_map", "best_frames", "segment_features")


def main() -> None:
    make_repeatable()
    shape, params, stores = (
        read_params(ModelParams),
        read_params(TrainParams),
        FeatureStores(FEATURES),
    )
    corpus = read_corpus(CORPUS / "recipes")
    vision = (
        _vision(shape, stores, {recipe.id for recipe in corpus.split("train")})
        if shape.needs_video
        else None
    )
    config = ModelConfig(model=shape, text_features=read_params(TextFeatureParams), vision=vision)
    inputs = [CORPUS / "recipes", INPUTS / "train.txt", *(FEATURES / name for name in _STORES)]
    inputs.append(FEATURES / "training_regions.txt")
    key = digest((config, params, code_digest("stages.train"), list(map(tree_digest, inputs))))
    checkpoint = work_folder() / "checkpoints" / f"{key}.safetensors"
    start = user_path(params.start_from) if params.start_from else None

    model, curve = train(corpus, stores, config, params, start, checkpoint)
    save_model(model, MODEL)
    if vision:
        TextMap.load(FEATURES / "text_map").save(MODEL)
    if shape.localization == "calibrated":
        Calibration.load(user_path("shipped")).save(MODEL)
    write_json(MODEL.parent / "curve.json", curve)
    checkpoint.unlink(missing_ok=True)


def _vision(shape: ModelParams, stores: FeatureStores, training_ids: set[str]) -> VisionConfig:
    chosen, regions = stores.shards("best_frames"), stores.shards("regions")

    def one_of(shards: dict[str, Path]) -> Path:
        for video_id in sorted(training_ids & set(chosen) & set(shards)):
            if read_choices(chosen[video_id]):
                return shards[video_id]
        raise CookrefError(
            f"No training video has frames inside its steps. Check data.videos, or {TEXT_ONLY}."
        )

    return VisionConfig(
        frames=read_params(FrameParams),
        frame_features=read_params(FrameFeatureParams),
        regions=read_params(RegionParams),
        segment_features=read_params(SegmentFeatureParams),
        picture_width=STEP_VECTORS.width(one_of(stores.pictures(shape.fusion))),
        region_width=REGIONS.width(one_of(regions)) if shape.trains_localizers else 0,
    )


if __name__ == "__main__":
    run(main)
