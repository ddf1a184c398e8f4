"""List the videos, and take stock of every other input that DVC does not watch itself.

This stage runs first, and on every `dvc repro`. So it also checks all the params, and that
the models they name can be had, before any long work starts.
"""

from collections.abc import Iterable

from cookref.corpus.corpus_files import corpus_files, name_parts
from cookref.corpus.params import DataParams
from cookref.errors import CookrefError
from cookref.evaluate.params import EvaluateParams
from cookref.link.params import ModelParams
from cookref.runtime.executor import RunParams
from cookref.runtime.progress import notify
from cookref.store.files import write_json, write_text
from cookref.store.hashing import bytes_digest, digest, tree_digest
from cookref.store.shipped import CALIBRATION
from cookref.text.params import TextFeatureParams
from cookref.train.params import TrainParams
from cookref.video.manifest import list_footage
from cookref.video.params import FrameParams
from cookref.vision.params import (
    FrameFeatureParams,
    RegionParams,
    SegmentFeatureParams,
    TextMapParams,
)
from stages._corpora import corpus_sources
from stages._encoders import check_calibration, check_shipped_map, folder_digest, region_models
from stages._models import fetch_models
from stages._stage import INPUTS, TEXT_ONLY, read_params, run, sections, user_path

_OTHER_SECTIONS = (RunParams, FrameParams, SegmentFeatureParams)


def main() -> None:
    data, model = read_params(DataParams), read_params(ModelParams)
    for record in _OTHER_SECTIONS:
        read_params(record)
    if data.videos and read_params(TextMapParams).source == "shipped":
        check_shipped_map()
    is_calibrated = model.localization == "calibrated"
    if is_calibrated:
        check_calibration()
    files = [own for source in corpus_sources(data) for own in corpus_files(source).items()]
    _take_stock(
        data, [(str(path), bytes_digest(content)) for path, content in files], is_calibrated
    )
    _note_segment_encoder(model.fusion)
    filmed = {name_parts(path.name)[0] for path, _ in files if path.suffix.lower() == ".vtt"}
    _list_videos(data, filmed, model.needs_video)
    fetch_models(sections())


def _take_stock(data: DataParams, corpus: list[tuple[str, str]], is_calibrated: bool) -> None:
    """A file per stage, which changes when anything that the stage reads from outside does."""
    regions, frames = read_params(RegionParams), read_params(FrameFeatureParams)
    encoder = read_params(TextFeatureParams).encoder
    folders = (str(user_path(name).parent / "RR") for name in data.box_files)
    sentences = [folder for folder in folders if user_path(folder).is_dir()]
    calibration = str(user_path("shipped") / CALIBRATION)
    outside = {
        "corpus": [*data.box_files, data.segments, *sentences],
        "frames": [data.segments],
        "regions": [regions.features if regions.is_users_own else None],
        "text_map": ["shipped" if read_params(TextMapParams).source == "shipped" else None],
        "train": [read_params(TrainParams).start_from, calibration if is_calibrated else None],
        "evaluate": [read_params(EvaluateParams).against, data.segments],
    }
    models = {
        "frame_features": [frames.weights],
        "text_features": [encoder],
        "text_map": [encoder, frames.weights, regions.detector],
        "regions": region_models(regions, frames),
        "train": [encoder],
    }
    for stage in outside | models:
        own = corpus if stage == "corpus" else []
        local = filter(None, map(folder_digest, models.get(stage, [])))
        stock = [own, [*_digests(outside.get(stage, [])), *local]]
        write_text(INPUTS / f"{stage}.txt", digest(stock) + "\n")


def _note_segment_encoder(fusion: str) -> None:
    """segment_features depends on this and not on the fusion, so frame fusions do not rerun it."""
    note = "none"
    if fusion.startswith("video_"):
        note = f"{fusion} {folder_digest(getattr(read_params(SegmentFeatureParams), fusion))}"
    write_text(INPUTS / "segment_features.txt", note)


def _list_videos(data: DataParams, ids: set[str], are_needed: bool) -> None:
    entries = list_footage(user_path(data.videos), ids) if data.videos else []
    missing = sorted(ids - {entry.video_id for entry in entries})
    if are_needed and not entries:
        raise CookrefError(
            f"The model needs video, and data.videos ({data.videos}) has none of the corpus's. "
            f"Give their folder, or {TEXT_ONLY}."
        )
    write_json(
        INPUTS / "videos.json",
        {"found": [entry._asdict() for entry in entries], "missing": missing},
    )
    if data.videos and missing:
        notify(
            f"{len(missing)} of {len(ids)} videos are missing, and their steps are masked. "
            f"{INPUTS}/videos.json lists them."
        )


def _digests(names: Iterable[str | None]) -> list[str]:
    paths = [user_path(name) for name in names if name]
    if absent := [path for path in paths if not path.exists()]:
        raise CookrefError(f"{absent[0]}: no such file or folder. Correct the path in params.yaml.")
    return [tree_digest(path) for path in paths]


if __name__ == "__main__":
    run(main)
