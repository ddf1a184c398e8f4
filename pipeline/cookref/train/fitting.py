"""The short loop for heads that are trained apart from the rest."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from cookref.runtime.progress import progress

Item = TypeVar("Item")


def fit(
    heads: nn.Module,
    loss: Callable[[Sequence[Item]], Tensor],
    items: Sequence[Item],
    title: str,
    *,
    epochs: int,
    batch_items: int,
    learning_rate: float,
    weight_decay: float,
    rng: random.Random,
) -> None:
    optimizer = torch.optim.AdamW(heads.parameters(), weight_decay=weight_decay, fused=True)
    starts = range(0, len(items), batch_items)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, learning_rate, epochs * len(starts))
    for _ in progress(range(epochs), title):
        order = rng.sample(items, len(items))
        for start in starts:
            optimizer.zero_grad()
            loss(order[start : start + batch_items]).backward()
            optimizer.step()
            schedule.step()
