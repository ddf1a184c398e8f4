"""The losses of the text tasks. Each is a sum over a batch, divided by its number of steps."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from cookref.link.batch import PRONOUN, ZERO, Batch, Spans
from cookref.link.graph import Graph
from cookref.link.mentions import Detection
from cookref.link.ops import pick
from cookref.link.pairs import RELATIONS
from cookref.train.gold import UNLINKED, Gold

# Bridging between two mentions is rare; without weights it would never be named.
_RELATION_WEIGHTS = {"coreference": 1.0, "near_identity": 1.0, "bridging": 3.0}


def mention_loss(detection: Detection, gold: Gold) -> Tensor:
    batch, teaches = gold.batch, gold.teaches_mentions
    index, exists = detection.find(batch.given_mentions)
    index, kind = index[exists], batch.given_mentions.kind[exists]
    labels = torch.zeros_like(detection.logits).index_fill(0, index, 1.0)
    weights = teaches[detection.candidates.step]
    worded = index[kind != ZERO]
    is_pronoun = (kind[kind != ZERO] == PRONOUN).float()
    total = _binary(detection.logits, labels, weights)
    total = total + _binary(detection.pronoun_logits[worded], is_pronoun, weights[worded])
    return total / len(teaches)


def verb_loss(detection: Detection, gold: Gold) -> Tensor:
    weights = gold.teaches_mentions[gold.batch.word_step[gold.verbs]]
    chosen = pick(detection.verb_log_probabilities, gold.verbs)
    return -(chosen * weights).sum() / len(gold.teaches_mentions)


def food_loss(logits: Tensor, gold: Gold) -> Tensor:
    weights = (gold.food >= 0) * gold.teaches_mentions[gold.batch.given_mentions.step]
    return _binary(logits.float(), (gold.food > 0).float(), weights) / len(gold.teaches_mentions)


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
    rounds: Sequence[Tensor], graph: Graph, relations: Tensor, teaches: Tensor, ranking: bool
) -> tuple[Tensor, Tensor]:
    """The loss of choosing antecedents, and of naming the links between mentions."""
    labels, weights = (relations != UNLINKED).float(), teaches[graph.nodes.step]
    pair_weights = weights[graph.anaphors]
    is_named = (relations >= 0) & ~graph.is_step[graph.antecedents] & (pair_weights > 0)
    named = is_named.nonzero()[:, 0]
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
