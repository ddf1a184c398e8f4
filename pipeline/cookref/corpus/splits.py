"""Which videos are for training, dev and test. Splits go by video id in every language."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath, PurePosixPath
from typing import Literal

Split = Literal["train", "dev", "test"]
DEV_EVERY = 10
_STRICTNESS: list[Split] = ["train", "dev", "test"]


def split_by_folder(files: Iterable[tuple[str, PurePosixPath]]) -> dict[str, Split]:
    """Read the splits of (video id, file) pairs from folder names such as `en_test` or `dev`.

    Where no folder is for dev, every tenth training id is.
    """
    splits = merge_splits({video_id: named_split(path.parent)} for video_id, path in files)
    if "dev" not in splits.values():
        training = sorted(video_id for video_id, split in splits.items() if split == "train")
        splits |= dict.fromkeys(training[::DEV_EVERY], "dev")
    return splits


def merge_splits(parts: Iterable[Mapping[str, Split]]) -> dict[str, Split]:
    """A video that any part holds out stays held out."""
    merged: dict[str, Split] = {}
    for part in parts:
        for video_id, split in part.items():
            merged[video_id] = max(split, merged.get(video_id, split), key=_STRICTNESS.index)
    return merged


def named_split(path: PurePath) -> Split:
    """By the last part of the path that names one."""
    for part in reversed(path.parts):
        words = re.split(r"[\W_]+", part.lower())
        for split, names in _FOLDER_NAMES.items():
            if names.intersection(words):
                return split
    return "train"


_FOLDER_NAMES: dict[Split, set[str]] = {
    "train": {"train", "training"},
    "dev": {"dev", "val", "validation"},
    "test": {"test", "testing"},
}
