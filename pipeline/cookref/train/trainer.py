"""The training loop."""

import math
import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from cookref.link.batch import Batch, Example
from cookref.resolve.model import JointModel
from cookref.runtime.device import device, fast_dtype
from cookref.train.batch_loss import text_loss
from cookref.train.gold import Gold
from cookref.train.localizer_loss import LocalizationLoss
from cookref.train.params import TrainParams
from cookref.train.task_corpora import task_corpora_among

Vary = Callable[[Sequence[Example], random.Random], list[Example]]


class Trainer:
    """Runs epochs. Each depends only on the saved state and its number, so a run can resume."""

    def __init__(
        self,
        model: JointModel,
        examples: Sequence[Example],
        params: TrainParams,
        vary: Vary,
        localization: LocalizationLoss | None = None,
    ) -> None:
        self.model, self.examples, self.params, self.vary = model, examples, params, vary
        self.localization = localization
        self._task_corpora = task_corpora_among(example.convention for example in examples)
        self.updates_per_epoch = math.ceil(len(examples) / params.batch_recipes)
        self.epochs = max(params.epochs, math.ceil(params.min_updates / self.updates_per_epoch))
        self.weights = dict(model.named_parameters())
        # The listener is trained apart.
        learnt = {name: w for name, w in self.weights.items() if not name.startswith("listener.")}
        self.average = {name: weight.detach().clone() for name, weight in learnt.items()}
        encoder = list(model.layers.parameters())
        heads = [weight for name, weight in learnt.items() if not name.startswith("layers.")]
        # Each part is clipped alone, so that one's large gradients do not shrink another's.
        # The members see the same batch, so theirs are large together.
        limits = {
            model.layers: 1,
            model.localizers: 1,
            model.heads: model.config.model.members**0.5,
        }
        self._parts = [
            (own, most) for part, most in limits.items() if (own := [*part.parameters()])
        ]
        self.optimizer = torch.optim.AdamW(
            [{"params": heads}, {"params": encoder}], weight_decay=params.weight_decay, fused=True
        )

    def run_epoch(self, epoch: int) -> float:
        """Train on every example once, and return the mean loss."""
        rng = random.Random(f"{self.params.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(32))
        order = rng.sample(self.examples, len(self.examples))
        total = torch.zeros((), device=device())
        self.model.train()
        for number in range(self.updates_per_epoch):
            size = self.params.batch_recipes
            batch = Batch(self.vary(order[number * size : (number + 1) * size], rng))
            with torch.autocast(
                device().type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16
            ):
                loss = self._loss(batch, rng)
            self._update(loss, epoch * self.updates_per_epoch + number)
            total += loss.detach()
        self.model.eval()
        return float(total) / self.updates_per_epoch

    def finish(self) -> None:
        """Leave the model with the mean of its last weights."""
        self.model.load_state_dict(self.average, strict=False)

    def _loss(self, batch: Batch, rng: random.Random) -> Tensor:
        words, gold = self.model.encode(batch), Gold(batch, self.params, self._task_corpora)
        total, mentions = text_loss(self.model, words, gold, self.params, rng)
        if self.localization:
            for loss in self.localization(self.model, words, mentions, batch, rng):
                total = total + self.params.localization_weight * loss
        return total

    def _update(self, loss: Tensor, update: int) -> None:
        params, total = self.params, self.epochs * self.updates_per_epoch
        self.optimizer.zero_grad()
        loss.backward()
        if params.optimizer == "adam":
            scale = 1.0
            torch.nn.utils.clip_grad_value_(self.weights.values(), 5.0)
        else:
            done = (update + 1) / total
            scale = min(done / 0.1, (1.1 - done))
            for own, most in self._parts:
                torch.nn.utils.clip_grad_norm_(own, most)
        rates = params.learning_rate, params.encoder_learning_rate
        for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * scale
        self.optimizer.step()
        averaged = update + 1 - min(int(total * (1 - params.average_last)), total - 1)
        if averaged > 0:
            latest: list[Tensor] = [self.weights[name] for name in self.average]
            with torch.no_grad():
                torch._foreach_lerp_(list(self.average.values()), latest, 1 / averaged)
