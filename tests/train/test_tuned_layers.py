"""Tuning an encoder's layer with the heads, on a few of the sample's generated recipes."""

from dataclasses import replace

import pytest
import torch

import cookref
from cookref.corpus.loading import load_corpus
from cookref.link.config import ModelConfig
from cookref.link.decoding import link_recipes
from cookref.link.examples import FeatureStores
from cookref.link.params import ModelParams
from cookref.resolve.model_folder import load_model, read_weights, save_model
from cookref.store.tensors import write_tensors
from cookref.text.params import TextFeatureParams
from cookref.text.store import write_text_features
from cookref.train.params import TrainParams
from cookref.train.run import train
from tests.support import SAMPLE, params

TEXT = params(TextFeatureParams, frozen_layers=1)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The model as training left it, its folder, and its examples."""
    root, corpus = tmp_path_factory.mktemp("tuned"), load_corpus([SAMPLE / "corpus"])
    recipes = [own for own in corpus.split("train") if own.language == "en"][:3]
    corpus, stores = replace(corpus, recipes=tuple(recipes)), FeatureStores(root)
    write_text_features(recipes, TEXT, root / "text_features")
    shape = params(ModelParams, tuned_layers=1, members=1, localization="none")
    config = ModelConfig(model=shape, text_features=TEXT, vision=None)
    # At this rate, so few updates move the scores by more than rounding does.
    schedule = params(
        TrainParams, epochs=20, min_updates=1, entry_epochs=1, encoder_learning_rate=0.01
    )
    model, _ = train(corpus, stores, config, schedule, None, root / "progress.safetensors")
    save_model(model, root / "model")
    return model, root / "model", stores.examples(recipes, corpus.conventions, config)


def scores(recipes):
    """Each link's score, by its recipe, its anaphor and its antecedent."""
    return {
        (recipe.id, mention.id, link.mention, link.step): link.score
        for recipe in recipes
        for _, mention in recipe.mentions()
        for link in mention.antecedents
    }


def resolved(folder, examples):
    recipes = [own.recipe for own in examples]
    return scores(cookref.load(folder).resolve_batch(recipes, mentions="gold"))


def test_gradients_reach_every_projection_and_only_the_updates_are_saved(trained):
    weights = {k: v for k, v in read_weights(trained[1]).items() if k.startswith("layers.")}
    assert sorted(name.rpartition(".")[2] for name in weights) == ["down"] * 4 + ["up"] * 4
    assert all(own.any() for own in weights.values())  # Each `up` starts as zeros.


def test_a_loaded_model_links_as_the_trained_one_did(trained):
    model, folder, examples = trained
    expected = scores(own.recipe for own in link_recipes(model, examples, True))
    assert expected and resolved(folder, examples) == pytest.approx(expected, abs=0.02)


def test_the_updates_change_the_predictions(trained, tmp_path):
    model, folder, examples = trained
    save_model(model, tmp_path)
    weights = {
        name: torch.zeros_like(own) if name.startswith("layers.") else own
        for name, own in read_weights(folder).items()
    }
    write_tensors(weights, tmp_path / "model.safetensors")
    assert resolved(tmp_path, examples) != pytest.approx(resolved(folder, examples), abs=0.02)


def test_a_loaded_model_saves_the_same_weights(trained, tmp_path):
    save_model(load_model(trained[1]), tmp_path)
    torch.testing.assert_close(read_weights(tmp_path), read_weights(trained[1]), atol=0, rtol=0)
