"""The object that users call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from cookref.errors import CookrefError
from cookref.link.batch import Example
from cookref.link.decoding import link_recipes
from cookref.reading.language import declared, identify
from cookref.reading.python_values import File, Steps
from cookref.recipe.flow import with_ingredients, with_one_action_a_step
from cookref.recipe.records import Recipe
from cookref.resolve.jobs import Job, as_jobs
from cookref.resolve.model_folder import load_model, read_config
from cookref.resolve.placer import Placer
from cookref.resolve.resolution import Resolution
from cookref.resolve.unpunctuated import with_sentences
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader, batches
from cookref.text.encoder import FrozenEncoder
from cookref.video.still import Still

Mentions = Literal["predicted", "gold"]


class Resolver:
    """A trained model, ready for any number of recipes. `cookref.load` makes one."""

    def __init__(
        self, folder: Path, encoder: str | None = None, speech_model: str | None = None
    ) -> None:
        self._folder, text = folder, read_config(folder).text_features
        checkpoint = Checkpoint(encoder or text.encoder)
        self._reader = DocumentReader(encoder or text.encoder)
        self._encoder = FrozenEncoder(checkpoint, text.frozen_layers)
        self._model = load_model(folder, checkpoint)
        self._speech_model = speech_model

    def resolve(
        self,
        steps: Steps,
        video: File | None = None,
        mentions: Mentions = "predicted",
        captions: File | None = None,
    ) -> Resolution:
        """Resolve a list of steps, a recipe's text, the `Path` of a file or video, or a `Recipe`.

        With a video, mentions get boxes. Steps without times are placed in it first, or in the
        captions.
        """
        return self.resolve_batch([steps], [video], mentions, [captions])[0]

    def resolve_batch(
        self,
        recipes: Iterable[Steps],
        videos: Iterable[File | None] | None = None,
        mentions: Mentions = "predicted",
        captions: Iterable[File | None] | None = None,
    ) -> list[Resolution]:
        """The same results as one call each, in the same order, but faster."""
        return self.resolve_jobs(as_jobs(recipes, videos, captions), mentions)

    def resolve_jobs(self, jobs: Sequence[Job], mentions: Mentions) -> list[Resolution]:
        self._check_request([job.video for job in jobs], mentions)
        for job in jobs:
            job.check(mentions == "gold")
        own = [self._with_language(job.with_steps(self._speech_model)) for job in jobs]
        if mentions == "gold":
            own = list(map(with_one_action_a_step, own))
        else:
            own = [with_sentences(r, self._model, self._reader, self._encoder) for r in own]
        documents = [self._reader.read(recipe) for recipe in own]
        results: list[Resolution] = []
        for part in batches(documents):
            pieces = self._encoder.encode(documents[part])
            examples = list(map(Example, own[part], documents[part], pieces))
            results += self._resolve(examples, jobs[part], mentions == "gold")
        return results

    def _with_language(self, recipe: Recipe) -> Recipe:
        """One that the model was not trained on keeps its own code, and so no other's rules."""
        known, code = self._model.config.languages, recipe.language
        if code in known:
            return recipe
        return replace(
            recipe, language=(declared(code) or code) if code else identify(recipe, known)
        )

    def _resolve(
        self, examples: list[Example], jobs: Sequence[Job], given: bool
    ) -> Iterator[Resolution]:
        pairs = list(zip(examples, jobs, strict=True))
        text_only = link_recipes(self._model, [e for e, job in pairs if not job.video], given)
        for example, job in pairs:
            spoken = job.words_to_place_in(example.recipe.language, self._speech_model)
            placer = Placer(spoken and self._with_language(spoken), job.source)
            stills: dict[float, Still] = {}
            if job.video is None:
                recipe = placer.place(next(text_only).recipe)
            else:
                from cookref.resolve.with_video import resolve_with_video

                recipe, stills = resolve_with_video(
                    self._model, self._folder, example, job.video, given, placer.place
                )
            recipe = with_ingredients(recipe)
            yield Resolution(
                recipe.id,
                recipe.steps,
                recipe.language,
                recipe.title,
                recipe.ingredients,
                stills,
                job.video,
                placer.mismatch,
            )

    def _check_request(self, videos: Sequence[Path | None], mentions: str) -> None:
        config = self._model.config
        if mentions not in ("predicted", "gold"):
            raise CookrefError(f"mentions is {mentions!r}. Use predicted or gold.")
        if config.model.mentions == "gold" != mentions:
            raise CookrefError(f"{self._folder} finds no mentions itself. Give it gold mentions.")
        if config.model.fusion != "none" and None in videos:
            raise CookrefError(
                f"{self._folder} links with the video ({config.model.fusion}). "
                "Give the video, or use a model whose fusion is none."
            )
        if any(videos) and (config.vision is None or config.vision.regions.is_users_own):
            raise CookrefError(
                f"{self._folder} was trained without video, or on a user's own regions. "
                "Leave out the video, or use the shipped model."
            )
