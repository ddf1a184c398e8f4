"""Linking in rounds, each of which sees the last round's links."""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.batch import ZERO
from cookref.link.evidence import LIKENESS_FEATURES, STRUCTURE_FEATURES, likeness, structure
from cookref.link.graph import Graph
from cookref.link.ops import Dropout, Mlp, pick
from cookref.link.pairs import NODE_KINDS, Nodes, PairScorer
from cookref.link.params import ModelParams


class Linker(nn.Module):
    def __init__(self, node_width: int, picture_width: int, params: ModelParams) -> None:
        super().__init__()
        self.uses_context = params.pair_features
        self.is_ranking = params.link_loss == "softmax"
        given = 2 * LIKENESS_FEATURES * params.pair_features
        revised = given + LIKENESS_FEATURES + STRUCTURE_FEATURES
        self.scorers = nn.ModuleList(
            PairScorer(node_width, revised if number else given, picture_width, params)
            for number in range(params.rounds)
        )
        self.dropout = Dropout(params.dropout)
        if self.uses_context:
            self.context = Mlp(2 * node_width + NODE_KINDS + 3, params.width, node_width)
        self.updates = nn.ModuleList(
            Mlp(3 * node_width + 4, params.width, node_width) for _ in range(params.rounds - 1)
        )

    def forward(self, graph: Graph, nodes: Nodes) -> list[Float[Tensor, "pair link_and_relations"]]:
        """Per round: each pair's link logit, then its relation logits."""
        vectors, inherited = nodes.vectors, nodes.spelling.detach()
        if self.uses_context:
            vectors = _normalise(vectors + self.context(_in_context(graph, self.dropout(vectors))))
            vectors = self.dropout(vectors)
        rounds = [self.scorers[0](graph, nodes._replace(vectors=vectors))]
        for scorer, update in zip(self.scorers[1:], self.updates, strict=True):
            links = self.probabilities(graph, rounds[-1][:, 0].detach())
            vectors = _normalise(
                vectors + self.dropout(update(_with_antecedents(graph, links, vectors)))
            )
            # "It" and a step's result take on the spelling of what they are made from.
            for _ in range(2):
                followed = graph.follow(links, inherited)
                followed = followed + graph.step_sum(followed) * graph.is_step[:, None]
                inherited = nodes.spelling.detach() + 0.7 * followed
            with torch.no_grad():
                revised = [likeness(graph, nodes.spelling, inherited), structure(graph, links)]
            features = torch.cat([nodes.features, *revised], dim=1)
            rounds.append(scorer(graph, Nodes(vectors, nodes.spelling, features, nodes.pictures)))
        return rounds

    def probabilities(self, graph: Graph, logits: Float[Tensor, " pair"]) -> Tensor:
        """Under a softmax, each antecedent's probability relative to the likeliest, or to none."""
        if not self.is_ranking:
            return logits.sigmoid()
        best = graph.to_band(logits).amax(dim=1).relu()
        return (logits - best[graph.anaphors]).exp() * (logits > 0)


def _in_context(graph: Graph, vectors: Tensor) -> Tensor:
    kinds = F.one_hot(graph.nodes.kind, NODE_KINDS).float()
    mentions, zeros = graph.step_sum(kinds).sum(1), graph.step_sum(kinds)[:, ZERO]
    counts = torch.stack([mentions.log1p(), (mentions == 1).float(), zeros], dim=1)
    return torch.cat([vectors, pick(vectors, graph.step_node[graph.nodes.step]), kinds, counts], 1)


def _with_antecedents(graph: Graph, links: Tensor, vectors: Tensor) -> Tensor:
    to_step = graph.is_step[:, None]
    totals = graph.follow(links, torch.cat([to_step, ~to_step], dim=1))
    followed = graph.follow(links, vectors) / totals.sum(1, keepdim=True).clamp(min=1)
    in_step = graph.step_sum(followed) / 2
    return torch.cat([vectors, followed, in_step, totals, graph.step_sum(totals)], dim=1)


def _normalise(vectors: Tensor) -> Tensor:
    return F.layer_norm(vectors.float(), vectors.shape[1:])
