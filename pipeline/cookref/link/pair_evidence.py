"""Scalar evidence about each pair: similarity of the words, and what the other links imply."""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.link.antecedent_graph import Graph
from cookref.link.ops import pick

SIMILARITY_FEATURES = 7
STRUCTURE_FEATURES = 17


def similarity(
    graph: Graph, own: Float[Tensor, "member node dim"], other: Tensor
) -> Float[Tensor, "member pair feature"]:
    """How much an anaphor's `own` vector is like the antecedent's `other`, and like its rivals'."""
    dot, sizes = graph.dot(own, other), _sizes(own)
    own_size = pick(sizes, graph.anaphors)
    other_size = pick(sizes if other is own else _sizes(other), graph.antecedents)
    cosine = dot * (own_size * other_size).rsqrt()
    mentions = graph.to_band(cosine.detach()) * graph.to_mention
    running = mentions.cummax(2).values
    nearer = graph.to_pairs(F.pad(running, (1, -1)))
    features = [
        cosine,
        (dot / own_size).clamp(-1, 1.5),
        (dot / other_size).clamp(-1, 1.5),
        nearer,
        pick(running[:, :, -1], graph.anaphors),
        (cosine - nearer).relu(),
        graph.to_pairs(graph.per_clause(mentions.relu().square())).clamp(max=1.5),
    ]
    return torch.stack(features, dim=2)


def _sizes(vectors: Tensor) -> Tensor:
    return torch.linalg.vecdot(vectors, vectors).float() + 0.1


@torch.no_grad()
def structure(
    graph: Graph, probabilities: Float[Tensor, "member pair"]
) -> Float[Tensor, "member pair feature"]:
    """A thing is mostly used up once: say who else takes this antecedent, or its clause."""
    links = graph.to_band(probabilities)
    before, through, after = graph.usage(probabilities)
    uses = torch.stack([links, before, through - links, after])
    sorts = torch.stack([graph.to_result, graph.to_mention]) * graph.valid
    by_sort = uses[:3, None] * sorts[:, None]  # use, sort, member, node, back
    in_clause, running = graph.per_clause(by_sort), by_sort[0].cumsum(3)
    nearer_and_further = torch.stack([running - by_sort[0], running[..., -1:] - running], dim=1)
    # Results that lie unused between the antecedent and the anaphor.
    unused = (1 - in_clause[1].sum(0)).relu() * sorts[0]
    around = [graph.per_clause(links, shift) for shift in (-1, 1)]
    features = [
        uses,
        in_clause.flatten(0, 1),
        nearer_and_further.flatten(0, 1),
        torch.stack([*around, (unused.cumsum(2) - unused) / 2]),
    ]
    return graph.to_pairs(torch.cat(features)).clamp(max=2).permute(1, 2, 0)
