"""Linking in rounds, each of which sees the last round's links and inputs."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.action_inputs import PATH_FEATURES, ActionPairs, InputScorer, InputScores, Paths
from cookref.link.antecedent_graph import Graph
from cookref.link.batch import ZERO
from cookref.link.layers import Dropout, Mlp
from cookref.link.ops import normalised, pick, side_by_side
from cookref.link.pair_evidence import (
    SIMILARITY_FEATURES,
    STRUCTURE_FEATURES,
    similarity,
    structure,
)
from cookref.link.pairs import NODE_KINDS, Nodes, PairScorer, pair_sorts
from cookref.link.params import ModelParams

_CARRIED_HOPS = 6


class Round(NamedTuple):
    links: Float[Tensor, "member pair link_and_relations"]  # A link's logit, then its relations'.
    inputs: InputScores | None


class Linker(nn.Module):
    def __init__(self, node_width: int, picture_width: int, params: ModelParams) -> None:
        super().__init__()
        self.uses_context = params.pair_features
        self.is_ranking = params.link_loss == "softmax"
        given = 2 * SIMILARITY_FEATURES * params.pair_features
        revised = given + SIMILARITY_FEATURES + STRUCTURE_FEATURES
        revised += (PATH_FEATURES + 1) * params.finds_verbs
        self.scorers = nn.ModuleList(
            PairScorer(node_width, revised if number else given, picture_width, params)
            for number in range(params.rounds)
        )
        self.input_scorers = nn.ModuleList(
            InputScorer(params.members, node_width)
            for _ in range(params.rounds * params.finds_verbs)
        )
        self.dropout = Dropout(params.dropout)
        if self.uses_context:
            self.context = Mlp(
                params.members, 2 * node_width + NODE_KINDS + 3, params.width, node_width
            )
        self.updates = nn.ModuleList(
            Mlp(params.members, 3 * node_width + 4, params.width, node_width)
            for _ in range(params.rounds - 1)
        )

    def forward(self, graph: Graph, chain: ActionPairs | None, nodes: Nodes) -> list[Round]:
        """`chain` is given where the model finds verbs."""
        vectors, features, spelling = nodes.vectors, nodes.features, nodes.spelling.detach()
        if self.uses_context:
            vectors = normalised(vectors + self.context(_in_context(graph, self.dropout(vectors))))
            vectors = self.dropout(vectors)
        rounds, inherited, paths = [], spelling, None
        sorts = pair_sorts(graph, by_kind=self.uses_context)
        alike = features.detach()[..., ::SIMILARITY_FEATURES].permute(2, 0, 1)
        for number, scorer in enumerate(self.scorers):
            scores = scorer(graph, nodes._replace(vectors=vectors, features=features), sorts)
            links, inputs = self.probabilities(graph, scores.detach()[..., 0]), None
            if chain is not None:
                clues = chain.clues(alike, links)
                results = pick(vectors, graph.result_node).add(graph.of_clauses(vectors), alpha=0.5)
                inputs = self.input_scorers[number](chain, normalised(results), clues, paths)
            rounds.append(Round(scores, inputs))
            if number == len(self.updates):
                break
            update = self.updates[number](_with_antecedents(graph, links, vectors))
            vectors = normalised(vectors + self.dropout(update))
            with torch.no_grad():
                inherited = _inherited(graph, links, spelling, inherited)
                contents, revised = inherited, [structure(graph, links)]
                if chain is not None and inputs is not None:
                    beliefs = chain.beliefs(inputs)
                    paths, contents = Paths(chain, beliefs), _carried(chain, beliefs, inherited)
                    along = torch.cat([paths.features, paths.carried(clues[:1])])
                    revised.append(chain.spread(along))
                revised.insert(0, similarity(graph, spelling.expand_as(contents), contents))
            features = torch.cat([nodes.features, *revised], dim=2)
        return rounds

    def probabilities(self, graph: Graph, logits: Float[Tensor, "member pair"]) -> Tensor:
        """Under a softmax, each antecedent's probability relative to the likeliest, or to none."""
        if not self.is_ranking:
            return logits.sigmoid()
        best = graph.to_band(logits).amax(dim=2).relu()
        return (logits - pick(best, graph.anaphors)).exp() * (logits > 0)


def _inherited(graph: Graph, links: Tensor, spelling: Tensor, inherited: Tensor) -> Tensor:
    """A pronoun and a result take on the spelling of what they are made from."""
    for _ in range(2):
        followed = graph.follow(links, inherited)
        followed.index_add_(1, graph.result_node, graph.of_clauses(followed))
        inherited = spelling.add(followed, alpha=0.7)
    return inherited


def _carried(chain: ActionPairs, beliefs: Tensor, spelling: Tensor) -> Tensor:
    """A result also takes on the spelling of its inputs: what was in the pan is still there."""
    nodes = chain.graph.result_node
    contents = own = pick(spelling, nodes)
    for _ in range(_CARRIED_HOPS):
        contents = own.add(chain.follow(beliefs, contents), alpha=0.6)
    return spelling.index_copy(1, nodes, contents)


def _in_context(graph: Graph, vectors: Tensor) -> Tensor:
    kinds = F.one_hot(graph.nodes.kind, NODE_KINDS).float()[None]
    in_clause = graph.clause_sum(kinds)
    mentions = in_clause.sum(2)
    counts = torch.stack([mentions.log1p(), mentions == 1, in_clause[..., ZERO]], dim=2)
    return side_by_side(vectors, pick(vectors, graph.result_node[graph.nodes.unit]), kinds, counts)


def _with_antecedents(graph: Graph, links: Tensor, vectors: Tensor) -> Tensor:
    totals = graph.follow(links, torch.cat([1 - graph.is_mention, graph.is_mention], dim=1)[None])
    followed = graph.follow(links, vectors) / totals.sum(2, keepdim=True).clamp(min=1)
    in_clause = graph.clause_sum(followed) / 2
    return torch.cat([vectors, followed, in_clause, totals, graph.clause_sum(totals)], dim=2)
