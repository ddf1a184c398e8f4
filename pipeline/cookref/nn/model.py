"""The joint model: tuned encoder layers, shared spans, and a head per task."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.nn.batch import Batch, Spans
from cookref.nn.config import ModelConfig
from cookref.nn.detector import Detection, MentionDetector
from cookref.nn.evidence import likeness
from cookref.nn.fusion import centred_pictures
from cookref.nn.graph import Graph
from cookref.nn.linker import Linker, Nodes
from cookref.nn.localizers import LOCALIZERS
from cookref.nn.ops import pick, span_sum
from cookref.nn.spans import SpanEncoder, Words
from cookref.text.checkpoint import Checkpoint
from cookref.text.encoder import Layers


class Links(NamedTuple):
    graph: Graph
    rounds: list[Float[Tensor, "pair link_and_relations"]]  # Of every linker, for the loss.
    probabilities: Float[Tensor, " pair"]
    relations: Float[Tensor, "pair relation"]


class JointModel(nn.Module):
    language_means: Tensor

    def __init__(self, config: ModelConfig, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.config, params = config, config.model
        first = config.text_features.frozen_layers
        self.layers = Layers(
            checkpoint, range(first, first + params.tuned_layers), params.lora_rank
        )
        self.spans = SpanEncoder(checkpoint.width, params)
        self.detector = MentionDetector(params.width)
        self.word_weight = nn.Linear(params.width, 1)
        self.food = nn.Linear(params.width, 1)
        picture_width = config.vision.picture_width if config.vision else 0
        self.linkers = nn.ModuleList(
            Linker(self.spans.node_width, picture_width, params) for _ in range(params.linkers)
        )
        self.region_width = config.vision.region_width if config.vision else 0
        self.reads_text = config.vision is not None and not config.vision.regions.is_users_own
        self.localizers: Any = nn.ModuleDict(
            {
                name: kind(params.width, self.region_width)
                for name, kind in LOCALIZERS.items()
                if self.region_width
            }
        )
        self.register_buffer("language_means", torch.zeros(len(config.languages), checkpoint.width))

    def language_of(self, pieces: Float[Tensor, "piece dim"]) -> str:
        """The training language whose recipes' mean vector is nearest."""
        offsets = self.language_means - pieces.float().mean(0).to(self.language_means.device)
        return self.config.languages[int(offsets.norm(dim=1).argmin())]

    def encode(self, batch: Batch) -> Words:
        return self.spans.words(self.layers(batch.pieces, batch.windows), batch)

    def detect(self, words: Words, batch: Batch) -> Detection:
        return self.detector(self.spans, words, batch)

    def link(
        self, words: Words, mentions: Spans, batch: Batch, mention_logits: Tensor | None = None
    ) -> Links:
        """Score each mention's antecedents. Given `mention_logits`, doubtful spans link less."""
        graph = Graph(mentions, batch)
        nodes = self._nodes(words, graph, batch)
        rounds, probabilities, relations = [], [], []
        for linker in self.linkers:
            own = linker(graph, nodes)
            if mention_logits is not None:
                belief = F.pad(F.logsigmoid(mention_logits), (0, len(graph.step_node)))[graph.order]
                both = pick(belief, graph.anaphors) + pick(belief, graph.antecedents)
                own = [scores + F.pad(both[:, None], (0, scores.shape[1] - 1)) for scores in own]
            rounds += own
            probabilities.append(linker.probabilities(graph, own[-1][:, 0].detach()))
            relations.append(own[-1][:, 1:].detach().softmax(dim=1))
        return Links(
            graph, rounds, torch.stack(probabilities).mean(0), torch.stack(relations).mean(0)
        )

    def _nodes(self, words: Words, graph: Graph, batch: Batch) -> Nodes:
        spans, params = graph.nodes, self.config.model
        # Learnt weights let a phrase's likeness rest on its nouns and not on its articles.
        weights = self.word_weight(words.as_inner).float().sigmoid()
        spelling = span_sum(batch.spelling * weights, spans.first, spans.last)
        features = spelling.new_zeros(len(graph.cells), 0)
        if params.pair_features:
            meaning = span_sum(words.raw.detach() * weights.detach(), spans.first, spans.last)
            features = torch.cat([likeness(graph, own, own) for own in (spelling, meaning)], dim=1)
        pictures = None if params.fusion == "none" else centred_pictures(batch)
        return Nodes(self.spans.nodes(words, spans), spelling, features, pictures)
