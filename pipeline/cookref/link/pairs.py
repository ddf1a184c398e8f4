"""The score of each (anaphor, antecedent) pair, and of each name for their relation."""

from typing import NamedTuple, get_args

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.batch import RESULT
from cookref.link.fusion import FUSIONS
from cookref.link.graph import Graph
from cookref.link.ops import Linear, Mlp, in_few_sizes, pick
from cookref.link.params import ModelParams
from cookref.recipe.records import Relation

RELATIONS: tuple[Relation, ...] = get_args(Relation)
DISTANCE_BINS = 30
NODE_KINDS = RESULT + 1
# Pairs times their width: what suits a CPU's cache, and what bounds a GPU's memory.
_VALUES_AT_ONCE = {"cpu": 1 << 21, "cuda": 1 << 26}


class Nodes(NamedTuple):
    """What every linker is told about a graph."""

    vectors: Float[Tensor, "node node_dim"]
    spelling: Float[Tensor, "node spelling"]
    features: Float[Tensor, "pair feature"]
    pictures: Float[Tensor, "clause picture_dim"] | None
    frozen: int = 0  # The first columns of `vectors` that come straight from a frozen encoder.
    detected: Float[Tensor, "node dim"] | None = None  # MMAR's g', which the detector scores.


class PairScorer(nn.Module):
    """A feed-forward net over [anaphor, antecedent, their product, distance, features].

    The first layer is a sum of terms, so each node is projected once and not once per pair.
    """

    def __init__(
        self, node_width: int, features: int, picture_width: int, params: ModelParams
    ) -> None:
        super().__init__()
        self.sides = Linear(node_width, 2 * params.width)
        if params.links_mention_vectors:
            self.detected_sides = Linear(params.width, 2 * params.width, bias=False)
        self.product = nn.Linear(node_width + features, params.width, bias=False)
        self.by_kind = params.pair_features
        self.distance = nn.Embedding((DISTANCE_BINS + 1) * NODE_KINDS**2, params.width)
        nn.init.zeros_(self.distance.weight)
        self.product.weight.data[:, node_width:].normal_(std=0.3)
        fusion = FUSIONS.get(params.fusion)
        self.fusion = fusion(picture_width, params.width) if fusion else None
        self.output = Mlp(params.width, params.width // 2, 1 + len(RELATIONS))
        self.output.get_parameter("3.bias").data[0] = -3.0

    def forward(self, graph: Graph, nodes: Nodes) -> Float[Tensor, "pair link_and_relations"]:
        sides = self.sides(nodes.vectors)
        if nodes.detected is not None:
            sides = sides + self.detected_sides(nodes.detected)
        as_anaphor, as_antecedent = (side.contiguous() for side in sides.chunk(2, dim=1))
        vectors, features = nodes.vectors.to(sides.dtype), nodes.features.to(sides.dtype)
        # Set apart, the frozen columns need no gradient, which is most of a paper system's work.
        frozen = vectors[:, : nodes.frozen].detach().contiguous()
        learnt = vectors[:, nodes.frozen :].contiguous()
        of_frozen, of_rest = self.product.weight.tensor_split([nodes.frozen], dim=1)
        distances = self.distances().to(sides.dtype)
        clause, kind = graph.nodes.unit, graph.nodes.kind * self.by_kind

        def score(a: Tensor, b: Tensor, own: Tensor) -> Tensor:
            distance = (clause[a] - clause[b]).clamp(max=DISTANCE_BINS)
            hidden = F.linear(torch.cat([pick(learnt, a) * pick(learnt, b), own], dim=1), of_rest)
            if nodes.frozen:
                hidden += F.linear(pick(frozen, a).mul_(pick(frozen, b)), of_frozen)
            hidden += pick(as_anaphor, a)
            hidden += pick(as_antecedent, b)
            hidden += pick(distances, (distance * NODE_KINDS + kind[a]) * NODE_KINDS + kind[b])
            if self.fusion is not None:
                hidden += self.fusion(nodes.pictures, clause[a], clause[b])
            return self.output(hidden.relu_())

        columns = graph.anaphors, graph.antecedents, features
        at_once = _VALUES_AT_ONCE[vectors.device.type] >> (vectors.shape[1] - 1).bit_length()
        parts = zip(*(column.split(at_once) for column in columns), strict=True)
        return torch.cat([in_few_sizes(score, *part) for part in parts]).float()

    def distances(self) -> Tensor:
        """Each bin adds to the one before, so rare long distances behave like their neighbours."""
        steps = self.distance.weight.view(DISTANCE_BINS + 1, NODE_KINDS**2, -1)
        return (steps + steps.mean(dim=1, keepdim=True)).cumsum(0).flatten(0, 1)
