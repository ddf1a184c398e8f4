"""Linking in rounds, each of which sees the last round's links and inputs."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.batch import ZERO
from cookref.link.evidence import LIKENESS_FEATURES, STRUCTURE_FEATURES, likeness, structure
from cookref.link.graph import Graph
from cookref.link.inputs import PATH_FEATURES, Chain, InputScorer, InputScores, Paths, clues
from cookref.link.ops import Dropout, Mlp, normalised, pick
from cookref.link.pairs import NODE_KINDS, Nodes, PairScorer
from cookref.link.params import ModelParams

_CARRIED_HOPS = 6


class Round(NamedTuple):
    links: Float[Tensor, "pair link_and_relations"]  # Each pair's link logit, then its relations'.
    inputs: InputScores | None


class Linker(nn.Module):
    def __init__(self, node_width: int, picture_width: int, params: ModelParams) -> None:
        super().__init__()
        self.uses_context = params.pair_features
        self.is_ranking = params.link_loss == "softmax"
        given = 2 * LIKENESS_FEATURES * params.pair_features
        revised = given + LIKENESS_FEATURES + STRUCTURE_FEATURES
        revised += (PATH_FEATURES + 1) * params.finds_verbs
        self.scorers = nn.ModuleList(
            PairScorer(node_width, revised if number else given, picture_width, params)
            for number in range(params.rounds)
        )
        self.input_scorers = nn.ModuleList(
            InputScorer(node_width) for _ in range(params.rounds * params.finds_verbs)
        )
        self.dropout = Dropout(params.dropout)
        if self.uses_context:
            self.context = Mlp(2 * node_width + NODE_KINDS + 3, params.width, node_width)
        self.updates = nn.ModuleList(
            Mlp(3 * node_width + 4, params.width, node_width) for _ in range(params.rounds - 1)
        )

    def forward(self, graph: Graph, chain: Chain | None, nodes: Nodes) -> list[Round]:
        """`chain` is given where the model finds verbs."""
        vectors, features, spelling = nodes.vectors, nodes.features, nodes.spelling.detach()
        if self.uses_context:
            vectors = normalised(vectors + self.context(_in_context(graph, self.dropout(vectors))))
            vectors = self.dropout(vectors)
        rounds, inherited, paths = [], spelling, None
        for number, scorer in enumerate(self.scorers):
            scores, inputs = scorer(graph, nodes._replace(vectors=vectors, features=features)), None
            links = self.probabilities(graph, scores[:, 0].detach())
            if chain is not None:
                evidence = clues(chain, nodes.features[:, ::LIKENESS_FEATURES], links)
                results = vectors + graph.clause_sum(vectors) / 2
                results = normalised(pick(results, graph.result_node))
                inputs = self.input_scorers[number](chain, results, evidence, paths)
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
                    along = [paths.features, paths.carried(evidence[:, :, 0])[:, :, None]]
                    revised.append(chain.spread(torch.cat(along, dim=2)))
                revised.insert(0, likeness(graph, spelling, contents))
            features = torch.cat([nodes.features, *revised], dim=1)
        return rounds

    def probabilities(self, graph: Graph, logits: Float[Tensor, " pair"]) -> Tensor:
        """Under a softmax, each antecedent's probability relative to the likeliest, or to none."""
        if not self.is_ranking:
            return logits.sigmoid()
        best = graph.to_band(logits).amax(dim=1).relu()
        return (logits - best[graph.anaphors]).exp() * (logits > 0)


def _inherited(graph: Graph, links: Tensor, spelling: Tensor, inherited: Tensor) -> Tensor:
    """A pronoun and a result take on the spelling of what they are made from."""
    for _ in range(2):
        followed = graph.follow(links, inherited)
        followed = followed + graph.clause_sum(followed) * graph.is_result[:, None]
        inherited = spelling + 0.7 * followed
    return inherited


def _carried(chain: Chain, beliefs: Tensor, spelling: Float[Tensor, "node spelling"]) -> Tensor:
    """A result also takes on the spelling of its inputs: what was in the pan is still there."""
    nodes = chain.graph.result_node
    contents = own = pick(spelling, nodes)
    for _ in range(_CARRIED_HOPS):
        contents = own + 0.6 * chain.follow(beliefs, contents)
    return spelling.index_copy(0, nodes, contents)


def _in_context(graph: Graph, vectors: Tensor) -> Tensor:
    kinds = F.one_hot(graph.nodes.kind, NODE_KINDS).float()
    mentions, zeros = graph.clause_sum(kinds).sum(1), graph.clause_sum(kinds)[:, ZERO]
    counts = torch.stack([mentions.log1p(), (mentions == 1).float(), zeros], dim=1)
    return torch.cat(
        [vectors, pick(vectors, graph.result_node[graph.nodes.unit]), kinds, counts], 1
    )


def _with_antecedents(graph: Graph, links: Tensor, vectors: Tensor) -> Tensor:
    to_result = graph.is_result[:, None]
    totals = graph.follow(links, torch.cat([to_result, ~to_result], dim=1))
    followed = graph.follow(links, vectors) / totals.sum(1, keepdim=True).clamp(min=1)
    in_clause = graph.clause_sum(followed) / 2
    return torch.cat([vectors, followed, in_clause, totals, graph.clause_sum(totals)], dim=1)
