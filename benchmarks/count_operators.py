"""Print the operator calls in a default training update of the checkout that is named.

python count_operators.py CHECKOUT CORPUS. It also runs on the layout of commit 7ad162b.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

import torch
import yaml

_RECIPES = 32


def main(checkout: Path, corpus: Path) -> None:
    sys.path.insert(0, str(checkout / "pipeline"))
    is_old = (checkout / "pipeline" / "cookref" / "nn").is_dir()
    link, train, joint = ("nn", "training", "nn") if is_old else ("link", "train", "resolve")

    def named(path: str):
        module, _, name = path.rpartition(".")
        return getattr(import_module(f"cookref.{module}"), name)

    params = yaml.safe_load((checkout / "params.yaml").read_text())
    text = named("text.params.TextFeatureParams")(**params["text_features"])
    reader = named("text.document.DocumentReader")(text.encoder)
    checkpoint = named("text.checkpoint.Checkpoint")(text.encoder)
    taught = named("corpus.loading.load_corpus")([corpus]).split("train")
    examples = []
    for recipe in [own for own in taught if own.language == "en"][:_RECIPES]:
        document = reader.read(recipe)
        pieces = torch.randn(len(document.pieces), checkpoint.width)  # No call depends on them.
        examples.append(named(f"{link}.batch.Example")(recipe, document, pieces.half()))
    shape = named(f"{link}.params.ModelParams")(**params["model"])
    config = named(f"{link}.config.ModelConfig")(model=shape, text_features=text)
    trainer = named(f"{train}.trainer.Trainer")(
        named(f"{joint}.model.JointModel")(config, checkpoint),
        examples,
        named(f"{train}.params.TrainParams")(**params["train"]),
        lambda own, _: list(own),
    )
    trainer.run_epoch(0)
    with torch.profiler.profile() as profile:
        trainer.run_epoch(1)
    calls = [event for event in profile.events() if _is_operator(event)]
    outermost = sum(not _is_operator(event.cpu_parent) for event in calls)
    counts = {"all": len(calls), "outermost": outermost}
    print(json.dumps({name: own // trainer.updates_per_epoch for name, own in counts.items()}))


def _is_operator(event) -> bool:
    return event is not None and event.name.startswith("aten::")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
