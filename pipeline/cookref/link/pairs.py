"""The score of each (anaphor, antecedent) pair, and of each name for their relation."""

from typing import NamedTuple, get_args

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.link.antecedent_graph import Graph
from cookref.link.batch import RESULT
from cookref.link.fusion import FUSIONS
from cookref.link.layers import Linear, Mlp
from cookref.link.ops import in_few_sizes, pick
from cookref.link.params import ModelParams
from cookref.recipe.records import Relation

RELATIONS: tuple[Relation, ...] = get_args(Relation)
DISTANCE_BINS = 30
NODE_KINDS = RESULT + 1
# Pairs times their width: what suits a CPU's cache, and what bounds a GPU's memory.
_CPU_VALUES, _GPU_VALUES = 1 << 21, 1 << 27


class Nodes(NamedTuple):
    """What every linker is told about a graph."""

    vectors: Float[Tensor, "member node node_dim"]
    spelling: Float[Tensor, "#member node spelling"]
    features: Float[Tensor, "member pair feature"]
    pictures: Float[Tensor, "1 clause picture_dim"] | None
    frozen: int = 0  # The first columns of `vectors` that come straight from a frozen encoder.
    detected: Float[Tensor, "member node dim"] | None = None  # MMAR's g', the detector's input.


class PairScorer(nn.Module):
    """A feed-forward net over [anaphor, antecedent, their product, distance, features].

    The first layer is a sum of terms, so each node is projected once and not once per pair.
    """

    def __init__(
        self, node_width: int, features: int, picture_width: int, params: ModelParams
    ) -> None:
        super().__init__()
        members, width = params.members, params.width
        self.sides = Linear(members, node_width, 2 * width)
        if params.links_mention_vectors:
            self.detected_sides = Linear(members, width, 2 * width, bias=False)
        self.product = Linear(members, node_width + features, width, bias=False)
        self.product.favour(node_width)
        self.distance = nn.Parameter(torch.zeros(members, DISTANCE_BINS + 1, NODE_KINDS**2, width))
        fusion = FUSIONS.get(params.fusion)
        self.fusion = fusion(members, picture_width, width) if fusion else None
        self.output = Mlp(members, width, width // 2, 1 + len(RELATIONS))
        self.output.last.expect(-3)

    def forward(
        self, graph: Graph, nodes: Nodes, sorts: Int[Tensor, " pair"]
    ) -> Float[Tensor, "member pair link_and_relations"]:
        sides = self.sides(nodes.vectors)
        if nodes.detected is not None:
            sides = sides + self.detected_sides(nodes.detected)
        as_anaphor, as_antecedent = (side.contiguous() for side in sides.chunk(2, dim=2))
        learnt, features = nodes.vectors.to(sides.dtype), nodes.features.to(sides.dtype)
        distances, clause = self.distances().to(sides.dtype), graph.nodes.unit
        of_rest: Tensor = self.product.weight
        if nodes.frozen:  # Set apart they need no gradient, which is most of a paper system's work.
            frozen, learnt = (own.contiguous() for own in learnt.tensor_split([nodes.frozen], 2))
            frozen, (of_frozen, of_rest) = frozen.detach(), of_rest.tensor_split([nodes.frozen], 1)

        def score(a: Tensor, b: Tensor, sort: Tensor, own: Tensor) -> Tensor:
            hidden = torch.cat([pick(learnt, a) * pick(learnt, b), own], dim=2).bmm(of_rest)
            if nodes.frozen:
                hidden += pick(frozen, a).mul_(pick(frozen, b)).bmm(of_frozen)
            hidden += pick(as_anaphor, a)
            hidden += pick(as_antecedent, b)
            hidden += pick(distances, sort)
            if self.fusion is not None:
                hidden += self.fusion(nodes.pictures, clause[a], clause[b])
            return self.output(hidden.relu_())

        columns = graph.anaphors, graph.antecedents, sorts
        values = _CPU_VALUES if sides.is_cpu else _GPU_VALUES
        at_once = values >> (nodes.vectors.shape[2] - 1).bit_length()
        if len(sorts) <= at_once:
            return in_few_sizes(score, *columns, features).float()
        parts = zip(*(c.split(at_once) for c in columns), features.split(at_once, 1), strict=True)
        return torch.cat([in_few_sizes(score, *part) for part in parts], dim=1).float()

    def distances(self) -> Float[Tensor, "member sort dim"]:
        """Each bin adds to the one before, so rare long distances behave like their neighbours."""
        return (self.distance + self.distance.mean(dim=2, keepdim=True)).cumsum(1).flatten(1, 2)


def pair_sorts(graph: Graph, by_kind: bool) -> Int[Tensor, " pair"]:
    """A number for each pair's distance in clauses and its two kinds of node."""
    distance, kind = graph.to_pairs(graph.distance).clamp(max=DISTANCE_BINS), graph.nodes.kind
    kinds = kind[graph.anaphors] * NODE_KINDS + kind[graph.antecedents]
    return distance * NODE_KINDS**2 + kinds * by_kind
