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
    config = json.loads(read_text(SHIPPED_MODEL / "config.json"))
    shipped = _spaces(
        TextFeatureParams.from_sections(config),
        FrameFeatureParams.from_sections(config["vision"]),
        RegionParams.from_sections(config["vision"]),
    )
    own = _spaces(
        read_params(TextFeatureParams), read_params(FrameFeatureParams), read_params(RegionParams)
    )
    for name, value in own.items():
        if value != shipped[name]:
            raise CookrefError(
                f"params.yaml: {name} is {value}, but the shipped text map was fitted with "
                f"{shipped[name]}. Use that, or fit your own map: -S text_map.source=fitted."
            )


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
