"""What the papers' presets learn from. The recipes, pictures and regions here are generated."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import yaml

from cookref import CookrefError, Mention, Recipe, Step
from cookref.link.batch import Batch, Example
from cookref.link.config import ModelConfig, VisionConfig
from cookref.link.pairs import DISTANCE_BINS
from cookref.link.params import ModelParams
from cookref.localize.region_scorers import Queries
from cookref.resolve.model import JointModel
from cookref.runtime.device import device
from cookref.store.shards import shard_path, shards_in
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader
from cookref.text.encoder import FrozenEncoder
from cookref.text.params import TextFeatureParams
from cookref.train.bags import Bags
from cookref.train.gold import UNKNOWN, UNLINKED, Gold
from cookref.train.localizer_loss import LocalizationLoss
from cookref.train.losses import with_rival_spans
from cookref.train.params import TrainParams
from cookref.train.trainer import Trainer
from cookref.vision.params import RegionParams
from cookref.vision.region_store import write_regions
from cookref.vision.regions import Regions, stacked
from cookref.vision.step_store import BEST_FRAMES
from tests.support import ROOT, SOUP, params

TEXT = params(TextFeatureParams, frozen_layers=1)
FOODS = ["onion", "carrot", "pepper", "tomato", "lemon", "garlic"]
WIDTH = 32


def preset(name, record, **changes):
    settings = (own.split("=") for own in (ROOT / "presets" / name).read_text().split()[1::2])
    values = {key: yaml.safe_load(value) for key, value in settings}
    prefix = f"{record.section}."
    own = {key.removeprefix(prefix): values[key] for key in values if key.startswith(prefix)}
    return params(record, **own | changes)


def new_model(shape):
    vision = VisionConfig.model_construct(
        picture_width=WIDTH,
        region_width=WIDTH * shape.trains_localizers,
        regions=params(RegionParams, features="own"),
    )
    torch.manual_seed(0)
    config = ModelConfig(model=shape, text_features=TEXT, vision=vision)
    return JointModel(config, Checkpoint(TEXT.encoder)).to(device()).eval()


@pytest.fixture(scope="module")
def example():
    reader, encoder = DocumentReader(TEXT.encoder), FrozenEncoder(Checkpoint(TEXT.encoder), 1)

    def make(recipe):
        document = reader.read(recipe)
        return Example(recipe, document, *encoder.encode([document]))

    return make


def link_logits(model, example):
    batch = Batch([example])
    words = model.encode(batch)
    graph, _ = model.graphs(model.given_parse(words, batch))
    return graph, model.heads.link(words, graph, None)[-1].links[0, :, 0]


@torch.no_grad()
def test_the_pair_scorer_is_the_papers_net_over_the_concatenated_pair(example):
    model, soup = new_model(preset("mmar", ModelParams, mentions="gold")), example(SOUP)
    (scorer,) = model.heads.linker.scorers
    scorer.distance.normal_()
    graph, ours = link_logits(model, soup)
    (spans,) = model.heads.spans.boundaries(model.encode(Batch([soup])), graph.nodes)
    i, j, clause = graph.anaphors, graph.antecedents, graph.nodes.unit
    distance = F.one_hot(clause[i] - clause[j], DISTANCE_BINS + 1)
    pairs = torch.cat([spans[i], spans[j], spans[i] * spans[j], distance], dim=1)
    by_distance = scorer.distances()[0].unflatten(0, (DISTANCE_BINS + 1, -1))[:, 0]
    weight = torch.cat([*scorer.sides.weight[0].chunk(2, 1), scorer.product.weight[0], by_distance])
    hidden = pairs @ weight + scorer.sides.bias.view(2, -1).sum(0)
    assert torch.allclose(scorer.output(hidden.relu()[None])[0, :, 0], ours, atol=1e-4)


def test_a_language_that_teaches_only_mentions_labels_no_pair_even_of_wrong_spans(example):
    model = new_model(preset("mmar", ModelParams))
    batch = Batch([example(SOUP), example(replace(SOUP, language="tr"))])
    words = model.encode(batch)
    parse = with_rival_spans(model.detect(words, batch), model.given_parse(words, batch))
    graph, _ = model.graphs(parse)
    schedule = preset("mmar", TrainParams, languages=["en"], mention_languages="all")
    labels = Gold(batch, schedule, {}).links(graph)
    is_turkish = graph.clauses.recipe[graph.nodes.unit[graph.anaphors]] == 1
    assert len(parse.mentions.first) > len(batch.given_mentions.first)
    assert set(labels[is_turkish].tolist()) == {UNKNOWN}
    assert labels[~is_turkish].min() == UNLINKED and (labels > UNLINKED).sum() == 2


@pytest.mark.parametrize("fusion", ["frame_cos", "frame_span"])
@pytest.mark.parametrize("changes", [{}, {"centre_pictures": True}])
def test_a_pair_sees_only_its_own_two_pictures_unless_they_are_centred(example, fusion, changes):
    model = new_model(preset("mmar", ModelParams, fusion=fusion, **changes))
    pictures, soup = F.normalize(torch.randn(4, WIDTH)), example(SOUP)
    graph, one = link_logits(model, replace(soup, pictures=pictures[[0, 1, 2]]))
    _, other = link_logits(model, replace(soup, pictures=pictures[[0, 1, 3]]))
    is_last = graph.nodes.unit[graph.anaphors] == 2
    assert not torch.allclose(one[is_last], other[is_last])
    assert torch.allclose(one[~is_last], other[~is_last]) != bool(changes)


@pytest.mark.parametrize(
    ("name", "mentions", "learns"),
    [
        ("mmar", "candidates", True),
        ("mmar", "gold", False),
        ("chop_and_change", "candidates", False),
    ],
)
def test_only_mmars_mention_layer_learns_from_the_pair_scorer(example, name, mentions, learns):
    model = new_model(preset(name, ModelParams, mentions=mentions))
    link_logits(model, example(SOUP))[1].sum().backward()
    assert (model.heads.spans.roles.weight.grad is not None) == learns


def test_telling_pronouns_from_nouns_shapes_nothing_that_the_papers_have(example):
    model, batch = new_model(preset("mmar", ModelParams)), Batch([example(SOUP)])
    model.detect(model.encode(batch), batch).pronoun_logits.sum().backward()
    moved = {name for name, w in model.named_parameters() if w.grad is not None and w.grad.any()}
    assert moved == {f"heads.detector.span.last.{part}" for part in ("weight", "bias")}


def frame(food, rng):
    """Twelve regions of noise. One among the first ten also looks like the food."""
    vectors, place = F.normalize(torch.randn(12, WIDTH)), rng.randrange(10)
    vectors[place] = F.normalize(vectors[place] / 2 + torch.eye(WIDTH)[FOODS.index(food)], dim=0)
    ones = torch.ones(12)
    return Regions(torch.tensor([[0, 0, 1.0, 1]] * 12), ones, vectors, ones, ones), place


def filmed(menus, folder):
    """A recipe and a video for each menu, with a step and three frames for each of its foods."""
    rng, recipes = random.Random(0), []
    torch.manual_seed(0)
    for number, foods in enumerate(menus):
        steps = [
            Step(f"chop the {food}", (Mention(food, "nominal", 5, 9 + len(food)),))
            for food in foods
        ]
        recipes.append(Recipe(f"video{number}", tuple(steps), "en"))
        thirds = [[3.0 * step + third for third in range(3)] for step in range(len(foods))]
        frames = {
            t: frame(food, rng)[0] for food, own in zip(foods, thirds, strict=True) for t in own
        }
        write_regions(frames, "", shard_path(folder / "regions", recipes[-1].id))
        choices = {
            "language": ["en"] * len(foods),
            "step": range(len(foods)),
            "best_seconds": [own[0] for own in thirds],
            "thirds_seconds": thirds,
            "vector": np.zeros((len(foods), 1)),
        }
        BEST_FRAMES.write(shard_path(folder / "best_frames", recipes[-1].id), choices)
    return recipes, Bags(recipes, shards_in(folder / "best_frames"), shards_in(folder / "regions"))


def test_find2find_learns_where_foods_are_from_one_recipe_a_batch(example, tmp_path):
    rng = random.Random(0)
    recipes, bags = filmed([rng.sample(FOODS, 3) for _ in range(20)], tmp_path)
    examples, model = list(map(example, recipes)), new_model(preset("find2find", ModelParams))

    @torch.no_grad()
    def accuracy():
        batch = Batch(examples)
        spans = model.span_vectors(model.encode(batch), batch.given_mentions)
        new, places = zip(
            *(frame(m.id, rng) for r in recipes for _, m in r.mentions()), strict=True
        )
        regions = stacked([own.top(10) for own in new], device())
        own_bags = torch.arange(len(new), device=device())[:, None]
        scores = model.localizers["find2find"](Queries(spans, spans, spans), regions, own_bags)
        return (scores[:, 0].argmax(1).cpu() == torch.tensor(places)).float().mean()

    schedule = preset("find2find", TrainParams, epochs=30, batch_recipes=1)
    trainer = Trainer(model, examples, schedule, lambda own, _: own, LocalizationLoss(bags, None))
    before = accuracy()
    for epoch in range(trainer.epochs):
        trainer.run_epoch(epoch)
    print(f"generated regions: {before:.2f} before, {(after := accuracy()):.2f} after")
    assert before < 0.3 and after > 0.7


def test_find2find_labels_every_span_and_the_dummy_against_ten_and_ten_regions(example, tmp_path):
    (recipe, _), bags = filmed([["onion"], ["lemon"]], tmp_path)
    model, batch = new_model(preset("find2find", ModelParams)), Batch([example(recipe)])
    words, localizer = model.encode(batch), model.localizers["find2find"]
    wrong = batch.spans(batch.given_mentions.first - 1, batch.given_mentions.first)
    mentions, shapes, verdicts = batch.given_mentions.join(wrong), [], []

    def watch(_, inputs, output):
        shapes.append(tuple(inputs[0].shape[:3]))
        output.retain_grad()
        verdicts.append(output)

    localizer.verdict.register_forward_hook(watch)
    sum(LocalizationLoss(bags, None)(model, words, mentions, batch, random.Random(0))).backward()
    assert shapes == [(1, 2, 10), (2, 2, 10)]
    is_raised = torch.cat([own.grad.sum((2, 3)) for own in verdicts]).sign().neg().tolist()
    assert is_raised == [[1, -1], [-1, -1], [-1, -1]]  # The gold span, the wrong one, the dummy.


def test_the_localizers_learn_from_anaphors_in_bfloat16_too(example, tmp_path):
    _, bags = filmed([["onion", "carrot", "pepper"], ["lemon"]], tmp_path)
    model = new_model(preset("find2find", ModelParams))
    batch = Batch([example(replace(SOUP, id="video0"))])
    with torch.autocast(device().type, torch.bfloat16):
        words, loss = model.encode(batch), LocalizationLoss(bags, None)
        losses = loss(model, words, batch.given_mentions, batch, random.Random(0))
    assert len(losses) == 3 and torch.stack(losses).isfinite().all()


def test_the_only_negative_is_found_however_many_videos_have_none(tmp_path):
    _, bags = filmed([["onion"]] * 30 + [["onion", "lemon"]], tmp_path)
    for seed in range(5):
        (drawn,) = bags.negatives([("video0", 0)], random.Random(seed))
        assert set(drawn) == {("video30", 1)}


def test_steps_without_a_negative_are_counted(tmp_path, capsys):
    _, bags = filmed([["onion"], ["onion", "lemon"]], tmp_path)
    assert not bags.teaches(("video1", 0))
    assert "1 of 3 steps teach the localizer nothing" in capsys.readouterr().err


@pytest.mark.parametrize("menus", [[["onion", "lemon"]], [["onion"], ["onion"]]])
def test_a_training_set_without_any_negative_is_refused(menus, tmp_path):
    with pytest.raises(CookrefError, match="no negatives"):
        filmed(menus, tmp_path)
