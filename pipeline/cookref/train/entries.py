"""Training the heads for the ingredient list anew, once the rest has settled.

Trained beside the other tasks, they shape the list's spans and learn to match names. But they
settle on that before the spans can tell which entries are "the spices", and never learn it.
"""

import random
from collections.abc import Sequence

import torch

from cookref.link.batch import Batch, Example
from cookref.link.entries import EntryLinker
from cookref.link.network import Network
from cookref.runtime.device import device
from cookref.runtime.progress import progress
from cookref.train.gold import Gold
from cookref.train.losses import entry_loss
from cookref.train.params import TrainParams
from cookref.train.teachers import teachers_among


def train_entries(model: Network, examples: Sequence[Example], params: TrainParams) -> None:
    listed = [example for example in examples if example.recipe.ingredients]
    if not (listed and model.config.model.finds_verbs and params.entry_epochs):
        return
    teachers, size = teachers_among(own.convention for own in examples), params.batch_recipes
    rng, lessons = random.Random(params.seed), []
    rng.shuffle(listed)
    model.eval().requires_grad_(False)
    for start in range(0, len(listed), size):
        batch = Batch(listed[start : start + size])
        views = model.encode(batch)
        links = model.link(views, model.given_parse(views, batch))
        lessons.append((views, links.graph, links.probabilities, Gold(batch, params, teachers)))
    torch.manual_seed(params.seed)
    for member in model.members:
        member.entries = EntryLinker(listed[0].pieces.shape[1], member.params.width).to(device())
        member.spans.input_dropout.train()
    heads = torch.nn.ModuleList(member.entries for member in model.members)
    optimizer = torch.optim.AdamW(heads.parameters(), weight_decay=params.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, params.learning_rate, params.entry_epochs * len(lessons)
    )
    for _ in progress(range(params.entry_epochs), "Training on ingredient lists"):
        for views, graph, beliefs, gold in rng.sample(lessons, len(lessons)):
            optimizer.zero_grad()
            losses = [entry_loss(member, words, graph, beliefs, gold) for member, words in views]
            torch.stack(losses).sum().backward()
            optimizer.step()
            schedule.step()
    model.eval()
