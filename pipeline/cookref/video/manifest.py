"""Which footage belongs to which video id, in any of the folder layouts that people have."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from cookref.errors import CookrefError
from cookref.runtime.progress import progress
from cookref.runtime.threads import in_threads
from cookref.store.files import cache_folder, read_text, write_text
from cookref.store.hashing import digest, file_digest

VIDEO_SUFFIXES = {"", ".mp4", ".mkv", ".webm", ".mov", ".avi", ".m4v", ".ts", ".flv", ".mpg"}
PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}


class VideoEntry(NamedTuple):
    """A video file, a clip cut from one of its segments, or a folder of its frames."""

    video_id: str
    segment: int | None
    path: str  # Relative to the folder of videos.
    sha256: str


def list_footage(root: Path, video_ids: Collection[str]) -> list[VideoEntry]:
    if not root.is_dir():
        raise CookrefError(f"{root}: no such folder. Set data.videos to a folder, or to null.")
    found = list(_walk(root, set(video_ids)))
    hashes = _hash_changed(root, [file for *_, files in found for file in files])
    entries: dict[tuple[str, int | None], VideoEntry] = {}
    for video_id, segment, path, files in found:
        own = (
            hashes[path] if files == [path] else digest([(Path(f).name, hashes[f]) for f in files])
        )
        entry = VideoEntry(video_id, segment, Path(path).relative_to(root).as_posix(), own)
        if (first := entries.setdefault((video_id, segment), entry)).sha256 != own:
            raise CookrefError(
                f"{root}: both {first.path} and {entry.path} claim to be video {video_id}, "
                "and they differ. Remove one."
            )
    # A whole video makes its clips unnecessary.
    return [e for e in entries.values() if e.segment is None or (e.video_id, None) not in entries]


def find_videos(root: Path, video_ids: Collection[str]) -> dict[str, list[Path]]:
    """Each id's whole videos and folders of frames. No file is read."""
    found = defaultdict(list)
    for video_id, segment, path, _ in _walk(root, set(video_ids)):
        if segment is None:
            found[video_id].append(Path(path))
    return dict(found)


def _walk(root: Path, video_ids: set[str]) -> Iterator[tuple[str, int | None, str, list[str]]]:
    """Each match's video id, segment, path and files."""
    visited = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        identity = os.path.basename(folder), os.path.realpath(folder)
        if identity in visited:  # A symbolic link leads back up.
            folders.clear()
            continue
        visited.add(identity)
        folders.sort()
        pictures = []
        for name in sorted(names):
            path = os.path.join(folder, name)
            stem, suffix = (name, "") if name in video_ids else os.path.splitext(name)
            whole, _, segment = stem.rpartition("_")
            if suffix.lower() in PICTURE_SUFFIXES and not name.startswith("."):
                pictures.append(path)
            elif suffix.lower() not in VIDEO_SUFFIXES or not os.path.exists(path):
                continue
            elif stem in video_ids:
                yield stem, None, path, [path]
            elif whole in video_ids and segment.isdecimal():
                yield whole, int(segment), path, [path]
        if pictures and identity[0] in video_ids:
            yield identity[0], None, folder, pictures


def _hash_changed(root: Path, files: list[str]) -> dict[str, str]:
    """Hash each file again only if its size or times changed. No tool can set the change time."""
    memory = cache_folder() / "hashes" / f"{digest(str(root.resolve()))}.json"
    try:
        known = json.loads(read_text(memory))
    except (OSError, ValueError, CookrefError):
        known = {}
    stats = {file: os.stat(file) for file in files}
    keys = {f: f"{s.st_ino} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for f, s in stats.items()}
    if new := [file for file in files if keys[file] not in known]:
        hashes = progress(in_threads(file_digest, new, threads=4), "Hashing videos", len(new))
        known |= {keys[file]: own for file, own in zip(new, hashes, strict=True)}
        write_text(memory, json.dumps(known))
    return {file: known[keys[file]] for file in files}
