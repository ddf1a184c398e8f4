import torch

from cookref.corpus.loading import load_corpus
from cookref.corpus.model_labelled import WRITTEN
from cookref.evaluate.links import count
from cookref.link.batch import Batch, Example
from cookref.link.speech_heads import SpeechHeads
from cookref.text.params import TextFeatureParams
from cookref.train.params import TrainParams
from cookref.train.speech_training import train_listener
from cookref.train.variations import Variations
from tests.support import params


def test_new_heads_tell_talk_from_cooking_in_unseen_narration():
    corpus, settings = load_corpus([WRITTEN]), params(TrainParams, min_updates=40)
    encode = Variations(params(TextFeatureParams), settings).encoded_afresh

    def examples(convention, split, most):
        own = (r for r in corpus.split(split) if corpus.conventions[r.id] == convention)
        recipes = [r for r in own if r.language == "tr"][:most]
        return encode([Example(recipe, None, None, None, convention) for recipe in recipes])

    listener = SpeechHeads(768)
    taught = examples("narrated", "train", 12) + examples("model_labelled", "train", 12)
    train_listener(listener, taught, {}, settings, encode)
    spoken, written = examples("narrated", "dev", 4), examples("model_labelled", "dev", 4)
    batch = Batch(spoken + written)
    with torch.no_grad():
        assert listener.is_spoken(batch).tolist() == [True] * 4 + [False] * 4
        verbs = torch.ones(batch.word_count)
        logits = listener.weigh_verbs(verbs, batch, listener.is_spoken(batch), 0.5)
        found = batch.sentence_step[logits[batch.sentences.first] < 0].tolist()
    steps = [step for own in spoken for step in own.recipe.steps]
    assert count([n for n, step in enumerate(steps) if not step.actions], found).f1 > 80
