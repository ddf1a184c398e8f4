"""The losses of the text tasks. Each is a sum over a batch and over the members."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from cookref.link.action_inputs import ActionPairs, InputScores
from cookref.link.antecedent_graph import Graph
from cookref.link.batch import PRONOUN, ZERO, Batch, Spans
from cookref.link.clauses import Parse
from cookref.link.heads import Heads
from cookref.link.ingredient_list import name_candidates
from cookref.link.linker import Round
from cookref.link.mentions import Detection
from cookref.link.ops import choose, pick, ranges
from cookref.link.pairs import RELATIONS
from cookref.link.spans import WordStates
from cookref.train.gold import LOOSE, UNKNOWN, UNLINKED, Gold
from cookref.train.task_corpora import EXACT, WHOLE

# Bridging between two mentions is rare; without weights it would never be named.
_RELATION_WEIGHTS = {"coreference": 1.0, "near_identity": 1.0, "bridging": 3.0}
_BESIDE_A_VERB = 0.1  # Corpora differ on whether "stir in" and "allow to cool" are one verb.
_NO_MENTION = 0.3
# In a misheard transcript much goes unlabelled, so a missing label says little.
_UNLABELLED_SPEECH = 0.25


def mention_loss(detection: Detection, gold: Gold) -> Tensor:
    batch = gold.batch
    index, exists = detection.find(batch.given_mentions)
    index, kind = index[exists], batch.given_mentions.kind[exists]
    labels = torch.zeros_like(detection.mean_logits).index_fill(0, index, 1.0)
    recipe = batch.sentence_recipe[detection.candidates.unit]
    weights = gold.teaches("spans")[recipe]
    rest = slice(detection.worded, None)
    has_zeros = detection.verb_log_probabilities is not None
    weights[rest] = gold.teaches("zeros")[recipe[rest]] * has_zeros
    worded = index[kind != ZERO]
    is_pronoun = (kind[kind != ZERO] == PRONOUN).float()
    total = _binary(detection.logits, labels, weights * _trust(labels, recipe, gold))
    return total + _binary(pick(detection.pronoun_logits, worded), is_pronoun, weights[worded])


def verb_loss(detection: Detection, gold: Gold) -> Tensor:
    batch, verbs = gold.batch, gold.batch.given_verbs
    recipe = batch.word_recipe[: batch.word_count]
    weights = gold.teaches("verbs")[recipe]
    if detection.verb_log_probabilities is not None:
        return -(pick(detection.verb_log_probabilities, verbs.first) * weights[verbs.first]).sum()
    labels = covered_words(verbs, batch)
    is_beside = F.max_pool1d(labels[None], 7, 1, 3)[0] > labels + covered_words(
        batch.given_mentions, batch
    )
    is_beside &= gold.where(lambda own: own.convention not in EXACT)[recipe] > 0
    # Where the papers' corpus gives a step no verb, it has misspelt it.
    is_lost = gold.where(lambda own: own.convention == "steps")[recipe] > 0
    is_lost &= ~torch.isin(batch.word_sentence, verbs.unit)
    weights = weights * ~is_lost * torch.where(is_beside, _BESIDE_A_VERB, 1)
    weights = weights * (detection.room > 0) * _trust(labels, recipe, gold)
    return _binary(detection.logits[:, detection.worded :], labels, weights)


def break_loss(heads: Heads, words: WordStates, gold: Gold) -> Tensor:
    batch, verbs = gold.batch, gold.batch.given_verbs
    covered = covered_words(verbs, batch)
    following = (covered[1:] * covered[:-1]).nonzero()[:, 0] + 1
    labels = torch.isin(following, verbs.first).float()
    weights = gold.teaches("verbs")[batch.word_recipe[following]]
    return _binary(heads.break_logits(words, batch, following), labels, weights)


def owner_loss(heads: Heads, words: WordStates, parse: Parse, gold: Gold) -> Tensor:
    batch = gold.batch
    owners = heads.owners(words, batch.given_mentions, parse.clauses)
    is_right = (owners.clause == parse.mentions.unit[:, None]) & (owners.logits[0] > -1e3)
    is_right &= (batch.given_owners >= 0)[:, None]
    return -(owners.logits.log_softmax(2) * is_right).sum()


def zero_loss(heads: Heads, words: WordStates, parse: Parse, gold: Gold) -> Tensor:
    clauses, mentions = parse.clauses, parse.mentions
    logits = heads.zero_logits(words, mentions, clauses)
    labels = logits.new_zeros(len(clauses)).index_fill(0, mentions.unit[mentions.kind == ZERO], 1)
    weights = gold.teaches("zeros")[clauses.recipe] * clauses.has_verb
    return _binary(logits, labels, weights * _trust(labels, clauses.recipe, gold))


def food_loss(heads: Heads, words: WordStates, gold: Gold) -> Tensor:
    """Where every food is labelled, the words outside mentions are examples of what is none."""
    batch, mentions, teaches = gold.batch, gold.batch.given_mentions, gold.teaches("food")
    weights = (gold.food >= 0) * teaches[batch.word_recipe[mentions.first]]
    is_whole = (teaches * gold.where(lambda own: own.convention in WHOLE))[batch.word_recipe] > 0
    is_free = is_whole[: batch.word_count] & (covered_words(mentions, batch) == 0)
    is_free[batch.sentences.last] = False
    first = is_free.nonzero()[:, 0]
    last = first + (is_free[first + 1] & (first % 2 == 0))
    logits = heads.food_logits(words, mentions.join(batch.spans(first, last)))
    others = 0, len(first)
    labels = F.pad((gold.food > 0).float(), others)
    return _binary(logits, labels, F.pad(weights, others, value=_NO_MENTION))


def with_rival_spans(detection: Detection, parse: Parse) -> Parse:
    """The gold mentions, then the best wrong candidates, with the logits of both."""
    gold, exists = detection.find(parse.mentions)
    kept = detection.prune(parse.clauses.batch)
    wrong = kept[~torch.isin(kept, gold[exists])]
    # A gold mention takes the detector's idea of its kind and verb, or those would give it away.
    own = detection.candidates.take(gold)
    mentions = Spans(*(torch.where(exists, a, b) for a, b in zip(own, parse.mentions, strict=True)))
    logits = torch.cat([pick(detection.logits, gold) * exists, pick(detection.logits, wrong)], 1)
    return Parse(parse.clauses, mentions.join(detection.candidates.take(wrong)), logits)


def link_losses(
    rounds: Sequence[Round], graph: Graph, labels: Tensor, ranking: bool
) -> tuple[Tensor, Tensor]:
    """The loss of choosing antecedents, and of naming the links between mentions."""
    is_loose, is_right = labels == LOOSE, (labels > UNLINKED).float()
    scores = torch.cat([own.links for own in rounds])  # Each round counts as more members.
    logits, relations = scores.split([1, len(RELATIONS)], dim=2)
    logits = logits.squeeze(2)
    if ranking:
        is_known = (~graph.is_result).index_fill(0, graph.anaphors[labels == UNKNOWN], False)
        choosing = _ranking(
            graph.to_band(logits, -1e4), graph.to_band(is_right + is_loose), is_known
        )
    else:
        choosing = _binary(logits, is_right, (labels >= UNLINKED).float())
        # The best must pass alone, or the belief would be split among them and every score low.
        best = graph.to_band(logits.masked_fill(~is_loose, -1e4), -1e4).amax(2)
        choosing = choosing + (F.softplus(-best) * graph.to_band(is_loose.float()).amax(1)).sum()
    named = ((labels >= 0) & ~graph.is_result[graph.antecedents]).nonzero()[:, 0]
    naming = F.cross_entropy(
        pick(relations, named).flatten(0, 1),
        labels[named].repeat(len(scores)),
        is_right.new_tensor([_RELATION_WEIGHTS[name] for name in RELATIONS]),
        reduction="sum",
    )
    return choosing / len(rounds), naming / len(rounds)


def input_loss(
    rounds: Sequence[Round], chain: ActionPairs, labels: Tensor, is_known: Tensor
) -> Tensor:
    each = zip(*(own.inputs for own in rounds if own.inputs), strict=True)
    alone, takers = InputScores(*map(torch.cat, each))
    right = _with_none(chain.received(labels)) * is_known[:, None]
    total = _binary(alone, labels, is_known[chain.antecedents].float()) - (takers * right).sum()
    return total / (2 * len(rounds))


def entry_loss(heads: Heads, words: WordStates, graph: Graph, links: Tensor, gold: Gold) -> Tensor:
    """Of naming the entries, and of linking mentions to them."""
    batch, teaches, names = gold.batch, gold.teaches("entries"), gold.batch.given_names
    candidates = name_candidates(batch)
    chosen = choose(heads.name_logits(words, batch, candidates), candidates.unit, len(names.unit))
    right = names.take(candidates.unit)
    is_right = (candidates.first == right.first) & (candidates.last == right.last)
    total = -(chosen * is_right * teaches[batch.word_recipe[candidates.first]]).sum() / 2
    labels = gold.entries(graph)
    for recipe, logits in heads.entry_logits(words, graph, links, names).items():
        own = labels[recipe].to(logits.device)
        total = total + _binary(logits, own, teaches[recipe]) / len(logits)
    return total


def _trust(labels: Tensor, recipe: Tensor, gold: Gold) -> Tensor:
    is_heard = gold.where(lambda own: own.convention == "spoken_steps")[recipe] > 0
    return torch.where(is_heard & (labels == 0), _UNLABELLED_SPEECH, 1)


def covered_words(spans: Spans, batch: Batch) -> Tensor:
    """1 for each word of the steps that lies in a span."""
    owner, offset = ranges(spans.last - spans.first + 1)
    return torch.zeros(batch.word_count, device=owner.device).index_fill(
        0, spans.first[owner] + offset, 1
    )


def _with_none(right: Tensor) -> Tensor:
    """Each row's right choices, or else a last one that stands for none, as probabilities."""
    right = torch.cat([right, (right.sum(1, keepdim=True) == 0).float()], dim=1)
    return right / right.sum(1, keepdim=True)


def _ranking(logits: Tensor, labels: Tensor, is_known: Tensor) -> Tensor:
    """Per node, a softmax over its candidates and "no antecedent", shared among the right ones."""
    return -(F.pad(logits, (0, 1)).log_softmax(2) * _with_none(labels) * is_known[:, None]).sum()


def _binary(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    labels = labels.expand_as(logits)
    return F.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
