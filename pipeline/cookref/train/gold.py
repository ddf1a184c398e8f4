"""A batch's annotations as tensors, made once for all the members that learn from it."""

from collections.abc import Callable
from functools import cached_property

from jaxtyping import Float, Int
from torch import Tensor

from cookref.link.batch import Batch, Spans, integers
from cookref.link.graph import Graph
from cookref.link.pairs import RELATIONS
from cookref.train.params import TrainParams

UNLINKED, _UNNAMED = -2, -1


class Gold:
    def __init__(self, batch: Batch, params: TrainParams) -> None:
        self.batch = batch
        # For each step, whether its labels may be used.
        self.teaches_mentions = self._per_step(params.teaches_mentions)
        self.teaches_links = self._per_step(params.teaches_links)

    @cached_property
    def verbs(self) -> Int[Tensor, " verb"]:
        """The word of each step's verb, where that is known."""
        placed = zip(self.batch.examples, self.batch.word_offsets, strict=False)
        return integers(
            [
                offset + example.document.covering(number, *step.verb)[0]
                for example, offset in placed
                for number, step in enumerate(example.recipe.steps)
                if step.verb
            ]
        )

    @cached_property
    def food(self) -> Int[Tensor, " mention"]:
        """1 for a food, 0 for another thing, and -1 where that is not known."""
        labels = (m.is_food for own in self.batch.examples for _, m in own.recipe.mentions())
        return integers([-1 if label is None else label for label in labels])

    @cached_property
    def links(self) -> tuple[Graph, Int[Tensor, " pair"]]:
        return self.links_among(self.batch.given_mentions)

    def links_among(self, mentions: Spans) -> tuple[Graph, Int[Tensor, " pair"]]:
        """The graph and each pair's gold relation. The gold mentions must come first."""
        graph = Graph(mentions, self.batch)
        mention_nodes, step_nodes = iter(graph.mention_node.tolist()), graph.step_node.tolist()
        cells, codes = [], []
        for example, first_step in zip(self.batch.examples, self.batch.step_offsets, strict=False):
            nodes = {mention.id: next(mention_nodes) for _, mention in example.recipe.mentions()}
            for _, mention in example.recipe.mentions():
                for link in mention.antecedents:
                    if link.step is None:
                        target = nodes[link.mention or ""]
                    else:
                        target = step_nodes[first_step + link.step]
                    if 0 <= (back := nodes[mention.id] - 1 - target) < graph.reach:
                        cells.append(nodes[mention.id] * graph.reach + back)
                        codes.append(RELATIONS.index(link.relation) if link.relation else _UNNAMED)
        band = graph.cells.new_full((graph.size * graph.reach,), UNLINKED)
        return graph, graph.to_pairs(band.index_copy(0, integers(cells), integers(codes)))

    def _per_step(self, teaches: Callable[[str | None], bool]) -> Float[Tensor, " step"]:
        own = [teaches(example.recipe.language) for example in self.batch.examples]
        return integers(own).float()[self.batch.step_recipe]
