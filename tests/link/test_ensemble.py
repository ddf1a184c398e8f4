"""The members run as one pass, and still each by itself."""

import random

import pytest
import torch

from cookref.link.batch import Batch, Example
from cookref.link.config import ModelConfig
from cookref.link.network import Network
from cookref.link.params import ModelParams
from cookref.runtime.device import device
from cookref.text.checkpoint import Checkpoint
from cookref.text.params import TextFeatureParams
from cookref.train.batch_loss import text_loss
from cookref.train.gold import Gold
from cookref.train.params import TrainParams
from cookref.train.task_corpora import task_corpora_among
from cookref.train.variations import Variations
from tests.support import LENTILS, marked, params

EGGS = marked("[1 Beat] {1a eggs} and [2 fry|<1|z>1].", "[3 Salt|<2] {3a them|p|>2}.")
TEXT = params(TextFeatureParams, frozen_layers=1)


def network(members, **changes):
    shape = params(ModelParams, members=members, width=16, **changes)
    config = ModelConfig(model=shape, text_features=TEXT)
    return Network(config, Checkpoint(TEXT.encoder)).to(device()).eval()


@pytest.mark.parametrize(
    "changes", [{"rounds": 3}, {"actions": "sentences", "link_loss": "softmax"}]
)
def test_each_member_gets_the_gradients_that_it_would_get_alone(changes):
    torch.manual_seed(0)
    settings = params(TrainParams)
    bare = [Example(own, None, None, None, "actions") for own in (LENTILS, EGGS)]
    batch = Batch(Variations(TEXT, settings).encoded_afresh(bare))

    def gradients(model):
        gold = Gold(batch, settings, task_corpora_among(["actions"]))
        text_loss(model, model.encode(batch), gold, settings, random.Random(0))[0].backward()
        return {name: own.grad for name, own in model.named_parameters()}

    three, alone = network(3, recurrent=False, **changes), network(1, recurrent=False, **changes)
    alone.heads.load_state_dict({name: w[1:2] for name, w in three.heads.state_dict().items()})
    together = gradients(three)
    for name, own in gradients(alone).items():
        assert torch.allclose(together[name][1:2], own, atol=1e-4), name
    first, second, _ = together["heads.spans.roles.weight"]
    assert not torch.allclose(first, second, atol=1e-4)
