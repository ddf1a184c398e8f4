"""Per-video results, kept under a hash of all that went into them.

DVC clears a stage's outputs before it runs. The shards survive here and are linked back, so a
stage redoes only the videos that changed. A shard is named by its own hash, which shows damage.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cookref.errors import BadVideoError
from cookref.runtime.executor import RunParams, run_all
from cookref.runtime.progress import notify, progress
from cookref.store.code import code_digest, content_digest
from cookref.store.files import atomic, work_folder
from cookref.store.hashing import bytes_digest, digest, file_digest


@dataclass(frozen=True, slots=True)
class ShardJob:
    video_id: str
    inputs: object  # All that the result depends on, apart from the code.
    write: partial[None]  # It takes the shard's path.


def shard_path(folder: Path, video_id: str) -> Path:
    return folder / f"{video_id}.parquet"


def shards_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}


def clear_store(folder: Path) -> None:
    """DVC warns of an empty folder, so it gets a marker, which Parquet readers skip."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "_store").unlink(missing_ok=True)
    (folder / "_store").touch()
    for stale in shards_in(folder).values():
        stale.unlink()


def build_shards(
    jobs: Sequence[ShardJob], out: Path, run: RunParams, uses_model: bool = True
) -> None:
    clear_store(out)
    homes = {job.video_id: _home(job, out.name) for job in jobs}
    missing = [job for job in jobs if not _link_if_whole(homes[job.video_id], out, job)]
    distinct = {homes[job.video_id]: job for job in missing}
    notify(f"{out.name}: {len(distinct)} to compute, {len(jobs) - len(missing)} from the cache")
    if not missing:
        return
    faults = {}
    results = run_all((partial(_produce, job.write) for job in distinct.values()), run, uses_model)
    for result, home in zip(progress(results, out.name, len(distinct)), distinct, strict=True):
        if isinstance(result, str):
            faults[home] = result
        else:
            with atomic(home / f"{bytes_digest(result)}.parquet") as scratch:
                scratch.write_bytes(result)
    for job in missing:
        if not _link_if_whole(homes[job.video_id], out, job):
            notify(f"Skipped {job.video_id}, and masked its steps. {faults[homes[job.video_id]]}")


def prune_shards(features: Path) -> tuple[int, int]:
    """Delete the shards that no output or DVC cache holds; return their number and bytes."""
    # An output may be a copy, or a link to DVC's own copy of the same bytes.
    in_use = {file_digest(path) for path in features.glob("*/*.parquet")}
    shards = work_folder().glob("shards/*/*")
    unused = [path for path in shards if path.stat().st_nlink == 1 and path.stem not in in_use]
    size = sum(path.stat().st_size for path in unused)
    for path in unused:
        path.unlink()
    return len(unused), size


def _home(job: ShardJob, store: str) -> Path:
    """The stage's own file counts, but what else it imports only makes the job's inputs."""
    writer = sys.modules[job.write.func.__module__].__spec__
    assert writer
    code = code_digest(writer.name), content_digest(Path(sys.argv[0]))
    return work_folder() / "shards" / digest((store, code, job.inputs))


def _produce(write: Callable[[Path], None]) -> bytes | str:
    """The shard's bytes, so that a remote worker needs no access to the cache; or the fault."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            write(Path(folder, "shard"))
        except BadVideoError as error:
            return str(error)
        return Path(folder, "shard").read_bytes()


def _link_if_whole(home: Path, out: Path, job: ShardJob) -> bool:
    for shard in sorted(home.glob("*.parquet")):
        if file_digest(shard) == shard.stem:
            with atomic(shard_path(out, job.video_id)) as scratch:
                try:
                    os.link(shard, scratch)
                except OSError:  # Another file system, or one without links.
                    shutil.copyfile(shard, scratch)
            return True
        notify(f"The cached shard of {job.video_id} is damaged, and will be rebuilt.")
        shard.unlink(missing_ok=True)
    return False
