"""The text network: tuned encoder layers, and an ensemble of heads."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.batch import NOMINAL, Batch, Spans
from cookref.link.config import ModelConfig
from cookref.link.graph import Graph
from cookref.link.member import Member
from cookref.link.mentions import Detection
from cookref.link.spans import Words, word_vectors
from cookref.text.checkpoint import Checkpoint
from cookref.text.encoder import Layers
from cookref.text.languages import PROFILE_WIDTH


class Links(NamedTuple):
    graph: Graph
    probabilities: Float[Tensor, " pair"]
    relations: Float[Tensor, "pair relation"]


class Network(nn.Module):
    """Members are trained apart and averaged here. The localizers share the first one's spans."""

    language_means: Tensor
    language_profiles: Tensor

    def __init__(self, config: ModelConfig, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.config, params, vision = config, config.model, config.vision
        first = config.text_features.frozen_layers
        self.layers = Layers(
            checkpoint, range(first, first + params.tuned_layers), params.lora_rank
        )
        self.members: Any = nn.ModuleList(
            Member(checkpoint.width, vision.picture_width if vision else 0, params)
            for _ in range(params.members)
        )
        languages = len(config.languages)
        self.register_buffer("language_means", torch.zeros(languages, checkpoint.width))
        self.register_buffer("language_profiles", torch.zeros(languages, PROFILE_WIDTH))

    def encode(self, batch: Batch) -> list[Words]:
        """The words as each member sees them."""
        pieces = self.layers(batch.pieces, batch.windows)
        training_mean = self.language_means.sum(0) / max(len(self.language_means), 1)
        raw = word_vectors(
            pieces, batch, training_mean if self.config.model.span == "boundary" else None
        )
        return [member.spans.words(raw) for member in self.members]

    def detect(self, words: list[Words], batch: Batch) -> Detection:
        each = [member.detect(own, batch) for member, own in zip(self.members, words, strict=True)]
        return replace(each[0], logits=_mean(detection.logits for detection in each))

    def link(
        self,
        words: list[Words],
        mentions: Spans,
        batch: Batch,
        mention_logits: Tensor | None = None,
    ) -> Links:
        graph = Graph(mentions, batch)
        each = [
            m.link(own, graph, batch, mention_logits)[-1]
            for m, own in zip(self.members, words, strict=True)
        ]
        linker = self.members[0].linker
        belief = _mean(linker.probabilities(graph, scores[:, 0]) for scores in each)
        if self.config.model.pair_features:  # The papers' systems take each pair alone.
            belief = _rallied(belief, graph)
        return Links(graph, belief, _mean(scores[:, 1:].softmax(dim=1) for scores in each))

    def span_vectors(self, words: list[Words], spans: Spans) -> Float[Tensor, "span dim"]:
        return self.members[0].spans(words[0], spans).float()

    def is_food(self, words: list[Words], spans: Spans) -> Tensor:
        each = zip(self.members, words, strict=True)
        return _mean(member.food(member.spans(own, spans))[:, 0] for member, own in each) > 0


def _rallied(belief: Float[Tensor, " pair"], graph: Graph) -> Float[Tensor, " pair"]:
    """For "it" or an unspoken object, the best link gains the belief in the rest of its step.

    Split between a mention and its step, the belief could leave them with no antecedent at all.
    """
    band = graph.to_band(belief)
    gains = (band == band.amax(dim=1, keepdim=True)) & (graph.nodes.kind != NOMINAL)[:, None]
    return graph.to_pairs(torch.where(gains, graph.per_step(band).clamp(max=1), band))


def _mean(tensors: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(tensors)).mean(0)
