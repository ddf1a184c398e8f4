"""The losses of the text tasks. Each is a sum over a batch, divided by its number of steps."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from cookref.nn.batch import PRONOUN, ZERO, Batch, Spans, integers
from cookref.nn.detector import Detection
from cookref.nn.graph import Graph
from cookref.nn.linker import RELATIONS

# Bridging between two mentions is rare; without weights it would never be named.
_RELATION_WEIGHTS = {"coreference": 1.0, "near_identity": 1.0, "bridging": 3.0}
_UNLINKED, _UNNAMED = -2, -1


def mention_loss(detection: Detection, batch: Batch, teaches: Tensor) -> Tensor:
    """`teaches` says for each step whether its labels may be used."""
    index, exists = detection.find(batch.given_mentions)
    index, kind = index[exists], batch.given_mentions.kind[exists]
    labels = torch.zeros_like(detection.logits).index_fill(0, index, 1.0)
    weights = teaches[detection.candidates.step]
    worded = index[kind != ZERO]
    is_pronoun = (kind[kind != ZERO] == PRONOUN).float()
    total = _binary(detection.logits, labels, weights)
    return (total + _binary(detection.pronoun_logits[worded], is_pronoun, weights[worded])) / len(
        teaches
    )


def verb_loss(detection: Detection, batch: Batch, teaches: Tensor) -> Tensor:
    verbs = known_verbs(batch)
    chosen = detection.verb_log_probabilities[verbs] * teaches[batch.word_step[verbs]]
    return -chosen.sum() / len(teaches)


def food_loss(logits: Tensor, batch: Batch, teaches: Tensor) -> Tensor:
    labels = [
        mention.is_food for example in batch.examples for _, mention in example.recipe.mentions()
    ]
    known = integers([label is not None for label in labels]) * teaches[batch.given_mentions.step]
    return _binary(
        logits.float(), integers([bool(label) for label in labels]).float(), known
    ) / len(teaches)


def known_verbs(batch: Batch) -> Tensor:
    return integers(
        [
            offset + example.document.covering(number, *step.verb)[0]
            for example, offset in zip(batch.examples, batch.word_offsets, strict=False)
            for number, step in enumerate(example.recipe.steps)
            if step.verb
        ]
    )


def with_rival_spans(detection: Detection, batch: Batch) -> tuple[Spans, Tensor]:
    """The gold mentions, then the best wrong candidates, with the logits of both."""
    gold, exists = detection.find(batch.given_mentions)
    kept = detection.prune(batch)
    wrong = kept[~torch.isin(kept, gold[exists])]
    # A gold mention takes the detector's idea of its kind and verb, or those would give it away.
    own = detection.candidates.take(gold)
    mentions = Spans(
        *(torch.where(exists, a, b) for a, b in zip(own, batch.given_mentions, strict=True))
    )
    logits = torch.cat([detection.logits[gold] * exists, detection.logits[wrong]])
    return mentions.join(detection.candidates.take(wrong)), logits


def link_losses(
    rounds: Sequence[Tensor], graph: Graph, batch: Batch, teaches: Tensor, ranking: bool
) -> tuple[Tensor, Tensor]:
    """The loss of choosing antecedents, and of naming the links between mentions."""
    relations = gold_relations(graph, batch)
    labels, weights = (relations != _UNLINKED).float(), teaches[graph.nodes.step]
    pair_weights = weights[graph.anaphors]
    named = ((relations >= 0) & ~graph.is_step[graph.antecedents] & (pair_weights > 0)).nonzero()[
        :, 0
    ]
    class_weights = labels.new_tensor([_RELATION_WEIGHTS[name] for name in RELATIONS])
    choosing, naming = [], []
    for scores in rounds:
        if ranking:
            choosing.append(_ranking(graph, scores[:, 0], labels) @ (weights * ~graph.is_step))
        else:
            choosing.append(_binary(scores[:, 0], labels, pair_weights))
        naming.append(
            F.cross_entropy(scores[named, 1:], relations[named], class_weights, reduction="sum")
        )
    return _mean(choosing) / len(teaches), _mean(naming) / len(teaches)


def gold_relations(graph: Graph, batch: Batch) -> Tensor:
    """For each pair, the gold link's relation. Gold mentions come first among the graph's."""
    node_of = graph.order.argsort().tolist()
    cells, codes, count = [], [], 0
    for example, first_step in zip(batch.examples, batch.step_offsets, strict=False):
        mentions = [mention for _, mention in example.recipe.mentions()]
        nodes = {mention.id: node_of[count + index] for index, mention in enumerate(mentions)}
        steps = node_of[len(graph.mention_node) + first_step :]
        count += len(mentions)
        for mention in mentions:
            for link in mention.antecedents:
                target = nodes[link.mention or ""] if link.step is None else steps[link.step]
                if 0 <= (back := nodes[mention.id] - 1 - target) < graph.reach:
                    cells.append(nodes[mention.id] * graph.reach + back)
                    codes.append(RELATIONS.index(link.relation) if link.relation else _UNNAMED)
    band = graph.cells.new_full((graph.size * graph.reach,), _UNLINKED)
    return graph.to_pairs(band.index_copy(0, integers(cells), integers(codes)))


def _ranking(graph: Graph, logits: Tensor, labels: Tensor) -> Tensor:
    """Per node: a softmax over its candidates and "no antecedent", shared among the right ones."""
    right = graph.to_band(labels)
    right = torch.cat([right, (right.sum(1, keepdim=True) == 0).float()], dim=1)
    scores = F.pad(graph.to_band(logits, fill=-1e4), (0, 1))
    return F.cross_entropy(scores, right / right.sum(1, keepdim=True), reduction="none")


def _binary(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")


def _mean(losses: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(losses)).mean()
