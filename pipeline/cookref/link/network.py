"""The text network: tuned encoder layers, and an ensemble of heads."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from cookref.link.action_inputs import ActionPairs
from cookref.link.antecedent_graph import Graph
from cookref.link.batch import Batch, Spans, integers
from cookref.link.clauses import Clauses, Parse
from cookref.link.config import ModelConfig
from cookref.link.heads import Heads
from cookref.link.ingredient_list import name_candidates
from cookref.link.mentions import Detection
from cookref.link.ops import best_in_group
from cookref.link.spans import WordStates, word_vectors
from cookref.link.speech_heads import SpeechHeads
from cookref.text.checkpoint import Checkpoint
from cookref.text.encoder import Layers


class Links(NamedTuple):
    graph: Graph
    probabilities: Float[Tensor, " pair"]
    relations: Float[Tensor, "pair relation"]
    chain: ActionPairs | None
    inputs: Float[Tensor, " action_pair"]


class Network(nn.Module):
    """Members learn apart and are averaged here. The localizers share the first one's spans."""

    language_means: Tensor

    def __init__(self, config: ModelConfig, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.config, params, vision = config, config.model, config.vision
        first = config.text_features.frozen_layers
        self.layers = Layers(
            checkpoint, range(first, first + params.tuned_layers), params.lora_rank
        )
        self.heads = Heads(checkpoint.width, vision.picture_width if vision else 0, params)
        self.listener = None if config.talk_threshold is None else SpeechHeads(checkpoint.width)
        means = torch.zeros(len(config.languages), checkpoint.width)
        self.register_buffer("language_means", means)

    def encode(self, batch: Batch) -> WordStates:
        pieces, centre = self.layers(batch.pieces, batch.windows), None
        if self.config.model.span == "boundary":
            centre = self.language_means.sum(0) / max(len(self.language_means), 1)
        return self.heads.spans.words(word_vectors(pieces, batch, centre), batch)

    def detect(self, words: WordStates, batch: Batch) -> Detection:
        return self.heads.detect(words, batch)

    def parse(self, words: WordStates, batch: Batch) -> Parse:
        """Find the verbs and the mentions."""
        detection, params = self.detect(words, batch), self.config.model
        if not params.finds_verbs:
            clauses = Clauses(detection.candidates.take(slice(detection.worded, None)), batch)
            if params.mentions != "candidates":
                return Parse(clauses, detection.candidates.take(detection.decode()))
            kept = detection.prune(batch)
            return Parse(
                clauses, detection.candidates.take(kept), detection.mean_logits[None, kept]
            )
        is_spoken = self.listener.is_spoken(batch) if self.listener else None
        if self.listener and is_spoken is not None and self.config.talk_threshold:
            verbs = detection.mean_logits[detection.worded :]
            verbs.copy_(
                self.listener.weigh_verbs(verbs, batch, is_spoken, self.config.talk_threshold)
            )
        kept = detection.decode()
        verb_words = kept[kept >= detection.worded] - detection.worded
        worded = detection.candidates.take(kept[kept < detection.worded])
        clauses = _clauses(self._verbs(words, batch, verb_words), worded, batch, is_spoken)
        worded = worded._replace(unit=self.heads.owners(words, worded, clauses).best())
        logits = self.heads.zero_logits(words, worded, clauses).mean(0)
        unspoken = ((logits > 0) & clauses.has_verb).nonzero()[:, 0]
        return Parse(clauses, worded.join(clauses.zeros(unspoken)), is_spoken=is_spoken)

    @torch.no_grad()
    def given_parse(self, words: WordStates, batch: Batch) -> Parse:
        """The recipes' own mentions and actions. What a recipe leaves out, the model fills in."""
        mentions, verbs = batch.given_mentions, batch.given_verbs
        if not self.config.model.finds_verbs:
            every = Clauses.of(verbs, batch).verbs
            is_last = every.unit.diff(append=integers([-1])) != 0
            return Parse(Clauses(every.take(is_last), batch), mentions)
        if any(is_bare := [not example.given_verbs for example in batch.examples]):
            is_open = integers(is_bare).bool()[batch.word_recipe[: batch.word_count]]
            at = is_open.index_fill(0, batch.sentences.last, False).nonzero()[:, 0]
            single = self.heads.spans(words, batch.spans(at, at))
            logits = self.heads.detector.verb_logits(*single).mean(0)
            verbs = verbs.join(self._verbs(words, batch, at[logits > 0]))
        is_spoken = self.listener.is_spoken(batch) if self.listener else None
        clauses, owners = _clauses(verbs, mentions, batch, is_spoken), batch.given_owners
        unit = clauses.at(owners)
        if len(unknown := (owners < 0).nonzero()[:, 0]):
            unit[unknown] = self.heads.owners(words, mentions.take(unknown), clauses).best()
        return Parse(clauses, mentions._replace(unit=unit), is_spoken=is_spoken)

    def _verbs(self, words: WordStates, batch: Batch, at: Int[Tensor, " word"]) -> Spans:
        """Verb words in a row may be one verb ("set aside") or two ("ekleyip pişirin")."""
        is_gap = F.pad(at, (1, 1), value=-2).diff() != 1
        is_gap[~is_gap] = self.heads.break_logits(words, batch, at[~is_gap[:-1]]).mean(0) > 0
        return batch.spans(at[is_gap[:-1]], at[is_gap[1:]])

    def graphs(self, parse: Parse) -> tuple[Graph, ActionPairs | None]:
        graph = Graph(parse, within_clauses=self.config.model.finds_verbs)
        return graph, ActionPairs(graph) if self.config.model.finds_verbs else None

    def link(self, words: WordStates, parse: Parse) -> Links:
        graph, chain = self.graphs(parse)
        scores, inputs = self.heads.link(words, graph, chain, parse.doubt)[-1]
        belief = self.heads.linker.probabilities(graph, scores[..., 0]).mean(0)
        taken = chain.beliefs(inputs).mean(0) if chain and inputs else belief[:0]
        return Links(graph, belief, scores[..., 1:].softmax(dim=2).mean(0), chain, taken)

    def entries(self, words: WordStates, links: Links) -> tuple[Spans, dict[int, Tensor]]:
        """Each entry's name, and by recipe the belief in each mention's meaning each entry."""
        batch = links.graph.clauses.batch
        candidates = name_candidates(batch)
        logits = self.heads.name_logits(words, batch, candidates).mean(0)
        names = candidates.take(best_in_group(logits, candidates.unit, len(batch.entries.unit)))
        each = self.heads.entry_logits(words, links.graph, links.probabilities[None], names)
        return names, {number: rounds[-1].sigmoid().mean(0) for number, rounds in each.items()}

    def span_vectors(self, words: WordStates, spans: Spans) -> Float[Tensor, "span dim"]:
        return self.heads.spans(words, spans)[0][0]

    def is_food(self, words: WordStates, spans: Spans) -> Bool[Tensor, " span"]:
        return self.heads.food_logits(words, spans).mean(0) > 0


def _clauses(verbs: Spans, mentions: Spans, batch: Batch, is_spoken: Tensor | None) -> Clauses:
    """Talk that names nothing is passed over, or it would part a pronoun from its food."""
    if is_spoken is None:
        return Clauses.of(verbs, batch)
    recipe = batch.sentence_recipe
    is_later = recipe.diff(prepend=integers([-1])) == 0  # Each recipe keeps a clause.
    is_idle = (is_later & is_spoken[recipe]).index_fill(0, mentions.unit, False)
    return Clauses.of(verbs, batch, is_idle)
