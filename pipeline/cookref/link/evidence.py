"""Scalar evidence about each pair: likeness of the words, and what the other links imply."""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from cookref.link.graph import Graph
from cookref.link.ops import pick

LIKENESS_FEATURES = 7
STRUCTURE_FEATURES = 17


def likeness(graph: Graph, own: Float[Tensor, "node dim"], other: Tensor) -> Tensor:
    """How much an anaphor's `own` vector is like the antecedent's `other`, and like its rivals'."""
    dot = graph.dot(own, other)
    own_size = pick(own.square().sum(1), graph.anaphors) + 0.1
    other_size = pick(other.square().sum(1), graph.antecedents) + 0.1
    cosine = dot * (own_size * other_size).rsqrt()
    mentions = graph.to_band(cosine.detach()) * ~graph.is_result[graph.candidate]
    running = mentions.cummax(1).values
    nearer = graph.to_pairs(F.pad(running, (1, 0))[:, :-1])
    best = running[graph.anaphors, -1]
    features = [
        cosine,
        (dot / own_size).clamp(-1, 1.5),
        (dot / other_size).clamp(-1, 1.5),
        nearer,
        best,
        (cosine - nearer).relu(),
        graph.to_pairs(graph.per_clause(mentions.relu().square())).clamp(max=1.5),
    ]
    return torch.stack(features, dim=1)


@torch.no_grad()
def structure(graph: Graph, probabilities: Float[Tensor, " pair"]) -> Float[Tensor, "pair feature"]:
    """A thing is mostly used up once: say who else takes this antecedent, or its clause."""
    links = graph.to_band(probabilities)
    to_result = graph.is_result[graph.candidate]
    before, beside, after = graph.usage(links)
    features = [links, before, beside, after]
    for band in (links, before, beside):
        features += [graph.per_clause(band * to_result), graph.per_clause(band * ~to_result)]
    for band in (links * to_result, links * ~to_result):
        running = band.cumsum(1)
        features += [running - band, running[:, -1:] - running]
    features += [graph.per_clause(links, shift) for shift in (-1, 1)]
    # Results that lie unused between the antecedent and the anaphor.
    unused = (1 - graph.per_clause(before)).relu() * to_result * graph.valid
    features.append((unused.cumsum(1) - unused) / 2)
    return torch.stack([graph.to_pairs(band) for band in features], dim=1).clamp(max=2)
