"""Resolving a thousand recipes end to end, beside the bare forward pass of XLM-R."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

import cookref
from benchmarks.harness import DATA, Row, defaults, ours_in_both_precisions, race, row
from cookref.corpus.loading import load_corpus
from cookref.evaluate.links import count_links
from cookref.runtime.device import device
from cookref.store.predictions import to_json
from cookref.text.params import TextFeatureParams

_RECIPES, _ROUNDS = 1000, 5


def recipes() -> Iterator[Row]:
    corpus = load_corpus([DATA / "mmar" / "datasets.zip"])
    gold = (corpus.split("dev") + corpus.split("train"))[:_RECIPES]
    texts = [[step.text for step in recipe.steps] for recipe in gold]
    name, _, revision = defaults(TextFeatureParams).encoder.partition("@")
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    encoder = AutoModel.from_pretrained(name, revision=revision).to(device()).eval()
    tokens = [
        tokenizer(" ".join(own), truncation=True, return_tensors="pt").to(device()) for own in texts
    ]

    @torch.inference_mode()
    def usual(number: int) -> None:
        for own in tokens[number::_ROUNDS]:
            encoder(**own).last_hidden_state[0, 0, 0].item()

    def prepare() -> Callable[[int], Any]:
        resolver = cookref.load()
        return lambda number: [
            (own, to_json(own)) for own in resolver.resolve_batch(texts[number::_ROUNDS])
        ]

    seconds, outputs = race(
        ours_in_both_precisions(prepare) | {"XLM-R forward pass": usual}, _ROUNDS
    )
    f1 = {
        side: count_links(
            (own, outputs[side][i % _ROUNDS][i // _ROUNDS][0]) for i, own in enumerate(gold)
        ).f1
        for side in ("ours", "ours_float32")
    }
    difference = round(f1["ours"] - f1["ours_float32"], 2)
    yield row(
        "resolve 1,000 recipes",
        4,
        seconds,
        abs(difference) <= 0.3,
        f1_less_float32=difference,
        recipes_per_round=_RECIPES // _ROUNDS,
    )
