"""Scoring (anaphor, antecedent) pairs, in rounds that each see the last round's links."""

from typing import NamedTuple, get_args

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.core.recipe import Relation
from cookref.nn.batch import STEP, ZERO
from cookref.nn.evidence import LIKENESS_FEATURES, STRUCTURE_FEATURES, likeness, structure
from cookref.nn.fusion import FUSIONS
from cookref.nn.graph import Graph
from cookref.nn.ops import Dropout, Linear, Mlp, in_few_sizes, pick
from cookref.nn.params import ModelParams

RELATIONS: tuple[Relation, ...] = get_args(Relation)
DISTANCE_BINS = 30
_KINDS = STEP + 1
# Pairs times their width: what suits a CPU's cache, and what bounds a GPU's memory.
_VALUES_AT_ONCE = {"cpu": 1 << 21, "cuda": 1 << 26}


class Nodes(NamedTuple):
    """What every linker is told about a graph."""

    vectors: Float[Tensor, "node node_dim"]
    spelling: Float[Tensor, "node spelling"]
    features: Float[Tensor, "pair feature"]
    pictures: Float[Tensor, "step picture_dim"] | None
    frozen: int = 0  # The first columns of `vectors` that come straight from a frozen encoder.


class PairScorer(nn.Module):
    """A feed-forward net over [anaphor, antecedent, their product, distance, features].

    The first layer is a sum of terms, so each node is projected once and not once per pair.
    """

    def __init__(
        self, node_width: int, features: int, picture_width: int, params: ModelParams
    ) -> None:
        super().__init__()
        self.sides = Linear(node_width, 2 * params.width)
        self.product = nn.Linear(node_width + features, params.width, bias=False)
        self.by_kind = params.pair_features
        self.distance = nn.Embedding((DISTANCE_BINS + 1) * _KINDS**2, params.width)
        nn.init.zeros_(self.distance.weight)
        self.product.weight.data[:, node_width:].normal_(std=0.3)
        fusion = FUSIONS.get(params.fusion)
        self.fusion = fusion(picture_width, params.width) if fusion else None
        self.output = Mlp(params.width, params.width // 2, 1 + len(RELATIONS))
        self.output.get_parameter("3.bias").data[0] = -3.0

    def forward(self, graph: Graph, nodes: Nodes) -> Float[Tensor, "pair link_and_relations"]:
        sides = self.sides(nodes.vectors)
        as_anaphor, as_antecedent = (side.contiguous() for side in sides.chunk(2, dim=1))
        vectors, features = nodes.vectors.to(sides.dtype), nodes.features.to(sides.dtype)
        # Set apart, the frozen columns need no gradient, which is most of a paper system's work.
        frozen = vectors[:, : nodes.frozen].detach().contiguous()
        learnt = vectors[:, nodes.frozen :].contiguous()
        of_frozen, of_rest = self.product.weight.tensor_split([nodes.frozen], dim=1)
        distances = self.distances().to(sides.dtype)
        step, kind = graph.nodes.step, graph.nodes.kind * self.by_kind

        def score(a: Tensor, b: Tensor, own: Tensor) -> Tensor:
            distance = (step[a] - step[b]).clamp(max=DISTANCE_BINS)
            hidden = F.linear(torch.cat([pick(learnt, a) * pick(learnt, b), own], dim=1), of_rest)
            if nodes.frozen:
                hidden += F.linear(pick(frozen, a).mul_(pick(frozen, b)), of_frozen)
            hidden += pick(as_anaphor, a)
            hidden += pick(as_antecedent, b)
            hidden += pick(distances, (distance * _KINDS + kind[a]) * _KINDS + kind[b])
            if self.fusion is not None:
                hidden += self.fusion(nodes.pictures, step[a], step[b])
            return self.output(hidden.relu_())

        columns = graph.anaphors, graph.antecedents, features
        at_once = _VALUES_AT_ONCE[vectors.device.type] >> (vectors.shape[1] - 1).bit_length()
        parts = zip(*(column.split(at_once) for column in columns), strict=True)
        return torch.cat([in_few_sizes(score, *part) for part in parts]).float()

    def distances(self) -> Tensor:
        """Each bin adds to the one before, so rare long distances behave like their neighbours."""
        steps = self.distance.weight.view(DISTANCE_BINS + 1, _KINDS**2, -1)
        return (steps + steps.mean(dim=1, keepdim=True)).cumsum(0).flatten(0, 1)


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
            self.context = Mlp(2 * node_width + _KINDS + 3, params.width, node_width)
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
    kinds = F.one_hot(graph.nodes.kind, _KINDS).float()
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
