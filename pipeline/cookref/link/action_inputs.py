"""Which earlier actions' results each action takes up, whether or not it names them."""

from functools import cached_property
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.link.antecedent_graph import Graph
from cookref.link.batch import NOMINAL
from cookref.link.layers import Linear, Mlp
from cookref.link.ops import pick, side_by_side
from cookref.link.pair_band import Band

REACH_CLAUSES = 40
_DISTANCES, _SENTENCE_DISTANCES = 12, 3
_DOUBLINGS = 3  # Of the length of the paths that are followed.
_CLUES = 5
PATH_FEATURES = 6
_INPUT_FEATURES = 4 * _CLUES + PATH_FEATURES + 3


class InputScores(NamedTuple):
    """Two views of a pair. Nearly every result is taken up once, but some are divided."""

    alone: Float[Tensor, "member pair"]  # A logit for the pair by itself.
    takers: Float[Tensor, "member clause later_or_none"]  # Log-softmax: who takes up each result.


class ActionPairs(Band):
    """The pairs of actions. The later one of a pair is its anaphor."""

    def __init__(self, graph: Graph) -> None:
        self.graph, clauses = graph, graph.clauses
        super().__init__(clauses.recipe, REACH_CLAUSES)
        self.keep(clauses.has_verb[:, None] & clauses.has_verb[self.candidate])

    def beliefs(self, scores: InputScores) -> Float[Tensor, "member pair"]:
        chosen = scores.takers[:, self.antecedents, self.columns]
        return (scores.alone.sigmoid() + chosen.exp()) / 2

    @cached_property
    def distances(self) -> Int[Tensor, " pair"]:
        """One number for each pair's distance in clauses and in sentences."""
        sentence = self.graph.clauses.verbs.unit
        sentences = sentence[self.anaphors] - sentence[self.antecedents]
        clauses = self.columns.clamp(max=_DISTANCES - 1)
        return clauses * _SENTENCE_DISTANCES + sentences.clamp(max=_SENTENCE_DISTANCES - 1)

    @cached_property
    def places(self) -> Float[Tensor, "1 pair 3"]:
        recipe = self.graph.clauses.recipe
        is_last = F.pad(recipe, (0, 1), value=-1).diff() != 0
        own = [self.columns.log1p(), self.columns == 0, is_last[self.anaphors]]
        return torch.stack(own, dim=1)[None]

    @cached_property
    def _cell_of_link(self) -> Int[Tensor, " link"]:
        """For each pair of the graph, that of its two clauses; or one past the last cell."""
        graph = self.graph
        clause, distance = graph.nodes.unit[graph.anaphors], graph.to_pairs(graph.distance)
        is_inside = (distance > 0) & (distance <= self.reach)
        return torch.where(is_inside, clause * self.reach + distance - 1, self.size * self.reach)

    @cached_property
    def _sort_of_link(self) -> Float[Tensor, "3 1 link"]:
        """A name that means a result, a name that means a mention, or no name."""
        graph = self.graph
        is_named = graph.nodes.kind[graph.anaphors] == NOMINAL
        to_result = graph.is_result[graph.antecedents]
        return torch.stack([is_named & to_result, is_named & ~to_result, ~is_named])[
            :, None
        ].float()

    @torch.no_grad()
    def clues(
        self, similarity: Float[Tensor, "2 member link"], links: Float[Tensor, "member link"]
    ) -> Float[Tensor, "clue member clause back"]:
        """Per pair of clauses, its best mentions: alike in spelling and in meaning, and linked."""
        sorts = self._sort_of_link
        values = torch.cat([similarity * (1 - sorts[2]), links * sorts])
        best = values.new_zeros(*values.shape[:2], self.size * self.reach + 1)
        best.scatter_reduce_(2, self._cell_of_link.expand_as(values), values, "amax")
        return best[..., :-1].unflatten(2, (self.size, self.reach))

    def spread(
        self, bands: Float[Tensor, "feature member clause back"]
    ) -> Float[Tensor, "member link feature"]:
        """Each pair of the graph gets the values of its two clauses."""
        return F.pad(bands.flatten(2), (0, 1)).index_select(2, self._cell_of_link).permute(1, 2, 0)

    def descent(
        self, band: Float[Tensor, "member clause back"]
    ) -> Float[Tensor, "member clause near far"]:
        """For each two candidates of a clause, `band` from the nearer to the further."""
        rows = F.pad(band, (1, 0))[:, self.candidate]
        # Read again with rows one shorter, row k lies k columns further to the right.
        return rows.flatten(2)[..., : self.reach**2].unflatten(2, (self.reach, self.reach)).triu()


class Paths:
    """What one round's inputs imply for the next round."""

    @torch.no_grad()
    def __init__(self, chain: ActionPairs, beliefs: Float[Tensor, "member pair"]) -> None:
        ancestors = edges = chain.to_band(beliefs)
        for _ in range(_DOUBLINGS):
            ancestors = ancestors.maximum((ancestors[..., None] * chain.descent(ancestors)).amax(2))
        self.descent = chain.descent(ancestors)
        running, nearer = chain.received(beliefs).cumsum(2), edges.cumsum(2)
        through = running[:, chain.candidate, chain.back]
        features = [
            edges,
            (edges[..., None] * self.descent).amax(2),  # It has gone into another input.
            through - edges,  # The result was taken up before this clause,
            running[:, chain.candidate, -1] - through,  # or will be after it.
            nearer - edges,
            nearer[..., -1:] - nearer,
        ]
        self.features = torch.stack(features).clamp(max=2)

    def carried(self, bands: Float[Tensor, "clue member clause back"]) -> Tensor:
        """For each candidate, the best value of the candidates that have gone into it."""
        return torch.stack([(own * self.descent).amax(3) for own in bands[:, :, :, None]])


class InputScorer(nn.Module):
    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.sides = Linear(members, width, 2 * width)
        self.product = Linear(members, width + _INPUT_FEATURES, width, bias=False)
        self.product.favour(width)
        self.distance = nn.Parameter(torch.zeros(members, _DISTANCES * _SENTENCE_DISTANCES, width))
        self.output = Mlp(members, width, width // 2, 2)
        self.output.last.expect(-2)
        self.untaken = Linear(members, width, 1)

    def forward(
        self,
        chain: ActionPairs,
        results: Float[Tensor, "member clause dim"],
        clues: Float[Tensor, "clue member clause back"],
        paths: Paths | None,
    ) -> InputScores:
        later, earlier = chain.anaphors, chain.antecedents
        as_later, as_earlier = self.sides(results).chunk(2, dim=2)
        own = [pick(results, later) * pick(results, earlier), _features(chain, clues, paths)]
        hidden = self.product(torch.cat(own, dim=2)) + pick(self.distance, chain.distances)
        hidden = hidden + pick(as_later, later) + pick(as_earlier, earlier)
        alone, chosen = self.output(hidden.relu()).float().unbind(2)
        takers = torch.cat([chain.received(chosen, -1e4), self.untaken(results)], dim=2)
        return InputScores(alone, takers.log_softmax(2))


@torch.no_grad()
def _features(
    chain: ActionPairs, clues: Tensor, paths: Paths | None
) -> Float[Tensor, "member pair feature"]:
    def per_pair(*bands: Tensor) -> Tensor:
        return chain.to_pairs(torch.cat(bands)).permute(1, 2, 0)

    best = clues.cummax(3).values
    parts = [per_pair(clues, F.pad(best, (1, -1)), best[..., -1:].expand_as(best)), chain.places]
    if paths is not None:
        parts.append(per_pair(paths.carried(clues), paths.features))
    features = side_by_side(*parts)
    return F.pad(features, (0, _INPUT_FEATURES - features.shape[2]))
