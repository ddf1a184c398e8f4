"""Draw the sample's videos from its recipes, with their boxes in Finding It's format.

Run `python -m sample.render`. It needs the font Noto Color Emoji.
"""

import json
import random
from pathlib import Path
from typing import Any

from cookref.corpus.loading import load_corpus
from cookref.recipe.records import Recipe
from cookref.store.files import write_text
from sample.choices import PREFIX, write_choices
from sample.scenes import FOODS, FPS, scene, write_video

_HERE = Path(__file__).parent
_FOODS_IN_VIEW = 4


def foods_meant(recipe: Recipe) -> dict[str, str]:
    """The picture of each mention: the food that it names, or else that of its antecedent."""
    meant: dict[str, str] = {}
    for number, mention in recipe.mentions():
        words = recipe.steps[number].phrase(mention).split() if mention.kind == "nominal" else []
        named = [food for word in words for food in FOODS if word.startswith(food)]
        if named:
            meant[mention.id] = max(named, key=len)
        else:
            link = mention.antecedents[0]
            source = link.mention or recipe.steps[link.step or 0].mentions[0].id
            meant[mention.id] = meant[source]
    return meant


def render(recipe: Recipe) -> dict[str, Any]:
    rng, meant = random.Random(recipe.id), foods_meant(recipe)
    frames: list[Any] = []
    entities, sentences = {}, ["WEBVTT\n"]
    for number, step in enumerate(recipe.steps):
        assert step.segment and step.verb
        wanted = list(dict.fromkeys(meant[mention.id] for mention in step.mentions))
        others = rng.sample(sorted(set(FOODS) - set(meant.values())), _FOODS_IN_VIEW - len(wanted))
        picture, boxes = scene(wanted + others, len(recipe.id), rng)
        length = round(step.segment.end_seconds * FPS) - len(frames)
        middle = len(frames) + length // 2
        frames += [picture] * length
        sentences.append(
            f"annot: {step.text}\nACTID: {number}\nPRED: {step.text[slice(*step.verb)]}"
        )
        for line, mention in enumerate(step.mentions):
            sentences.append("[DOBJ] " + ("" if mention.kind == "zero" else step.phrase(mention)))
            left, top, right, bottom = boxes[meant[mention.id]]
            box = {"x": left, "y": top, "w": right - left, "h": bottom - top}
            image = f"{recipe.id}/{middle + 1:06}.jpg"
            entities[f"({number}, {line}, 0)"] = {"bboxes": [{"img": image, "bbox": box}]}
    write_video(frames, _HERE / "videos" / f"{recipe.id}.mp4")
    lines = (line.rstrip() + "\n" for line in sentences)
    write_text(_HERE / "boxes" / "RR" / f"{recipe.id}.en.vtt", "".join(lines))
    return entities


if __name__ == "__main__":
    write_choices(_HERE)
    recipes = load_corpus([_HERE / "corpus"]).recipes
    english = [r for r in recipes if r.language == "en" and not r.id.startswith(PREFIX)]
    write_text(
        _HERE / "boxes" / "boxes.json", json.dumps({r.id: render(r) for r in english}) + "\n"
    )
