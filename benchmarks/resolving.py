"""Resolving a thousand recipes end to end, beside the bare forward pass of XLM-R."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import torch
from transformers import AutoModel, AutoTokenizer, BatchEncoding

import cookref
from benchmarks.harness import DATA, Row, Scores, defaults, in_float32, race, row, within
from cookref.corpus.loading import load_corpus
from cookref.evaluate.actions import count_edges
from cookref.evaluate.links import count_links
from cookref.recipe.records import Recipe
from cookref.resolve.resolution import Resolution
from cookref.runtime.device import device, fast_dtype
from cookref.store.predictions import to_json
from cookref.text.params import TextFeatureParams

_RECIPES, _ROUNDS = 1000, 5
_BASELINE = "XLM-R's 12 layers"
Texts = Sequence[list[str]]


def recipes() -> Iterator[Row]:
    mmar = load_corpus([DATA / "mmar" / "datasets.zip"])
    linked, graphs = mmar.split("dev"), load_corpus([DATA / "flow-graphs"]).split("dev")
    gold = (linked + graphs + mmar.split("train"))[:_RECIPES]
    texts = [[step.text for step in recipe.steps] for recipe in gold]
    shares = [texts[number::_ROUNDS] for number in range(_ROUNDS)]
    resolver, (usual, timed_part) = cookref.load(), _usual_encoder(shares)

    def scores(found: Sequence[Recipe]) -> Scores:
        pairs = list(zip(linked + graphs, found, strict=False))
        return {
            "link_f1": count_links(pairs[: len(linked)]).f1,
            "edge_f1": count_edges(pairs[len(linked) :]).f1,
        }

    def ours(number: int) -> list[Resolution]:
        resolved = resolver.resolve_batch(shares[number])
        for own in resolved:
            to_json(own)
        return resolved

    resolver.resolve(texts[0])
    seconds, outputs = race({"ours": ours, _BASELINE: usual}, _ROUNDS)
    seconds[_BASELINE] = round(seconds[_BASELINE] / timed_part, 4)
    own = scores([outputs["ours"][i % _ROUNDS][i // _ROUNDS] for i in range(len(texts))])
    reference = in_float32(
        "recipes", lambda: scores(cookref.load().resolve_batch(texts[: len(linked + graphs)]))
    )
    yield row(
        "resolve 1,000 recipes, end to end",
        2.5,
        seconds,
        within(0.5, own, reference),
        scores=own,
        float32_scores=reference,
        baseline_scaled_from_part=round(timed_part, 3),
        recipes_per_round=_RECIPES // _ROUNDS,
    )


def _usual_encoder(shares: Sequence[Texts]) -> tuple[Callable[[int], None], float]:
    """XLM-R in transformers, batched by length, in the best of torch's own types.

    All batches would take most of `make bench`'s time. So it runs every third one, and the second
    result is the part of the tokens that those hold.
    """
    name, _, revision = defaults(TextFeatureParams).encoder.partition("@")
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModel.from_pretrained(
        name, revision=revision, dtype=fast_dtype(), add_pooling_layer=False
    ).to(device())
    size = 8 if device().type == "cpu" else 32

    def batches(texts: Texts) -> list[BatchEncoding]:
        ids = tokenizer([" ".join(own) for own in texts], truncation=True).input_ids
        ids.sort(key=len)
        return [
            tokenizer.pad({"input_ids": ids[at : at + size]}, return_tensors="pt").to(device())
            for at in range(0, len(ids), size)
        ]

    @torch.inference_mode()
    def encode(number: int) -> None:
        for batch in timed[number]:
            model(**batch)

    every = list(map(batches, shares))
    timed = [own[1::3] for own in every]
    with torch.inference_mode():
        model(**every[0][0])  # The first pass reads the weights from the disk.
    tokens = [sum(own.input_ids.numel() for own in chain(*side)) for side in (timed, every)]
    return encode, tokens[0] / tokens[1]
