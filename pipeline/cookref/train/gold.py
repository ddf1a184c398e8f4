"""A batch's annotations as tensors."""

from collections.abc import Callable, Iterator
from functools import cached_property

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from cookref.link.action_inputs import ActionPairs
from cookref.link.antecedent_graph import Graph
from cookref.link.batch import Batch, Example, integers
from cookref.link.pairs import RELATIONS
from cookref.recipe.records import Mention
from cookref.runtime.device import device
from cookref.train.params import TrainParams
from cookref.train.task_corpora import Task, TaskCorpora

# A pair's label is its relation's number, or one of these. Of an anaphor's LOOSE pairs, one is
# right: its corpus says where it comes from, but does not choose between a mention and a result.
UNKNOWN, LOOSE, UNLINKED, UNNAMED = -4, -3, -2, -1


class Gold:
    def __init__(self, batch: Batch, params: TrainParams, task_corpora: TaskCorpora) -> None:
        self.batch, self._params, self._task_corpora = batch, params, task_corpora

    def teaches(self, task: Task) -> Float[Tensor, " recipe"]:
        """1 where a recipe's labels may be used for the task."""
        is_link = task in ("inputs", "entries")
        languages = self._params.teaches_links if is_link else self._params.teaches_mentions
        return self.where(
            lambda own: (
                own.convention in self._task_corpora[task] and languages(own.recipe.language)
            )
        )

    def where(self, test: Callable[[Example], bool]) -> Float[Tensor, " recipe"]:
        return torch.tensor([float(test(own)) for own in self.batch.examples], device=device())

    @cached_property
    def mentions(self) -> list[Mention]:
        return [m for example in self.batch.examples for _, m in example.recipe.mentions()]

    @cached_property
    def food(self) -> Int[Tensor, " mention"]:
        """1 for a food, 0 for another thing, and -1 where that is not known."""
        return integers([-1 if m.is_food is None else m.is_food for m in self.mentions])

    def links(self, graph: Graph) -> Int[Tensor, " pair"]:
        """Each pair's label. The gold mentions must be the graph's first."""
        labels = torch.full((graph.size, graph.reach), UNLINKED)
        mention_nodes, result_nodes = iter(graph.mention_node.tolist()), graph.result_node.tolist()
        clause_of, is_result = graph.nodes.unit.tolist(), graph.is_result.tolist()
        last_of_step = {step: clause for clause, step in enumerate(graph.clauses.step.tolist())}
        band = labels.numpy()

        def label(node: int, target: int, code: int) -> None:
            if 0 <= node - 1 - target < graph.reach:
                band[node, node - 1 - target] = code

        for (example, clauses), first_step in zip(
            self._clauses(graph), self.batch.step_offsets, strict=False
        ):
            nodes = {mention.id: next(mention_nodes) for _, mention in example.recipe.mentions()}
            for _, mention in example.recipe.mentions():
                node = nodes[mention.id]
                if _has_doubtful_links(example, mention):
                    band[node] = UNKNOWN
                    continue
                for link in mention.antecedents:
                    if link.step is None:
                        target = nodes[link.mention or ""]
                    else:
                        clause = last_of_step[first_step + link.step]
                        target = result_nodes[clauses.get(link.action or "", clause)]
                    code = RELATIONS.index(link.relation) if link.relation else UNNAMED
                    if example.convention == "reciperef":  # It skips results and zero anaphors.
                        code = LOOSE
                        for later in range(target, node):
                            if is_result[later]:
                                label(node, later, LOOSE)
                    elif example.convention in ("flow_graphs", "risec"):
                        code = LOOSE
                        for part in range(max(node - graph.reach, 0), target):
                            if clause_of[part] == clause_of[target]:
                                label(node, part, LOOSE)
                    label(node, target, code)
        # A language that teaches no links gives no labels, not even for the spans that are wrong.
        is_untaught = self.where(lambda own: self._params.teaches_links(own.recipe.language)) == 0
        rows = is_untaught[graph.clauses.recipe[graph.nodes.unit], None]
        return graph.to_pairs(labels.to(graph.cells.device).masked_fill(rows, UNKNOWN))

    def inputs(self, chain: ActionPairs) -> tuple[Float[Tensor, " pair"], Bool[Tensor, " clause"]]:
        """Each pair's label, and whether it is known who takes up each clause's result."""
        cells = []
        for example, clauses in self._clauses(chain.graph):
            pairs = (
                (clauses[action.id], clauses[source])
                for _, action in example.recipe.actions()
                for source in action.inputs
            )
            cells += [a * chain.reach + a - 1 - b for a, b in pairs if 0 < a - b <= chain.reach]
        band = torch.zeros(chain.size * chain.reach, device=chain.cells.device)
        labels = band.index_fill(0, integers(cells), 1)[chain.cells]
        own = chain.graph.clauses
        # RISeC names only the inputs that are unspoken.
        is_whole = self.where(lambda example: example.convention != "risec")[own.recipe] > 0
        is_known = (is_whole | chain.received(labels).any(1)) & own.has_verb
        return labels, is_known & (self.teaches("inputs")[own.recipe] > 0)

    def entries(self, graph: Graph) -> list[Float[Tensor, "mention entry"]]:
        """Per recipe, for its mentions in the order of the graph."""
        ordered = (self.mentions[i] for i in graph.order[~graph.is_result].tolist())
        labels = []
        for example in self.batch.examples:
            own = torch.zeros(len(example.given_mentions), len(example.recipe.ingredients))
            for row in own.numpy():
                row[list(next(ordered).entries)] = 1
            labels.append(own)
        return labels

    def _clauses(self, graph: Graph) -> Iterator[tuple[Example, dict[str, int]]]:
        """Each example, with the clause of each of its actions."""
        clauses = iter(graph.clauses.at(self.batch.given_verbs.first).tolist())
        for example in self.batch.examples:
            yield example, {action.id: next(clauses) for _, action in example.recipe.actions()}


def _has_doubtful_links(example: Example, mention: Mention) -> bool:
    """These corpora leave many phrases unlinked, and link a name to the action that made it."""
    is_doubtful = mention.kind == "nominal" or not mention.antecedents
    return is_doubtful and example.convention in ("flow_graphs", "risec")
