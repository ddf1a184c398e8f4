"""Which earlier actions' results each action takes up, whether or not it names them."""

from functools import cached_property
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.link.band import Band
from cookref.link.batch import NOMINAL
from cookref.link.graph import Graph
from cookref.link.ops import Linear, Mlp, pick

REACH_CLAUSES = 40
_DISTANCES, _SENTENCE_DISTANCES = 12, 3
_DOUBLINGS = 3  # Of the length of the paths that are followed.
_CLUES = 5
PATH_FEATURES = 6
_INPUT_FEATURES = 4 * _CLUES + PATH_FEATURES + 3


class InputScores(NamedTuple):
    """Two views of a pair. Nearly every result is taken up once, but some are divided."""

    alone: Float[Tensor, " pair"]  # A logit for the pair by itself.
    takers: Float[Tensor, "clause later_or_none"]  # A log-softmax over who takes up each result.


class Chain(Band):
    """The pairs of actions. The later one of a pair is its anaphor."""

    def __init__(self, graph: Graph) -> None:
        self.graph, clauses = graph, graph.clauses
        super().__init__(clauses.recipe, REACH_CLAUSES)
        self.keep(clauses.has_verb[:, None] & clauses.has_verb[self.candidate])

    def beliefs(self, scores: InputScores) -> Float[Tensor, " pair"]:
        chosen = scores.takers[self.antecedents, self.anaphors - 1 - self.antecedents]
        return (scores.alone.sigmoid() + chosen.exp()) / 2

    @cached_property
    def _cell_of_link(self) -> Int[Tensor, " link"]:
        """For each pair of the graph, that of its two clauses; or one past the last cell."""
        graph = self.graph
        clause, distance = graph.nodes.unit[graph.anaphors], graph.to_pairs(graph.distance)
        is_inside = (distance > 0) & (distance <= self.reach)
        return torch.where(is_inside, clause * self.reach + distance - 1, self.size * self.reach)

    def pooled(self, values: Float[Tensor, "link clue"]) -> Float[Tensor, "clause back clue"]:
        """The strongest evidence that the mentions of each clause give of each earlier one."""
        cells = self._cell_of_link[:, None].expand_as(values)
        empty = values.new_zeros(self.size * self.reach + 1, values.shape[1])
        return empty.scatter_reduce(0, cells, values, "amax")[:-1].view(self.size, self.reach, -1)

    def spread(self, bands: Float[Tensor, "clause back clue"]) -> Float[Tensor, "link clue"]:
        return pick(F.pad(bands.flatten(0, 1), (0, 0, 0, 1)), self._cell_of_link)

    def descent(self, band: Float[Tensor, "clause back"]) -> Float[Tensor, "clause near far"]:
        """For each two candidates of a clause, `band` from the nearer to the further."""
        return _skewed(F.pad(band, (1, 0))[self.candidate])


def _skewed(rows: Float[Tensor, "clause near wide"]) -> Float[Tensor, "clause near far"]:
    """Row k moved k columns to the right, with zeros before it."""
    reach = rows.shape[1]
    return rows.flatten(1)[:, : reach * reach].view(-1, reach, reach).triu()


class Paths:
    """What one round's inputs imply for the next round."""

    @torch.no_grad()
    def __init__(self, chain: Chain, beliefs: Float[Tensor, " pair"]) -> None:
        self.chain, self.edges = chain, chain.to_band(beliefs)
        ancestors = self.edges
        for _ in range(_DOUBLINGS):
            further = (ancestors[:, :, None] * chain.descent(ancestors)).amax(1)
            ancestors = ancestors.maximum(further)
        self.descent = chain.descent(ancestors)
        running = chain.received(self.edges).cumsum(1)
        through = running[chain.candidate, chain.back]
        nearer = self.edges.cumsum(1)
        features = [
            self.edges,
            self.behind(self.edges),
            through - self.edges,  # The result was taken up before this clause,
            running[chain.candidate, -1] - through,  # or will be after it.
            nearer - self.edges,
            nearer[:, -1:] - nearer,
        ]
        self.features = torch.stack(features, dim=2).clamp(max=2)

    def behind(self, band: Float[Tensor, "clause back"]) -> Tensor:
        """For each candidate, the best value of the candidates that it has gone into."""
        return (band[:, :, None] * self.descent).amax(1)

    def carried(self, band: Float[Tensor, "clause back"]) -> Tensor:
        """For each candidate, the best value of the candidates that have gone into it."""
        return (band[:, None] * self.descent).amax(2)


@torch.no_grad()
def clues(chain: Chain, likeness: Float[Tensor, "link 2"], links: Float[Tensor, " link"]) -> Tensor:
    """Per pair of clauses: mentions alike in spelling and in meaning, and links of three sorts."""
    graph = chain.graph
    kind, to_result = graph.nodes.kind[graph.anaphors], graph.is_result[graph.antecedents]
    is_named = kind == NOMINAL
    sorts = torch.stack([is_named & to_result, is_named & ~to_result, ~is_named], dim=1)
    return chain.pooled(torch.cat([likeness * is_named[:, None], links[:, None] * sorts], dim=1))


class InputScorer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.sides = Linear(width, 2 * width)
        self.product = Linear(width + _INPUT_FEATURES, width, bias=False)
        self.product.weight.data[:, width:].normal_(std=0.3)
        self.distance = nn.Embedding(_DISTANCES * _SENTENCE_DISTANCES, width)
        nn.init.zeros_(self.distance.weight)
        self.output = Mlp(width, width // 2, 2)
        self.output.get_parameter("3.bias").data[0] = -2.0
        self.untaken = Linear(width, 1)

    def forward(
        self,
        chain: Chain,
        results: Float[Tensor, "clause dim"],
        evidence: Float[Tensor, "clause back clue"],
        paths: Paths | None,
    ) -> InputScores:
        later, earlier = chain.anaphors, chain.antecedents
        sentence = chain.graph.clauses.verbs.unit
        distance = (later - earlier - 1).clamp(max=_DISTANCES - 1) * _SENTENCE_DISTANCES
        distance += (sentence[later] - sentence[earlier]).clamp(max=_SENTENCE_DISTANCES - 1)
        as_later, as_earlier = self.sides(results).chunk(2, dim=1)
        features = _features(chain, evidence, paths)
        own = torch.cat([pick(results, later) * pick(results, earlier), features], dim=1)
        hidden = self.product(own) + pick(as_later, later) + pick(as_earlier, earlier)
        hidden = hidden + pick(self.distance.weight, distance)
        alone, chosen = self.output(hidden.relu()).float().unbind(1)
        takers = chain.received(chain.to_band(chosen, -1e4), -1e4)
        return InputScores(alone, torch.cat([takers, self.untaken(results)], 1).log_softmax(1))


@torch.no_grad()
def _features(chain: Chain, evidence: Tensor, paths: Paths | None) -> Float[Tensor, "pair feature"]:
    nearer = F.pad(evidence.cummax(1).values, (0, 0, 1, 0))
    is_last = (chain.graph.clauses.recipe.diff(append=chain.item.new_tensor([-1])) != 0)[:, None]
    distance = (chain.back + 1).log().expand_as(chain.valid)
    places = torch.stack([distance, distance == 0, is_last.expand_as(distance)], dim=2)
    parts = [evidence, nearer[:, :-1], nearer[:, -1:].expand_as(evidence), places]
    if paths is not None:
        parts += [torch.stack(list(map(paths.carried, evidence.unbind(2))), dim=2), paths.features]
    features = pick(torch.cat(parts, dim=2).flatten(0, 1), chain.cells)
    return F.pad(features, (0, _INPUT_FEATURES - features.shape[1]))
