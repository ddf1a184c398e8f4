"""The work of `cookref resolve`. All that can be checked is, before any model loads."""

import gc
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from tqdm import tqdm

from cookref.cli.faults import Faults
from cookref.cli.output import ProtectedInputs, output_for
from cookref.errors import CookrefError
from cookref.export.format_names import Format
from cookref.export.page import Exportable
from cookref.reading.language import normalise
from cookref.resolve.input_files import InputFile, input_files, read_jobs
from cookref.resolve.jobs import Job, ModelChoice
from cookref.runtime.executor import RunParams
from cookref.runtime.progress import notify, progress
from cookref.speech.caption_files import captions_in
from cookref.store.hashing import tree_digest
from cookref.video.manifest import PICTURE_SUFFIXES, find_videos


class _Item(NamedTuple):
    source: Path
    job: Job


class InputBatch:
    """The recipes that could be read, each with its video and captions."""

    def __init__(
        self,
        inputs: Sequence[Path],
        mentions: Literal["predicted", "gold"],
        language: str | None,
        video: Path | None,
        captions: Path | None,
    ) -> None:
        if not inputs and sys.stdin.isatty():
            raise CookrefError("No recipe or video was given. Name a file, or pipe a recipe in.")
        self._faults, self._mentions = Faults(), mentions
        language = None if language is None else normalise(language)
        files: list[InputFile] = []
        for source in inputs or [Path("-")]:
            with self._faults.of(source):
                files += input_files(source, not video and mentions != "gold", captions)
        self._items: list[_Item] = []
        for file in progress(files, "Reading"):
            with self._faults.of(file.path):
                for job in read_jobs(file, mentions == "gold"):
                    own = replace(job.recipe, language=language or job.recipe.language)
                    self._items.append(_Item(file.path, job._replace(recipe=own)))
        if video and self._items:
            self._add_videos(video)
        if captions and self._items:
            self._add_captions(captions)
        used = (path for _, job in self._items for path in job.files())
        self._inputs = ProtectedInputs([*inputs, *(file.path for file in files), *used])

    def resolve(
        self, models: ModelChoice, run: RunParams, format: Format, path: Path | None
    ) -> None:
        # tqdm keeps its lock when a write fails, as on a closed pipe. This one never blocks.
        tqdm.set_lock(threading.Semaphore(sys.maxsize))
        output = output_for(path, format, len(self._items), self._inputs, self._faults)
        items = []
        for item in self._items:
            with self._faults.of(item.source):
                output.check(item.job.recipe)
                item.job.check(self._mentions == "gold")
                items.append(item)
        earlier = len(self._faults.sources)
        if items:
            output.write(self._exportables(items, models, run))
        if self._faults.sources:
            raise self._faults.exit(done=len(items) - (len(self._faults.sources) - earlier))

    def _exportables(
        self, items: Sequence[_Item], models: ModelChoice, run: RunParams
    ) -> Iterator[tuple[Path, Exportable]]:
        gc.disable()  # Importing torch makes no garbage, and so many objects that looking is slow.
        from cookref.resolve.cluster import resolve_all

        gc.freeze()
        gc.enable()
        outcomes = resolve_all(models, [item.job for item in items], self._mentions, run)
        for outcome, item in zip(progress(outcomes, "Resolving", len(items)), items, strict=True):
            if isinstance(outcome, CookrefError):
                self._faults.report(item.source, str(outcome))
            else:
                yield item.source, Exportable(outcome, outcome.stills, video=outcome.video)

    def _add_videos(self, video: Path) -> None:
        found, items = _videos_in(video, [job.recipe.id for _, job in self._items]), []
        for source, job in self._items:
            with self._faults.of(source):
                items.append(_Item(source, job.with_video(_only(found.get(job.recipe.id, [])))))
        self._items = items

    def _add_captions(self, captions: Path) -> None:
        ids = [job.recipe.id for _, job in self._items]
        found = captions_in(captions, ids)
        if missing := sorted(set(ids) - set(found)):
            notify(f"{len(missing)} inputs have no captions in {captions}: {', '.join(missing)}")
        self._items = [
            _Item(source, job._replace(captions=found.get(job.recipe.id, ())))
            for source, job in self._items
        ]


def _videos_in(video: Path, ids: Sequence[str]) -> dict[str, list[Path]]:
    if not video.exists():
        raise CookrefError(f"{video}: no such video. Check the path.")
    if video.is_file() or any(
        path.stem.isdecimal() and path.suffix in PICTURE_SUFFIXES for path in video.iterdir()
    ):
        if len(set(ids)) > 1:
            raise CookrefError(
                f"{video} is one video, for {len(ids)} recipes. Give a folder of videos."
            )
        return {ids[0]: [video]}
    if not (found := find_videos(video, ids)):
        raise CookrefError(f"{video}: no video is named like a recipe, such as {ids[0]}.mp4.")
    if missing := sorted(set(ids) - set(found)):
        notify(f"{len(missing)} recipes have no video, and get no boxes: {', '.join(missing)}")
    return found


def _only(videos: Sequence[Path]) -> Path | None:
    if len(videos) > 1 and len(set(map(tree_digest, videos))) > 1:
        names = " and ".join(map(str, videos))
        raise CookrefError(f"{names} are named like this recipe, and they differ. Keep one.")
    return videos[0] if videos else None
