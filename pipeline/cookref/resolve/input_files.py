"""The recipes and videos that an input of `cookref resolve` stands for."""

from pathlib import Path
from typing import NamedTuple

from cookref.reading.language import split_name
from cookref.reading.recipe_files import (
    RECIPE_SUFFIXES,
    SUBTITLES,
    files_in,
    read_recipes,
    recipe_files,
)
from cookref.resolve.jobs import Job
from cookref.runtime.progress import notify
from cookref.speech.caption_files import beside
from cookref.video import file_kinds


class InputFile(NamedTuple):
    """A recipe's file, a video, or subtitles with the video that they lie beside."""

    path: Path
    video: Path | None = None


def input_files(
    source: Path, with_videos: bool = True, captions: Path | None = None
) -> list[InputFile]:
    """In a folder, a video is no input if a written recipe has its name, nor are the `captions`."""
    if not source.is_dir():
        return list(map(InputFile, recipe_files(source)))
    files = [path for path in files_in(source, RECIPE_SUFFIXES) if not _is_among(path, captions)]
    written = {split_name(p.stem)[0] for p in files if p.suffix.lower() not in SUBTITLES}
    inputs = {path: InputFile(path) for path in files}
    videos = (
        filter(file_kinds.is_video, files_in(source, file_kinds.SUFFIXES)) if with_videos else ()
    )
    passed_over = 0
    for video in videos:
        if split_name(video.stem)[0] in written:
            passed_over += 1
        elif subtitles := [path for path in beside(video) if path in inputs]:
            inputs |= {path: InputFile(path, video) for path in subtitles}
        else:
            inputs[video] = InputFile(video)
    if passed_over:
        notify(f"{passed_over} videos are named like recipes. To use them, add --video {source}")
    return sorted(inputs.values()) or list(map(InputFile, recipe_files(source)))


def read_jobs(file: InputFile, keep_mentions: bool = False) -> list[Job]:
    if file_kinds.is_video(file.path):
        return [Job.of_video(file.path)]
    jobs = [Job(recipe, file.video) for recipe in read_recipes(file.path, keep_mentions)]
    if file.video:
        notify(f"{file.video}: the words are from the subtitle file {file.path}.")
    return jobs


def _is_among(path: Path, captions: Path | None) -> bool:
    is_subtitles = path.suffix.lower() in SUBTITLES
    return bool(captions and is_subtitles and path.resolve().is_relative_to(captions.resolve()))
