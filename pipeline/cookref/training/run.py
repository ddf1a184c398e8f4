"""A whole training run, from the stores to a model and its learning curve."""

from collections.abc import Sequence
from pathlib import Path

import torch

from cookref.core.device import device
from cookref.core.errors import CookrefError
from cookref.core.progress import notify, progress
from cookref.core.tensors import read_tensors
from cookref.corpus.corpus import Corpus
from cookref.inference.examples import Stores
from cookref.inference.linking import link_recipes
from cookref.nn.batch import Example
from cookref.nn.config import ModelConfig
from cookref.nn.model import JointModel
from cookref.nn.storage import read_config
from cookref.scoring.links import count_links
from cookref.text.checkpoint import Checkpoint
from cookref.training.checkpoints import Curve, resume, save_checkpoint
from cookref.training.localization import LocalizationLoss
from cookref.training.params import TrainParams
from cookref.training.trainer import Trainer
from cookref.training.variations import Variations
from cookref.vision.text_map import TextMap


def train(
    corpus: Corpus,
    stores: Stores,
    config: ModelConfig,
    params: TrainParams,
    start: Path | None,
    progress_file: Path,
) -> tuple[JointModel, Curve]:
    """`start` is a model to go on from; `progress_file` lets an interrupted run resume."""
    _check_languages(corpus, params)
    taught = [
        r
        for r in corpus.split("train")
        if params.teaches_mentions(r.language) or params.teaches_links(r.language)
    ]
    watched = [recipe for recipe in corpus.split("dev") if params.teaches_links(recipe.language)]
    everything = stores.examples(taught + watched, config)
    examples, dev = everything[: len(taught)], everything[len(taught) :]
    checkpoint = Checkpoint(config.text_features.encoder)
    torch.manual_seed(params.seed)
    model = _new_model(config, checkpoint, examples, start).to(device())
    localization = None
    if config.model.localization != "none":
        text_map = TextMap.load(stores.root / "text_map")
        localization = LocalizationLoss(
            examples, stores.shards("best_frames"), stores.shards("regions"), text_map
        )
    trainer = Trainer(
        model, examples, params, Variations(config.text_features, params.reorder), localization
    )
    if curve := resume(trainer, progress_file):
        notify(f"Resuming after epoch {len(curve)} of {trainer.epochs}.")
    for epoch in progress(range(len(curve), trainer.epochs), "Training"):
        loss = trainer.run_epoch(epoch)
        linked = link_recipes(model, dev, config.model.mentions == "gold")
        f1 = count_links(
            (example.recipe, own.recipe) for example, own in zip(dev, linked, strict=True)
        ).f1
        curve.append({"epoch": epoch + 1, "dev_f1": f1, "loss": round(loss, 4)})
        save_checkpoint(trainer, curve, progress_file)
    trainer.finish()
    return model, curve


def _check_languages(corpus: Corpus, params: TrainParams) -> None:
    known = sorted({str(recipe.language) for recipe in corpus.split("train")})
    if not known:
        raise CookrefError(
            "The corpus has no training recipes. Add some: the first of every ten is for dev."
        )
    for chosen in (params.languages, params.mention_languages or "all"):
        if chosen != "all" and (unknown := set(chosen) - set(known)):
            raise CookrefError(
                f"params.yaml: the corpus has no training recipes in {', '.join(sorted(unknown))}. "
                f"Choose among {', '.join(known)}."
            )


def _new_model(
    config: ModelConfig, checkpoint: Checkpoint, examples: Sequence[Example], start: Path | None
) -> JointModel:
    means, seen, weights = {}, {example.recipe.id for example in examples}, {}
    if start:
        earlier, weights = read_config(start), read_tensors(start / "model.safetensors")
        means = dict(zip(earlier.languages, weights.pop("language_means"), strict=True))
        seen |= set(earlier.trained_on)
    for language in sorted({str(example.recipe.language) for example in examples}):
        own = [e.pieces.float().mean(0) for e in examples if e.recipe.language == language]
        means[language] = torch.stack(own).mean(0)
    config = config.model_copy(
        update={"languages": tuple(means), "trained_on": tuple(sorted(seen))}
    )
    model = JointModel(config, checkpoint)
    model.language_means.copy_(torch.stack(list(means.values())))
    if start:
        _take_over(model, earlier, weights, start)
    return model


def _take_over(
    model: JointModel, earlier: ModelConfig, weights: dict[str, torch.Tensor], start: Path
) -> None:
    """Only the parts that look at video may be new, or left behind."""
    own = model.state_dict()

    def text_shapes(tensors: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
        visual = ("localizers.", ".fusion.", "language_means")
        return {
            name: t.shape for name, t in tensors.items() if not any(part in name for part in visual)
        }

    if earlier.text_features != model.config.text_features or text_shapes(own) != text_shapes(
        weights
    ):
        raise CookrefError(
            f"{start} has another encoder or shape than params.yaml asks for. "
            "Give `model` and `text_features` the values in its config.json."
        )
    model.load_state_dict(
        {k: t for k, t in weights.items() if k in own and own[k].shape == t.shape}, strict=False
    )
