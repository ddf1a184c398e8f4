"""The training loop."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from cookref.core.device import device, fast_dtype
from cookref.nn.batch import Batch, Example
from cookref.nn.model import JointModel
from cookref.training.localization import LocalizationLoss
from cookref.training.losses import (
    food_loss,
    link_losses,
    mention_loss,
    verb_loss,
    with_rival_spans,
)
from cookref.training.params import TrainParams

_AUXILIARY = 0.3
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
        self.updates_per_epoch = math.ceil(len(examples) / params.batch_recipes)
        self.epochs = max(params.epochs, math.ceil(params.min_updates / self.updates_per_epoch))
        self.weights = dict(model.named_parameters())
        self.average = {name: weight.detach().clone() for name, weight in self.weights.items()}
        encoder = list(model.layers.parameters())
        heads = [weight for name, weight in self.weights.items() if not name.startswith("layers.")]
        shared = [
            weight for name, weight in self.weights.items() if not name.startswith("localizers.")
        ]
        self._clipped_together = [shared, list(model.localizers.parameters())]
        self.optimizer = torch.optim.AdamW(
            [{"params": heads}, {"params": encoder}], weight_decay=params.weight_decay, fused=True
        )

    def run_epoch(self, epoch: int) -> dict[str, float]:
        """Train on every example once, and return the mean of each loss."""
        rng = random.Random(f"{self.params.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(32))
        order = rng.sample(self.examples, len(self.examples))
        totals: Counter[str] = Counter()
        self.model.train()
        for number in range(self.updates_per_epoch):
            size = self.params.batch_recipes
            batch = Batch(self.vary(order[number * size : (number + 1) * size], rng))
            with torch.autocast(
                device().type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16
            ):
                losses = self._losses(batch, rng)
            self._update(losses, epoch * self.updates_per_epoch + number)
            totals.update({name: loss.item() for name, loss in losses.items()})
        self.model.eval()
        return {name: total / self.updates_per_epoch for name, total in totals.items()}

    def finish(self) -> None:
        """Leave the model with the mean of its last weights."""
        self.model.load_state_dict(self.average, strict=False)

    def _losses(self, batch: Batch, rng: random.Random) -> dict[str, Tensor]:
        model, params, shape = self.model, self.params, self.model.config.model
        detecting, linking = shape.mentions != "gold", True
        if params.schedule == "alternating" and detecting and params.mention_weight:
            linking = rng.random() < 0.5
            detecting = not linking
        words, teaches = model.encode(batch), _per_step(batch, params.teaches_mentions)
        mentions, logits = batch.given_mentions, None
        losses = {
            "food": _AUXILIARY
            * food_loss(model.food(model.spans(words, mentions))[:, 0], batch, teaches)
        }
        if shape.mentions != "gold":
            detection = model.detect(words, batch)
            losses["verb"] = _AUXILIARY * verb_loss(detection, batch, teaches)
            if detecting and params.mention_weight:
                losses["mention"] = params.mention_weight * mention_loss(detection, batch, teaches)
            if shape.mentions == "candidates":
                mentions, logits = with_rival_spans(detection, batch)
        if linking:
            links = model.link(words, mentions, batch, logits)
            teaches = _per_step(batch, params.teaches_links)
            losses["link"], naming = link_losses(
                links, batch, teaches, shape.link_loss == "softmax"
            )
            losses["relation"] = params.relation_weight * naming
        if self.localization:
            for name, loss in self.localization(model, words, mentions, batch, rng).items():
                losses[f"localization_{name}"] = params.localization_weight * loss
        return losses

    def _update(self, losses: dict[str, Tensor], update: int) -> None:
        params, total = self.params, self.epochs * self.updates_per_epoch
        self.optimizer.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        if params.optimizer == "adam":
            scale = 1.0
            torch.nn.utils.clip_grad_value_(self.weights.values(), 5.0)
        else:
            done = (update + 1) / total
            scale = min(done / 0.1, (1.1 - done))
            # Apart, so that the localizers' gradients do not shrink the linker's.
            for own in filter(None, self._clipped_together):
                torch.nn.utils.clip_grad_norm_(own, 1.0)
        rates = params.learning_rate, params.encoder_learning_rate
        for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * scale
        self.optimizer.step()
        averaged = update + 1 - min(int(total * (1 - params.average_last)), total - 1)
        if averaged > 0:
            for name, weight in self.weights.items():
                self.average[name].lerp_(weight.detach(), 1 / averaged)


def _per_step(batch: Batch, teaches: Callable[[str | None], bool]) -> Tensor:
    own = [teaches(example.recipe.language) for example in batch.examples]
    return torch.tensor(own, dtype=torch.float32, device=device())[batch.step_recipe]
