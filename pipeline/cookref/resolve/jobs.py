"""What there is to resolve: a recipe, a video or both, from files or from Python's values."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from cookref.errors import BadVideoError, CookrefError
from cookref.reading.python_values import File, Steps, as_list, as_paths, as_recipe
from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify, printable
from cookref.speech.caption_files import beside, captions_in
from cookref.speech.word_sources import spoken_in
from cookref.text.limits import check_limits
from cookref.video import file_kinds


class ModelChoice(NamedTuple):
    """None is the default."""

    folder: Path | None = None
    encoder: str | None = None
    speech: str | None = None


class Job(NamedTuple):
    """A recipe with no steps stands for what is said in the video."""

    recipe: Recipe
    video: Path | None = None
    captions: tuple[Path, ...] = ()  # In several languages, perhaps.

    @classmethod
    def of_video(cls, video: Path) -> Self:
        return cls(Recipe(printable(video.stem), ()), video)

    def with_video(self, video: Path | None) -> Self:
        if video and self.video:
            raise CookrefError(f"{self.video} is a video itself. Leave out {video}.")
        return self._replace(video=video or self.video)

    def absolute(self) -> "Job":
        video = self.video and self.video.absolute()
        return Job(self.recipe, video, tuple(path.absolute() for path in self.captions))

    def files(self) -> Iterator[Path]:
        """Those that may be read, beside the recipe's own."""
        yield from self.captions
        if self.video:
            yield from (self.video, *beside(self.video))

    @property
    def source(self) -> str:
        """What the steps are placed in."""
        return str(self.video or " or ".join(map(str, self.captions)))

    def check(self, keeps_mentions: bool) -> None:
        """What takes no time to find out."""
        if keeps_mentions and not self.recipe.steps:
            raise CookrefError(
                f"{self.video}: it has no mentions to keep. Leave out `--mentions gold`."
            )
        if self.video and not self._has_times():
            from cookref.video.length_limit import check_length

            check_length(self.video)

    def with_steps(self, speech_model: str | None) -> Recipe:
        if self.recipe.steps:
            return self.recipe
        self.check(keeps_mentions=False)
        id, language = self.recipe.id, self.recipe.language
        spoken = spoken_in(self.video, self.captions, speech_model, language, True)
        if spoken is None:
            raise BadVideoError(
                f"{self.video}: it has no subtitles, and no speech was heard. Bring a recipe: "
                f"cookref resolve RECIPE --video {self.video}"
            )
        check_limits(spoken, str(self.video))
        return replace(spoken, id=id, language=language or spoken.language)

    def words_to_place_in(self, language: str | None, speech_model: str | None) -> Recipe | None:
        """None if the steps need no placing, or nothing is said."""
        if not self.recipe.steps or not (self.video or self.captions):
            return None
        if self._has_times():
            if self.captions:
                notify(f"{self.recipe.id} has times of its own, so the captions are not used.")
            return None
        spoken = spoken_in(self.video, self.captions, speech_model, language, False)
        if spoken is None:
            notify(f"{self.video}: it has no words, so the pictures alone place the steps.")
        return spoken

    def _has_times(self) -> bool:
        return any(step.segment for step in self.recipe.steps)


def as_jobs(
    recipes: Iterable[Steps],
    videos: Iterable[File | None] | None,
    captions: Iterable[File | None] | None,
) -> list[Job]:
    jobs = list(map(_as_job, as_list(recipes)))
    footage = as_paths(videos, len(jobs), "videos", "video")
    words = as_paths(captions, len(jobs), "captions", "file of captions")
    return [
        job.with_video(video)._replace(captions=_captions_of(job.recipe.id, own))
        for job, video, own in zip(jobs, footage, words, strict=True)
    ]


def _as_job(value: Steps) -> Job:
    if isinstance(value, os.PathLike) and file_kinds.is_video(path := Path(os.fsdecode(value))):
        return Job.of_video(path)
    return Job(as_recipe(value))


def _captions_of(id: str, source: Path | None) -> tuple[Path, ...]:
    return captions_in(source, [id])[id] if source else ()
