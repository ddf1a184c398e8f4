"""Each scored box that the model got wrong."""

from collections.abc import Iterator, Sequence

import numpy as np

from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.box_scores import Answers, is_hit
from cookref.evaluate.mistakes import BoxPair, Mistake, quoted
from cookref.recipe.records import Recipe
from cookref.vision.geometry import iou


def box_mistakes(gold: Recipe, boxes: Sequence[GoldBox], answers: Answers) -> Iterator[Mistake]:
    """`gold` is the English recipe of their video. Predicted mentions count, if there are any."""
    said = answers.get("model_predicted_mentions") or answers.get("model")
    if said is None:
        return
    subjects = {mention.id: quoted(step, mention) for step, mention in gold.mentions()}
    for box in boxes:
        answer, is_visible = said.get((box.track, box.time_seconds)), box.state == "visible"
        is_shown = answer is not None and answer["shown"]
        if not is_visible:
            kind = "extra box" if is_shown else None
        elif is_shown:
            kind = None if is_hit(box, answer) else "wrong box"
        else:
            kind = "missed box"
        if kind is None:
            continue
        remarks = ["a box" if is_shown else "a box, too unsure to show" if answer else "no box"]
        if answer and is_visible:
            remarks.append(f"IoU {iou(np.array(box.xyxy), np.array(answer['xyxy'])):.2f}")
        sighting = BoxPair(
            box.time_seconds, box.xyxy if is_visible else None, answer["xyxy"] if answer else None
        )
        gold_side = "a box" if is_visible else "out of view"
        yield Mistake(kind, subjects[box.mention], gold_side, "; ".join(remarks), None, sighting)
