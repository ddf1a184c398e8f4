"""Training the heads for the ingredient list anew, once the rest has settled.

Trained beside the other tasks, they shape the list's spans and learn to match names. But they
settle on that before the spans can tell which entries are "the spices", and never learn it.
"""

import random
from collections.abc import Sequence

import torch

from cookref.link.batch import Batch, Example
from cookref.link.ingredient_list import EntryLinker
from cookref.link.network import Network
from cookref.runtime.device import device
from cookref.train.fitting import fit
from cookref.train.gold import Gold
from cookref.train.losses import entry_loss
from cookref.train.params import TrainParams
from cookref.train.task_corpora import task_corpora_among


def train_entries(model: Network, examples: Sequence[Example], params: TrainParams) -> None:
    listed = [example for example in examples if example.recipe.ingredients]
    if not (listed and model.config.model.finds_verbs and params.entry_epochs):
        return
    task_corpora, size = (
        task_corpora_among(own.convention for own in examples),
        params.batch_recipes,
    )
    rng, batches = random.Random(params.seed), []
    rng.shuffle(listed)
    model.eval().requires_grad_(False)
    for start in range(0, len(listed), size):
        batch = Batch(listed[start : start + size])
        words = model.encode(batch)
        links = model.link(words, model.given_parse(words, batch))
        gold = Gold(batch, params, task_corpora)
        batches.append((words, links.graph, links.probabilities[None], gold))
    torch.manual_seed(params.seed)
    heads, shape = model.heads, model.config.model
    heads.entries = EntryLinker(shape.members, listed[0].pieces.shape[1], shape.width).to(device())
    heads.spans.input_dropout.train()
    fit(
        heads.entries,
        lambda own: entry_loss(heads, *own[0]),
        batches,
        "Training on ingredient lists",
        epochs=params.entry_epochs,
        batch_items=1,
        learning_rate=params.learning_rate,
        weight_decay=params.weight_decay,
        rng=rng,
    )
    model.eval()
