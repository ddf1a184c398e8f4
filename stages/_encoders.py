"""What the names of the pretrained encoders in params.yaml stand for."""

import json
from functools import cache

from cookref.errors import CookrefError
from cookref.runtime.hub import local_folder
from cookref.store.files import read_text
from cookref.store.hashing import digest, file_digest
from cookref.store.shipped import SHIPPED_MODEL
from cookref.text.params import TextFeatureParams
from cookref.vision.params import FrameFeatureParams, RegionParams
from stages._stage import read_params


@cache
def folder_digest(model: str) -> str | None:
    """Of a local model, whose files can change under one name. None for a name on the hub."""
    if (folder := local_folder(model)) is None:
        return None
    # Nothing below or hidden is loaded, and a clone keeps the weights again in .git.
    files = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    return digest([(path.name, file_digest(path)) for path in files])


def region_models(regions: RegionParams, frames: FrameFeatureParams) -> list[str]:
    """Those that find the regions and give their vectors."""
    return [regions.detector, frames.weights] if regions.features == "clip" else [regions.detector]


def check_shipped_map() -> None:
    """Between other encoders of the same widths, it would give wrong boxes and no error."""
    for name, value, shipped in _departures():
        raise CookrefError(
            f"params.yaml: {name} is {value}, but the shipped text map was fitted with "
            f"{shipped}. Use that, or fit your own map: -S text_map.source=fitted."
        )


def check_calibration() -> None:
    """The same holds for the default localizer's weights, but any text encoder will do."""
    departures = [own for own in _departures() if not own[0].startswith("text_features")]
    if (regions := read_params(RegionParams)).is_users_own:
        departures.append(("regions.features", regions.features, "detector"))
    for name, value, shipped in departures:
        raise CookrefError(
            f"params.yaml: {name} is {value}, but the default localizer was calibrated with "
            f"{shipped}. Use that, or train one: -S model.localization=joint "
            "-S model.box_threshold=0.025."
        )


def _departures() -> list[tuple[str, object, object]]:
    """Each param of the encoders that differs from the shipped model's, with both values."""
    config = json.loads(read_text(SHIPPED_MODEL / "config.json"))
    shipped = _spaces(
        TextFeatureParams.from_sections(config),
        FrameFeatureParams.from_sections(config["vision"]),
        RegionParams.from_sections(config["vision"]),
    )
    own = _spaces(
        read_params(TextFeatureParams), read_params(FrameFeatureParams), read_params(RegionParams)
    )
    return [(name, own[name], shipped[name]) for name in own if own[name] != shipped[name]]


def _spaces(
    text: TextFeatureParams, frames: FrameFeatureParams, regions: RegionParams
) -> dict[str, object]:
    """The params that decide what a text map leads from and into."""
    return {
        "text_features.encoder": text.encoder,
        "text_features.frozen_layers": text.frozen_layers,
        "frame_features.architecture": frames.architecture,
        "frame_features.weights": frames.weights,
        # For a user's own regions, phrases are still mapped into the detector's space.
        "regions.features": "detector" if regions.is_users_own else regions.features,
        "regions.detector": regions.detector,
    }
