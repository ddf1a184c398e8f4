"""Model inputs from the pipeline's feature stores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from cookref.corpus.conventions import Convention
from cookref.link.batch import Example
from cookref.link.config import ModelConfig
from cookref.recipe.records import Recipe
from cookref.store.shards import shards_in
from cookref.text.document import DocumentReader
from cookref.text.store import read_text_features
from cookref.vision.step_store import read_step_vectors


@dataclass(frozen=True, slots=True)
class FeatureStores:
    """The folder of features, with a subfolder per stage."""

    root: Path

    def shards(self, stage: str) -> dict[str, Path]:
        return shards_in(self.root / stage)

    def pictures(self, fusion: str) -> dict[str, Path]:
        return self.shards("segment_features" if fusion.startswith("video_") else "best_frames")

    def examples(
        self, recipes: Sequence[Recipe], conventions: Mapping[str, Convention], config: ModelConfig
    ) -> list[Example]:
        text, shards = config.text_features, self.pictures(config.model.fusion)
        reader = DocumentReader(text.encoder)
        examples = []
        for recipe, pieces in zip(
            recipes, read_text_features(self.root / "text_features", recipes, text), strict=True
        ):
            pictures = None
            if config.vision and config.model.fusion != "none":
                pictures = torch.zeros(len(recipe.steps), config.vision.picture_width)
                if recipe.id in shards:
                    pictures = read_step_vectors(
                        shards[recipe.id], recipe.language, len(recipe.steps)
                    )
            examples.append(
                Example(recipe, reader.read(recipe), pieces, pictures, conventions[recipe.id])
            )
        return examples
