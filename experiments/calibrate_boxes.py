"""Fit the default localizer's weights on the boxes of training videos, and write them to a folder.

    python -m experiments.calibrate_boxes pipeline/cookref/shipped

Run it after the pipeline, with MMAR, its videos and YouCook2-BoundingBoxes. The folder's model
links the gold mentions. It first prints cross-validated scores, by which thresholds are chosen.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
import typer
from torch import Tensor

from cookref.corpus.corpus import Corpus
from cookref.corpus.scored_boxes import GoldBox, by_video, read_boxes
from cookref.corpus.selection import tuning_boxes
from cookref.corpus.store import read_corpus
from cookref.evaluate.box_baselines import controls
from cookref.evaluate.box_scores import distinct_pairs
from cookref.link.decoding import link_recipes
from cookref.link.examples import FeatureStores
from cookref.localize.box_evidence import (
    InViewEvidence,
    RegionEvidence,
    SoughtThings,
    in_view_evidence,
    region_evidence,
)
from cookref.localize.calibrated import CalibratedLocalizer
from cookref.localize.calibration import Calibration
from cookref.localize.localizer import EmbeddedRecipe, KeyFrame
from cookref.recipe.records import Recipe
from cookref.resolve.corpus_boxes import stored_embedded, stored_video_frames
from cookref.resolve.model_folder import load_model
from cookref.runtime.progress import progress
from cookref.text.lexicon import is_in
from cookref.vision.geometry import iou
from cookref.vision.proposals import Proposer
from cookref.vision.siglip import FrameParts, load_siglip
from cookref.vision.text_map import TextMap, remembering
from cookref.vision.text_map_inputs import plain
from stages._stage import CORPUS, FEATURES

COMMON_THINGS, FOLDS, FOREIGN_DRAWS = 250, 5, 3
PENALTY, APPEARANCE_SCALE = 3e-3, 1.5
SAME_OBJECT_IOU = 0.3  # Low enough for a thing and its larger part to vote together.


class Case(NamedTuple):
    """A mention, and a frame to look for it in. A foreign mention has a box of state `foreign`."""

    box: GoldBox
    embedded: EmbeddedRecipe
    step: int
    row: int
    frame: KeyFrame
    parts: FrameParts
    sought: SoughtThings
    where: RegionEvidence


def main(folder: Path) -> None:
    torch.set_grad_enabled(False)
    localizer, cases = gather(folder)
    report(localizer, cases)
    fit(localizer, cases).known.save(folder)


def gather(folder: Path) -> tuple[CalibratedLocalizer, list[Case]]:
    """A localizer with no weights yet, and the cases to fit them on."""
    corpus, stores, model = (
        read_corpus(CORPUS / "recipes"),
        FeatureStores(FEATURES),
        load_model(folder),
    )
    boxes = by_video(tuning_boxes(read_boxes(FEATURES / "scored_boxes.parquet"), corpus))
    films = {id: stored_video_frames(stores, id) for id in boxes}
    vision = model.config.vision
    siglip = load_siglip(vision.frame_features.weights)
    detect = Proposer(vision.regions, vision.frame_features).encode_phrases
    known = Calibration(
        siglip.encode_texts(common_things(corpus)),
        torch.cat([video_frames.glances.vectors for video_frames in films.values()]).mean(0),
        detect(["food"])[0],
        detect(["a bowl", "a pan", "a plate"]),
        *[torch.zeros(0)] * 4,
        torch.tensor(SAME_OBJECT_IOU),
    )
    threshold = model.config.model.box_threshold
    localizer = CalibratedLocalizer.of(known, threshold, TextMap.load(folder), detect, siglip)
    recipes = [recipe for recipe in english_training(corpus) if recipe.id in boxes]
    examples = stores.examples(recipes, corpus.conventions, model.config)
    embedded_recipes = {
        example.recipe.id: stored_embedded(localizer, example, linked, stores)
        for example, linked in zip(examples, link_recipes(model, examples, True), strict=True)
    }
    sought = {id: localizer.sought(embedded) for id, embedded in embedded_recipes.items()}
    rng, cases = random.Random(0), []
    for video_id, own in progress(boxes.items(), "Looking"):
        for box, source in with_foreign(own, embedded_recipes, rng):
            recipe = embedded_recipes[source].linked.recipe
            step, mention = next(own for own in recipe.mentions() if own[1].id == box.mention)
            frame, things = films[video_id].key_frame(box.time_seconds), sought[source][step][0]
            parts, row = localizer.parts_of(frame), recipe.steps[step].mentions.index(mention)
            where = region_evidence(things, frame.regions, parts, known)
            cases.append(
                Case(box, embedded_recipes[source], step, row, frame, parts, things, where)
            )
    parts = {case.frame: case.parts for case in cases}
    encoders = tuple(map(remembering, localizer.encoders))
    return replace(localizer, encoders=encoders, parts_of=parts.__getitem__), cases


def english_training(corpus: Corpus) -> list[Recipe]:
    return [recipe for recipe in corpus.filmed().split("train") if recipe.language == "en"]


def common_things(corpus: Corpus) -> list[str]:
    """The noun phrases that most recipes have, without their articles."""
    counts: Counter[str] = Counter()
    for recipe in english_training(corpus):
        phrases = (recipe.steps[n].phrase(m) for n, m in recipe.mentions() if m.kind == "nominal")
        words = ([w for w in plain(p).split() if not is_in("articles", w, "en")] for p in phrases)
        counts.update(sorted(set(map(" ".join, words)) - {""}))
    return [phrase for phrase, _ in counts.most_common(COMMON_THINGS)]


def with_foreign(
    boxes: Sequence[GoldBox], embedded_recipes: dict[str, EmbeddedRecipe], rng: random.Random
) -> Iterator[tuple[GoldBox, str]]:
    """One video's boxes, and mentions of other videos for its frames; each with its recipe's id."""
    video_id = boxes[0].video_id
    yield from ((box, video_id) for box in boxes)
    for box in {box.time_seconds: box for box in boxes}.values():
        for other in rng.sample(sorted(embedded_recipes.keys() - {video_id}), FOREIGN_DRAWS):
            _, mention = rng.choice(list(embedded_recipes[other].linked.recipe.mentions()))
            yield box._replace(mention=mention.id, state="foreign"), other


def fit(localizer: CalibratedLocalizer, cases: Sequence[Case]) -> CalibratedLocalizer:
    where, appearance = fit_where([case for case in cases if case.box.state == "visible"])
    known = replace(localizer.known, where=where, appearance=appearance)
    localizer = replace(localizer, known=known)

    def in_view(case: Case) -> Tensor:
        belief = localizer.belief(case.where, case.frame.regions)
        evidence = in_view_evidence(case.sought, case.where, belief, case.parts.whole, None, known)
        return torch.stack(evidence, dim=1)[case.row]

    evidence = torch.stack(list(map(in_view, cases)))
    visible, outside, foreign = (
        torch.tensor([case.box.state == state for case in cases]).float()
        for state in ("visible", "outside", "foreign")
    )
    # Of the things that are not in view, half are taken to be of another recipe.
    seen = logistic(evidence, visible, visible + outside + foreign * outside.sum() / foreign.sum())
    step = evidence[:, [InViewEvidence._fields.index(name) for name in ("step_shown", "constant")]]
    shown = logistic(
        step, 1 - foreign, (1 - foreign) / (1 - foreign).sum() + foreign / foreign.sum()
    )
    return replace(localizer, known=replace(known, in_view=seen, step_shown=shown))


def fit_where(cases: Sequence[Case]) -> tuple[Tensor, Tensor]:
    """Raise the belief in those regions that would count as right, where there are any."""
    evidence, overlaps = [], []
    for case in cases:
        regions = case.frame.regions
        own = torch.stack(case.where, dim=2)[case.row]
        evidence.append(torch.cat([own, APPEARANCE_SCALE * regions.vector], dim=1))
        overlaps.append(iou(regions.xyxy, torch.tensor(case.box.xyxy)))
    has_right = [bool(own.max() > 0.5) for own in overlaps]
    x, overlap = (torch.stack(list(compress(own, has_right))) for own in (evidence, overlaps))
    x, right = x - x.mean(1, keepdim=True), (((overlap - 0.5) * 20).sigmoid() + 1e-6).log()
    weights = minimise(
        lambda w: PENALTY * w.square().sum() - ((x @ w).log_softmax(1) + right).logsumexp(1).mean(),
        x.shape[2],
    )
    return weights[: len(RegionEvidence._fields)], APPEARANCE_SCALE * weights[
        len(RegionEvidence._fields) :
    ]


def logistic(evidence: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    """The last cue is the constant, which is not penalised."""
    return minimise(
        lambda w: (
            F.binary_cross_entropy_with_logits(evidence @ w, truth, weights / weights.mean())
            + PENALTY * w[:-1].square().sum()
        ),
        evidence.shape[1],
    )


@torch.enable_grad()
def minimise(loss: Callable[[Tensor], Tensor], size: int) -> Tensor:
    weights = torch.zeros(size, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=80, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        (value := loss(weights)).backward()
        return value.detach()

    optimizer.step(step)
    return weights.detach()


def report(localizer: CalibratedLocalizer, cases: Sequence[Case]) -> None:
    """Each video is scored with weights that were fitted without it."""
    videos = sorted({case.box.video_id for case in cases})
    fold_of = {video_id: number % FOLDS for number, video_id in enumerate(videos)}
    fitted = [
        fit(localizer, [case for case in cases if fold_of[case.box.video_id] != fold])
        for fold in range(FOLDS)
    ]
    hits, scores = defaultdict(list), []
    for case in cases:
        own = fitted[fold_of[case.box.video_id]]
        entrants = {"model": (own, case.embedded)}
        if case.box.state == "visible":
            entrants |= {name: (rival, case.embedded) for name, rival in own.rivals().items()}
            entrants |= {name: (own, r) for name, r in controls(own, case.embedded).items()}
        for name, (entrant, embedded) in entrants.items():
            localized = entrant.finder(embedded)(case.step, case.frame, None)
            if case.box.state == "visible":
                hits[name].append(iou(localized.xyxy[case.row], torch.tensor(case.box.xyxy)) > 0.5)
            if name == "model":
                scores.append(localized.confidence[case.row])
    pairs = torch.tensor(distinct_pairs([c.box for c in cases if c.box.state == "visible"]))
    for name, own in hits.items():
        right = torch.stack(own)
        both = f"{int(right[pairs].all(1).sum())} of {len(pairs)}"
        print(f"{name}: {right.float().mean():.1%} of {len(right)} right; both right {both}")
    score, right = torch.stack(scores), torch.stack(hits["model"])
    visible, outside, foreign = (
        score[[case.box.state == state for case in cases]]
        for state in ("visible", "outside", "foreign")
    )
    for threshold in sorted({0.2, 0.3, 0.4, 0.5, localizer.threshold}):
        rates = [own >= threshold for own in (visible * right, visible, outside, foreign)]
        line = "right and shown {:.1%}; shown when in view {:.1%}, outside {:.1%}, foreign {:.1%}"
        print(f"At {threshold}:", line.format(*(rate.float().mean() for rate in rates)))
    for band in range(5):
        counts = [float(((own * 5).floor() == band).sum()) for own in (visible, outside, foreign)]
        absent = counts[1] + counts[2] * len(outside) / len(foreign)
        share = counts[0] / max(counts[0] + absent, 1)
        print(f"Scores from {band / 5} to {(band + 1) / 5}: {share:.0%} in view")


if __name__ == "__main__":
    typer.run(main)
