"""An epoch of MMAR's architecture: our trainer beside the paper's equations written out."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
import torch.nn.functional as F
import yaml
from torch import Tensor, nn

from benchmarks.harness import DATA, ROOT, Row, defaults, precision, race, row
from cookref.corpus.loading import load_corpus
from cookref.link.batch import Batch, Example, Spans
from cookref.link.config import ModelConfig
from cookref.link.pairs import DISTANCE_BINS
from cookref.link.params import ModelParams
from cookref.resolve.model import JointModel
from cookref.runtime.device import device
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader
from cookref.text.encoder import FrozenEncoder
from cookref.text.params import TextFeatureParams
from cookref.train.gold import UNLINKED, Gold
from cookref.train.params import TrainParams
from cookref.train.trainer import Trainer

_DISTANCE_WIDTH = DISTANCE_BINS + 1

# The plain model has only the pair vector of the gold-mention system.
_PLAIN = {"mention_vectors": False, "input_dropout": 0}


class Plain(nn.Module):
    """[g_i, g_j, g_i * g_j, distance] through a feed-forward net, with the weights of our model."""

    def __init__(self, model: JointModel) -> None:
        super().__init__()
        self.member = copy.deepcopy(model.members[0])
        scorer = self.member.linker.scorers[0]
        distances = scorer.distances().unflatten(0, (_DISTANCE_WIDTH, -1))[:, 0]
        weight = torch.cat(
            [*scorer.sides.weight.chunk(2), scorer.product.weight, distances.T], dim=1
        )
        self.first, self.output = nn.Linear(*weight.T.shape), scorer.output
        self.first.weight.data = weight.detach()
        self.first.bias.data = scorer.sides.bias.detach().view(2, -1).sum(0)
        self.member.linker = nn.Identity()

    def forward(self, words: Any, spans: Spans, a: Tensor, b: Tensor) -> Tensor:
        g = self.member.spans.nodes(words, spans)
        distance = F.one_hot(
            (spans.unit[a] - spans.unit[b]).clamp(max=DISTANCE_BINS), _DISTANCE_WIDTH
        )
        g_i, g_j = g[a], g[b]
        pairs = torch.cat([g_i, g_j, g_i * g_j, distance], dim=1)
        return self.output(self.first(pairs).relu())[:, 0]


def _plain_epoch(model: JointModel, examples: Sequence[Example]) -> Callable[[int], None]:
    """Inputs and labels are made beforehand, outside the timing."""
    plain, prepared = Plain(model), []
    optimizer = torch.optim.Adam(plain.parameters(), 1e-3)
    for example in examples:
        batch = Batch([example])
        with torch.no_grad():
            words = model.encode(batch)
            graph, _ = model.graphs(model.given_parse(words, batch))
            relations = Gold(batch, defaults(TrainParams), {}).links(graph)
            detection = model.detect(words, batch)
        spans, gold = graph.nodes, torch.arange(graph.size, device=device())
        mention_labels = None
        if model.config.model.mentions == "candidates":
            spans = detection.candidates.join(batch.sentences)
            found = detection.find(batch.given_mentions)[0]
            gold = torch.cat([found, batch.sentences.unit + len(detection.logits)])[graph.order]
            mention_labels = torch.zeros_like(detection.logits).index_fill(0, found, 1)
        labels = torch.zeros(len(spans.unit), len(spans.unit), device=device())
        labels[gold[graph.anaphors], gold[graph.antecedents]] = (relations != UNLINKED).float()
        a, b = (
            ((spans.unit[:, None] > spans.unit) & (spans.kind[:, None] != batch.sentences.kind[0]))
            .nonzero()
            .T
        )
        prepared.append((batch, words[0][1].raw, spans, a, b, labels[a, b], mention_labels))

    def epoch(_: int) -> None:
        plain.train()
        for batch, raw, spans, a, b, labels, mention_labels in prepared:
            words = plain.member.spans.words(raw, batch)
            loss = F.binary_cross_entropy_with_logits(plain(words, spans, a, b), labels)
            if mention_labels is not None:
                loss = loss + F.binary_cross_entropy_with_logits(
                    plain.member.detect(words, batch).logits, mention_labels
                )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    return epoch


@torch.no_grad()
def _logit_difference(model: JointModel, example: Example) -> float:
    batch = Batch([example])
    views = model.eval().encode(batch)
    (member, words), (graph, _) = views[0], model.graphs(model.given_parse(views, batch))
    theirs = Plain(model).eval()(words, graph.nodes, graph.anaphors, graph.antecedents)
    return float((member.link(words, graph, None)[-1].links[:, 0] - theirs).abs().max())


def epochs() -> Iterator[Row]:
    preset: dict[str, dict[str, Any]] = {}
    for setting in (ROOT / "presets" / "mmar").read_text().split()[1::2]:
        name, value = setting.split("=")
        preset.setdefault(name.split(".")[0], {})[name.split(".")[1]] = yaml.safe_load(value)
    text = defaults(TextFeatureParams, **preset["text_features"])
    checkpoint, reader = Checkpoint(text.encoder), DocumentReader(text.encoder)
    encoder = FrozenEncoder(checkpoint, text.frozen_layers)
    recipes = [
        r
        for r in load_corpus([DATA / "mmar" / "datasets.zip"]).split("train")
        if r.language == "en"
    ][:120]
    documents = [reader.read(recipe) for recipe in recipes]
    everything = [
        Example(r, d, encoder.encode([d])[0]) for r, d in zip(recipes, documents, strict=True)
    ]
    # Both sides learn both tasks at every step, so that they do the same work.
    params = defaults(TrainParams, **preset["train"] | {"schedule": "joint"})
    # All span pairs of a long recipe do not fit in memory, so that row takes middling ones.
    middling = sorted(everything, key=lambda example: len(example.document.words))[56:64]
    for mentions, name, target, examples in (
        ("gold", "gold mentions", 9, everything),
        ("candidates", "candidate spans", 100, middling),
    ):
        config = ModelConfig(
            model=defaults(ModelParams, **preset["model"] | _PLAIN | {"mentions": mentions}),
            text_features=text,
        )
        model = JointModel(config, checkpoint).to(device())
        trainer = Trainer(model, examples, params, lambda own, _: list(own))
        trainer.run_epoch(0)
        with precision("float32"):
            usual = _plain_epoch(model, examples)
        seconds, _ = race(
            {
                "ours": trainer.run_epoch,
                "ours_float32": trainer.run_epoch,
                "one recipe a step": usual,
            }
        )
        difference = _logit_difference(model, examples[0])
        yield row(
            f"a training epoch of MMAR, {name}",
            target,
            seconds,
            difference < 1e-3,
            recipes=len(examples),
            logit_difference=difference,
        )
