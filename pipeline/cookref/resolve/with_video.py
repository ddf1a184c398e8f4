"""The pipeline's vision stages, for one recipe and one video held in memory."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from cookref.errors import CookrefError
from cookref.link.batch import Example
from cookref.link.decoding import Linked, link_recipes
from cookref.localize.boxes import with_boxes
from cookref.localize.locator import Locator
from cookref.recipe.records import Recipe, Segment
from cookref.resolve.model import JointModel
from cookref.runtime.progress import notify, progress
from cookref.speech.placing import Place, Sight
from cookref.video.footage import open_footage
from cookref.video.sampling import sample_times
from cookref.video.still import Still
from cookref.vision.best_frames import choose_frames
from cookref.vision.clip import load_clip
from cookref.vision.passages import Encoded, step_passages
from cookref.vision.proposals import Proposer
from cookref.vision.segments import load_segment_encoder
from cookref.vision.text_map import TextMap, aligned

_MAX_FRAMES_TO_ALIGN = 1_200


def watch(
    model: JointModel, folder: Path, example: Example, video: Path, given: bool, place: Place
) -> tuple[Recipe, dict[float, Still]]:
    """The resolved recipe, and the frames that its boxes lie on."""
    text = Encoded(example.recipe, example.document, example.pieces)
    viewing = _Viewing(model, TextMap.load(folder), text, video, place)
    example = replace(example, recipe=viewing.recipe, pictures=viewing.pictures())
    (linked,) = link_recipes(model, [example], given)
    recipe = viewing.with_boxes(example, linked)
    times = {mention.box.time_seconds for _, mention in recipe.mentions() if mention.box}
    return recipe, {time: viewing.stills[time] for time in sorted(times)}


class _Viewing:
    """`recipe` comes back with estimated segments if it had none."""

    def __init__(
        self, model: JointModel, text_map: TextMap, text: Encoded, video: Path, place: Place
    ) -> None:
        vision = model.config.vision
        assert vision is not None
        self._model, self._vision, self._text_map = model, vision, text_map
        self._footage = open_footage({0.0: video}, vision.frames.decoder)
        recipe = text.recipe
        segments = [step.segment for step in recipe.steps if step.segment]
        times = (
            sample_times(self._footage, segments, vision.frames)
            if segments
            else self._spread(recipe)
        )
        if len(times) < (1 if segments else len(recipe.steps)):
            raise CookrefError(
                f"{video}: its {self._footage.duration_seconds:g} s hold no frames for the "
                f"steps of {recipe.id}. Check that this is the recipe's video."
            )
        stills = self._footage.stills(times, vision.frames.max_height)
        self.stills = dict(zip(times, progress(stills, "Decoding", len(times)), strict=True))
        self._times, self._jpegs = times, [still.jpeg for still in self.stills.values()]
        clip = load_clip(vision.frame_features)
        self._frames = clip.encode_frames(self._jpegs)
        steps = aligned(step_passages(text), recipe.language, text_map.steps, clip.encode_texts)
        sight = Sight(times, self._footage.duration_seconds, (steps @ self._frames.T).numpy())
        self.recipe = recipe if segments else place(recipe, sight)
        self._choices = choose_frames(self.recipe, steps, times, self._frames)
        if unseen := [str(n + 1) for n in range(len(recipe.steps)) if n not in self._choices]:
            notify(f"{video}: no frames, and so no boxes, for step {', '.join(unseen)}.")

    def pictures(self) -> Tensor | None:
        """Each step's vector for the model's fusion."""
        fusion = self._model.config.model.fusion
        if fusion == "none":
            return None
        if fusion.startswith("video_"):
            encoder = load_segment_encoder(fusion, getattr(self._vision.segment_features, fusion))
            return encoder.encode(
                [step.segment for step in self.recipe.steps], self._times, self._jpegs
            )
        pictures = torch.zeros(len(self.recipe.steps), self._frames.shape[1])
        for step, choice in self._choices.items():
            pictures[step] = self._frames[self._times.index(choice.best_seconds)]
        return pictures

    def with_boxes(self, example: Example, linked: Linked) -> Recipe:
        if self._model.config.model.localization == "none":
            return linked.recipe
        proposer = Proposer(self._vision.regions, self._vision.frame_features)
        times = sorted({time for choice in self._choices.values() for time in choice.times})
        proposals = proposer.propose([self.stills[time].jpeg for time in times])
        regions = dict(zip(times, progress(proposals, "Finding objects", len(times)), strict=True))
        locator = Locator(
            self._model.config, self._model.localizers, self._text_map, proposer.encode_phrases
        )
        queries = locator.queries(linked, locator.own_words(example, linked))
        sizes = {time: (still.width, still.height) for time, still in self.stills.items()}
        return with_boxes(linked.recipe, locator, queries, self._choices, regions, sizes)

    def _spread(self, recipe: Recipe) -> list[float]:
        frames, whole = self._vision.frames, Segment(0, self._footage.duration_seconds)
        least = frames.min_per_step * len(recipe.steps)
        limits = {"min_per_step": least, "max_per_step": max(least, _MAX_FRAMES_TO_ALIGN)}
        return sample_times(self._footage, [whole], frames.model_copy(update=limits))
