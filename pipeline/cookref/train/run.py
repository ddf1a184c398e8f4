"""A whole training run, from the stores to a model and its learning curve."""

from dataclasses import replace
from pathlib import Path

import torch

from cookref.corpus.conventions import SPOKEN
from cookref.corpus.corpus import Corpus
from cookref.errors import CookrefError
from cookref.evaluate.links import count_links
from cookref.link.batch import Example
from cookref.link.config import ModelConfig
from cookref.link.decoding import link_recipes
from cookref.link.examples import FeatureStores
from cookref.resolve.model import JointModel
from cookref.runtime.device import device
from cookref.runtime.progress import notify, progress
from cookref.train.bags import Bags
from cookref.train.initial import initial_model
from cookref.train.list_training import train_entries
from cookref.train.localizer_loss import LocalizationLoss
from cookref.train.params import TrainParams
from cookref.train.resuming import Curve, resume, save_checkpoint
from cookref.train.speech_training import train_listener
from cookref.train.trainer import Trainer
from cookref.train.variations import Variations
from cookref.vision.text_map import TextMap


def train(
    corpus: Corpus,
    stores: FeatureStores,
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
    watched = [r for r in corpus.filmed().split("dev") if params.teaches_links(r.language)]
    everything = _on_device(stores.examples(taught + watched, corpus.conventions, config))
    examples, dev = everything[: len(taught)], everything[len(taught) :]
    torch.manual_seed(params.seed)
    model = initial_model(config, examples, start).to(device())
    localization = None
    if config.model.trains_localizers and params.localization_weight:
        bags = Bags(taught, stores.shards("best_frames"), stores.shards("regions"))
        localization = LocalizationLoss(bags, TextMap.load(stores.root / "text_map"))
    variations = Variations(config.text_features, params)
    trainer = Trainer(model, examples, params, variations, localization)
    if curve := resume(trainer, progress_file):
        notify(f"Resuming after epoch {len(curve)} of {trainer.epochs}.")
    elif model.listener and any(own.convention in SPOKEN for own in examples):
        train_listener(
            model.listener, examples, corpus.judgements, params, variations.encoded_afresh
        )
    for epoch in progress(range(len(curve), trainer.epochs), "Training"):
        loss = trainer.run_epoch(epoch)
        linked = link_recipes(model, dev, config.model.mentions == "gold")
        pairs = ((gold.recipe, own.recipe) for gold, own in zip(dev, linked, strict=True))
        f1 = count_links(pairs).f1
        curve.append({"epoch": epoch + 1, "dev_f1": f1, "loss": round(loss, 4)})
        save_checkpoint(trainer, curve, progress_file)
    trainer.finish()
    if start is None:
        train_entries(model, examples, params)
    return model, curve


def _on_device(examples: list[Example]) -> list[Example]:
    """Where they leave a GPU most of its memory, so that no batch waits for a copy."""
    size = sum(own.pieces.nbytes for own in examples)
    if device().type != "cuda" or size > torch.cuda.mem_get_info()[0] / 3:
        return examples
    return [replace(own, pieces=own.pieces.to(device())) for own in examples]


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
