"""The object that users call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from cookref.errors import CookrefError
from cookref.link.batch import Example
from cookref.link.decoding import link_recipes
from cookref.reading.language import declared, identify
from cookref.reading.values import Steps, Video, as_recipes, as_videos
from cookref.recipe.flow import with_ingredients, with_one_action_a_step
from cookref.recipe.records import Recipe
from cookref.resolve.model_folder import load_model, read_config
from cookref.resolve.resolution import Resolution
from cookref.speech.placing import place
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader, batches
from cookref.text.encoder import FrozenEncoder
from cookref.video.still import Still

Mentions = Literal["predicted", "gold"]


class Resolver:
    """A trained model, ready for any number of recipes. `cookref.load` makes one."""

    def __init__(self, folder: Path, encoder: str | None = None) -> None:
        self._folder, text = folder, read_config(folder).text_features
        checkpoint = Checkpoint(encoder or text.encoder)
        self._reader = DocumentReader(encoder or text.encoder)
        self._encoder = FrozenEncoder(checkpoint, text.frozen_layers)
        self._model = load_model(folder, checkpoint)

    def resolve(
        self, steps: Steps, video: Video | None = None, mentions: Mentions = "predicted"
    ) -> Resolution:
        """Resolve a list of steps, a recipe's whole text, a file's `Path`, or a `Recipe`.

        With a video, mentions get boxes; steps without times are aligned to it first.
        """
        return self.resolve_batch([steps], [video], mentions)[0]

    def resolve_batch(
        self,
        recipes: Iterable[Steps],
        videos: Iterable[Video | None] | None = None,
        mentions: Mentions = "predicted",
    ) -> list[Resolution]:
        """The same results as one call each, in the same order, but faster."""
        own = [self._with_language(recipe) for recipe in as_recipes(recipes)]
        footage = [None] * len(own) if videos is None else as_videos(videos)
        if len(footage) != len(own):
            raise CookrefError(
                f"{len(own)} recipes have {len(footage)} videos. Give each a video or None."
            )
        self._check_request(footage, mentions)
        if mentions == "gold":
            own = list(map(with_one_action_a_step, own))
        documents = [self._reader.read(recipe) for recipe in own]
        results: list[Resolution] = []
        for part in batches(documents):
            pieces = self._encoder.encode(documents[part])
            examples = list(map(Example, own[part], documents[part], pieces))
            results += self._resolve(examples, footage[part], mentions == "gold")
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
        self,
        examples: list[Example],
        videos: Sequence[Video | None],
        given: bool,
    ) -> Iterator[Resolution]:
        text_only = link_recipes(
            self._model, [e for e, v in zip(examples, videos, strict=True) if v is None], given
        )
        for example, video in zip(examples, videos, strict=True):
            stills: dict[float, Still] = {}
            if video is None:
                recipe = next(text_only).recipe
            else:
                from cookref.resolve.with_video import watch

                recipe, stills = watch(
                    self._model, self._folder, example, Path(video), given, place
                )
            recipe = with_ingredients(recipe)
            yield Resolution(
                recipe.id,
                recipe.steps,
                recipe.language,
                recipe.title,
                recipe.ingredients,
                stills,
                None if video is None else Path(video),
            )

    def _check_request(self, videos: Sequence[Video | None], mentions: str) -> None:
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
