"""The text network: tuned encoder layers, and an ensemble of heads."""

from dataclasses import replace
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from cookref.link.batch import Batch, Spans, integers
from cookref.link.clauses import Clauses, Parse
from cookref.link.config import ModelConfig
from cookref.link.entries import name_candidates
from cookref.link.graph import Graph
from cookref.link.inputs import Chain
from cookref.link.listener import Listener
from cookref.link.member import Member
from cookref.link.mentions import Detection
from cookref.link.ops import choose, mean
from cookref.link.spans import Words, word_vectors
from cookref.text.checkpoint import Checkpoint
from cookref.text.encoder import Layers

Views = list[tuple[Member, Words]]  # Each member, with the words as it sees them.


class Links(NamedTuple):
    graph: Graph
    probabilities: Float[Tensor, " pair"]
    relations: Float[Tensor, "pair relation"]
    chain: Chain | None
    inputs: Float[Tensor, " action_pair"]


class Network(nn.Module):
    """Members are trained apart and averaged here. The localizers share the first one's spans."""

    language_means: Tensor

    def __init__(self, config: ModelConfig, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.config, params, vision = config, config.model, config.vision
        first = config.text_features.frozen_layers
        self.layers = Layers(
            checkpoint, range(first, first + params.tuned_layers), params.lora_rank
        )
        self.members: Any = nn.ModuleList(
            Member(checkpoint.width, vision.picture_width if vision else 0, params)
            for _ in range(params.members)
        )
        self.listener = None if config.talk_threshold is None else Listener(checkpoint.width)
        means = torch.zeros(len(config.languages), checkpoint.width)
        self.register_buffer("language_means", means)

    def encode(self, batch: Batch) -> Views:
        pieces = self.layers(batch.pieces, batch.windows)
        training_mean = self.language_means.sum(0) / max(len(self.language_means), 1)
        raw = word_vectors(
            pieces, batch, training_mean if self.config.model.span == "boundary" else None
        )
        return [(member, member.spans.words(raw, batch)) for member in self.members]

    def detect(self, views: Views, batch: Batch) -> Detection:
        each = [member.detect(words, batch) for member, words in views]
        return replace(each[0], logits=mean(detection.logits for detection in each))

    def parse(self, views: Views, batch: Batch) -> Parse:
        """Find the verbs and the mentions."""
        detection, params = self.detect(views, batch), self.config.model
        if not params.finds_verbs:
            clauses = Clauses(detection.candidates.take(slice(detection.worded, None)), batch)
            if params.mentions != "candidates":
                return Parse(clauses, detection.candidates.take(detection.decode()))
            kept = detection.prune(batch)
            return Parse(clauses, detection.candidates.take(kept), detection.logits[kept])
        if self.listener and self.config.talk_threshold:
            verbs = detection.logits[detection.worded :]
            verbs.copy_(self.listener.weigh_verbs(verbs, batch, self.config.talk_threshold))
        kept = detection.decode()
        verb_words = kept[kept >= detection.worded] - detection.worded
        worded = detection.candidates.take(kept[kept < detection.worded])
        clauses = self._clauses(self._verbs(views, batch, verb_words), worded, batch)
        worded = worded._replace(unit=self._owners(views, worded, clauses))
        logits = mean(member.zero_logits(words, worded, clauses) for member, words in views)
        unspoken = ((logits > 0) & clauses.has_verb).nonzero()[:, 0]
        return Parse(clauses, worded.join(clauses.zeros(unspoken)))

    @torch.no_grad()
    def given_parse(self, views: Views, batch: Batch) -> Parse:
        """The recipes' own mentions and actions. What a recipe leaves out, the model fills in."""
        mentions, verbs = batch.given_mentions, batch.given_verbs
        if not self.config.model.finds_verbs:
            every = Clauses.of(verbs, batch).verbs
            is_last = every.unit.diff(append=integers([-1])) != 0
            return Parse(Clauses(every.take(is_last), batch), mentions)
        is_bare = integers([not example.given_verbs for example in batch.examples]).bool()
        if is_bare.any():
            words = torch.arange(batch.word_count, device=is_bare.device)
            words = words[
                is_bare[batch.word_recipe[words]] & ~torch.isin(words, batch.sentences.last)
            ]
            spans = batch.spans(words, words)
            logits = mean(m.detector.verb(m.spans(own, spans))[:, 0] for m, own in views)
            verbs = verbs.join(self._verbs(views, batch, words[logits > 0]))
        clauses, owners = self._clauses(verbs, mentions, batch), batch.given_owners
        unit, is_unknown = clauses.at(owners), owners < 0
        unit[is_unknown] = self._owners(views, mentions.take(is_unknown), clauses)
        return Parse(clauses, mentions._replace(unit=unit))

    def _clauses(self, verbs: Spans, mentions: Spans, batch: Batch) -> Clauses:
        """Talk that names nothing is passed over, or it would part a pronoun from its food."""
        if not self.listener:
            return Clauses.of(verbs, batch)
        recipe = batch.sentence_recipe
        is_later = recipe.diff(prepend=integers([-1])) == 0  # Each recipe keeps a clause.
        is_idle = is_later & ~torch.isin(batch.sentences.unit, mentions.unit)
        return Clauses.of(verbs, batch, is_idle & self.listener.is_spoken(batch)[recipe])

    def _verbs(self, views: Views, batch: Batch, words: Int[Tensor, " word"]) -> Spans:
        """Verb words in a row may be one verb ("set aside") or two ("ekleyip pişirin")."""
        is_gap = F.pad(words, (1, 1), value=-2).diff() != 1
        following = words[~is_gap[:-1]]
        is_gap[~is_gap] = mean(m.break_logits(own, batch, following) for m, own in views) > 0
        return batch.spans(words[is_gap[:-1]], words[is_gap[1:]])

    def _owners(self, views: Views, mentions: Spans, clauses: Clauses) -> Tensor:
        each = [member.owners(words, mentions, clauses) for member, words in views]
        return each[0]._replace(logits=mean(own.logits for own in each)).best()

    def graphs(self, parse: Parse) -> tuple[Graph, Chain | None]:
        graph = Graph(parse, within_clauses=self.config.model.finds_verbs)
        return graph, Chain(graph) if self.config.model.finds_verbs else None

    def link(self, views: Views, parse: Parse) -> Links:
        graph, chain = self.graphs(parse)
        each = [member.link(words, graph, chain, parse.doubt)[-1] for member, words in views]
        linker = self.members[0].linker
        belief = mean(linker.probabilities(graph, own.links[:, 0]) for own in each)
        relations = mean(own.links[:, 1:].softmax(dim=1) for own in each)
        inputs = [chain.beliefs(own.inputs) for own in each if chain and own.inputs]
        return Links(graph, belief, relations, chain, mean(inputs or [belief[:0]]))

    def entries(self, views: Views, links: Links) -> tuple[Spans, list[Tensor]]:
        """Each entry's name, and per recipe the belief in each mention's meaning each entry."""
        batch = links.graph.clauses.batch
        candidates = name_candidates(batch)
        logits = mean(member.name_logits(words, candidates) for member, words in views)
        names = candidates.take(choose(logits, candidates.unit, len(batch.entries.unit))[1])
        each = [m.entry_logits(own, links.graph, links.probabilities, names) for m, own in views]
        return names, [mean(one[-1].sigmoid() for one in own) for own in zip(*each, strict=True)]

    def span_vectors(self, views: Views, spans: Spans) -> Float[Tensor, "span dim"]:
        member, words = views[0]
        return member.spans(words, spans).float()

    def is_food(self, views: Views, spans: Spans) -> Bool[Tensor, " span"]:
        return mean(member.food_logits(words, spans) for member, words in views) > 0
