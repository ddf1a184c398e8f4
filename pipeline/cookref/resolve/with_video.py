"""The pipeline's vision stages, for one recipe and one video."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from cookref.errors import CookrefError
from cookref.link.batch import Example
from cookref.link.decoding import Linked, link_recipes
from cookref.localize.boxes import VideoFrames, steps_to_box, with_boxes
from cookref.localize.calibration import Calibration
from cookref.localize.localizer import KeyFrame
from cookref.recipe.records import Recipe, Segment
from cookref.resolve.localizing import embed_recipe, load_localizer
from cookref.resolve.model import JointModel
from cookref.runtime.progress import notify, progress
from cookref.speech.placing import PictureEvidence, Place
from cookref.video.footage import open_footage
from cookref.video.sampling import sample_times
from cookref.video.scratch_frames import ScratchFrames
from cookref.video.segments import segments_of
from cookref.video.still import Still
from cookref.vision.best_frames import FrameChoice, choose_frames
from cookref.vision.frame_features import glance, load_frame_encoder
from cookref.vision.glances import LEAST_GLANCES, Glances
from cookref.vision.proposals import Proposer
from cookref.vision.segment_features import load_segment_encoder
from cookref.vision.text_map import TextMap, aligned
from cookref.vision.text_map_inputs import EncodedRecipe, step_map_inputs

_MAX_FRAMES_TO_ALIGN = 1_200


def resolve_with_video(
    model: JointModel, folder: Path, example: Example, video: Path, given: bool, place: Place
) -> tuple[Recipe, dict[float, Still]]:
    """The resolved recipe, and the frames that its boxes lie on."""
    with tempfile.TemporaryFile() as scratch:
        scratch_frames = ScratchFrames(scratch)
        viewing = _SampledVideo(model, folder, example, video, scratch_frames)
        recipe = example.recipe if segments_of([example.recipe]) else viewing.placed(place)
        example = replace(example, recipe=recipe, pictures=viewing.pictures(recipe))
        (linked,) = link_recipes(model, [example], given)
        recipe = viewing.with_boxes(example, linked, given)
        times = {mention.box.time_seconds for _, mention in recipe.mentions() if mention.box}
        return recipe, {
            time: Still(scratch_frames[time], *scratch_frames.sizes[time]) for time in sorted(times)
        }


class _SampledVideo:
    """The video is read as late as may be: by then, steps that need no frames are known."""

    def __init__(
        self,
        model: JointModel,
        folder: Path,
        example: Example,
        video: Path,
        scratch_frames: ScratchFrames,
    ) -> None:
        vision = model.config.vision
        assert vision is not None
        self._model, self._folder, self._vision = model, folder, vision
        self._recipe, self._video, self._scratch_frames = example.recipe, video, scratch_frames
        self._footage = open_footage({0.0: video}, vision.frames.decoder)
        segments = segments_of([self._recipe])
        if segments and not sample_times(self._footage, segments, vision.frames):
            raise self._too_short()
        self._steps = aligned(
            step_map_inputs(EncodedRecipe(self._recipe, example.document, example.pieces)),
            self._recipe.language,
            TextMap.load(folder).steps,
            load_frame_encoder(vision.frame_features).encode_texts,
        )
        self._glances = Glances([], torch.zeros(0, self._steps.shape[1]))

    def placed(self, place: Place) -> Recipe:
        """With estimated segments, for those steps that `place` finds."""
        frames, whole = self._vision.frames, Segment(0, self._footage.duration_seconds)
        count = len(self._recipe.steps)
        least = frames.min_per_step * count
        limits = {"min_per_step": least, "max_per_step": max(least, _MAX_FRAMES_TO_ALIGN)}
        times = sample_times(self._footage, [whole], frames.model_copy(update=limits))
        if len(times) < count:
            raise self._too_short()
        self._see(times, [whole], LEAST_GLANCES * count)
        (times, vectors), shown = self._glances, None
        if self._model.config.model.localization == "calibrated":
            shown = Calibration.load(self._folder).shown(self._steps, vectors).numpy()
        similarity = (self._steps @ vectors.T).numpy()
        return place(self._recipe, PictureEvidence(times, whole.end_seconds, similarity, shown))

    def pictures(self, recipe: Recipe) -> Tensor | None:
        """Each step's vector for the model's fusion."""
        config = self._model.config
        fusion = config.model.fusion
        if fusion == "none":
            return None
        choices = self._choose(recipe, range(len(recipe.steps)))
        if fusion.startswith("video_"):
            name = getattr(self._vision.segment_features, fusion)
            encoder = load_segment_encoder(fusion, name, config.format_version < 4)
            return encoder.encode(
                [s.segment for s in recipe.steps],
                sorted(self._scratch_frames),
                self._scratch_frames,
            )
        pictures = torch.zeros_like(self._steps)
        pictures[list(choices)] = self._glances.at(own.best_seconds for own in choices.values())
        return pictures

    def with_boxes(self, example: Example, linked: Linked, given: bool) -> Recipe:
        recipe, scratch_frames = linked.recipe, self._scratch_frames
        if self._model.config.model.localization == "none":
            return recipe
        wanted = [n for n in steps_to_box(recipe, given) if recipe.steps[n].segment]
        choices = self._choose(recipe, wanted)
        if unseen := ", ".join(str(number + 1) for number in wanted if number not in choices):
            notify(f"{self._video}: no frames, and so no boxes, for step {unseen}.")
        if choices.keys().isdisjoint(wanted):
            return recipe
        proposer = Proposer(self._vision.regions, self._vision.frame_features)

        def key_frame(time: float) -> KeyFrame:
            return KeyFrame(scratch_frames[time], *proposer.propose([scratch_frames[time]]))

        localizer = load_localizer(self._model, self._folder)
        video_frames = VideoFrames(
            sorted(scratch_frames), scratch_frames, scratch_frames.sizes, self._glances, key_frame
        )
        embedded = embed_recipe(localizer, example, linked, self._steps)
        return with_boxes(localizer, embedded, video_frames, choices, given)

    def _choose(self, recipe: Recipe, steps: Sequence[int]) -> dict[int, FrameChoice]:
        """Only steps that have not been seen yet cost any work."""
        segments = (recipe.steps[number].segment for number in steps)
        unseen = [own for own in segments if own and not own.among(self._glances.times)]
        self._see(sample_times(self._footage, unseen, self._vision.frames), unseen)
        return choose_frames(recipe, self._steps, self._glances)

    def _see(
        self, times: Sequence[float], segments: Sequence[Segment], least: int = LEAST_GLANCES
    ) -> None:
        stills = self._footage.stills(times, self._vision.frames.max_height) if times else ()
        self._scratch_frames.add(zip(times, progress(stills, "Decoding", len(times)), strict=True))
        seen = glance(self._scratch_frames, times, segments, self._vision.frame_features, least)
        self._glances = self._glances.joined(seen)

    def _too_short(self) -> CookrefError:
        return CookrefError(
            f"{self._video}: its {self._footage.duration_seconds:g} s hold no frames for the "
            f"steps of {self._recipe.id}. Check that this is the recipe's video."
        )
