"""One set of text heads on its own span representation. A model averages several."""

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from cookref.link.batch import ZERO, Batch, Spans
from cookref.link.clauses import Clauses, Owners, OwnerScorer
from cookref.link.entries import EntryLinker
from cookref.link.evidence import likeness
from cookref.link.fusion import centred_pictures
from cookref.link.graph import Graph
from cookref.link.inputs import Chain
from cookref.link.linker import Linker, Round
from cookref.link.mentions import Detection, MentionDetector
from cookref.link.ops import Linear, Mlp, group_sum, pick, span_sum
from cookref.link.pairs import Nodes
from cookref.link.params import ModelParams
from cookref.link.spans import SpanEncoder, Words


class Member(nn.Module):
    def __init__(self, encoder_width: int, picture_width: int, params: ModelParams) -> None:
        super().__init__()
        self.params = params
        self.spans = SpanEncoder(encoder_width, params)
        self.detector = MentionDetector(params)
        self.food = Linear(params.width, 1)
        self.linker = Linker(self.spans.node_width, picture_width, params)
        if params.pair_features:
            self.word_weight = Linear(params.width, 1)
            width = self.spans.node_width
            self.story = nn.GRU(width, width // 2, bidirectional=True)
        if params.finds_verbs:
            self.verb_break = Mlp(params.width, params.width // 2, 1)
            self.owner = OwnerScorer(params.width)
            self.from_verb = Linear(params.width, params.width)
            self.entries = EntryLinker(encoder_width, params.width)

    def detect(self, words: Words, batch: Batch) -> Detection:
        return self.detector(self.spans, words, batch)

    def break_logits(self, words: Words, batch: Batch, at: Int[Tensor, " word"]) -> Tensor:
        """Whether each verb word starts a new verb, though the word before it is a verb's too."""
        return self.verb_break(self.spans(words, batch.spans(at - 1, at)))[:, 0].float()

    def owners(self, words: Words, mentions: Spans, clauses: Clauses) -> Owners:
        return self.owner(self.spans, words, mentions, clauses)

    def zero_logits(self, words: Words, mentions: Spans, clauses: Clauses) -> Tensor:
        """Per clause. Zero anaphors among `mentions` are not looked at."""
        worded = mentions.take(mentions.kind != ZERO)
        return self.detector.zero_logits(
            self.spans(words, clauses.verbs),
            self.spans(words, clauses.extents(worded)),
            group_sum(self.spans(words, worded), worded.unit, len(clauses)),
        )

    def food_logits(self, words: Words, spans: Spans) -> Float[Tensor, " span"]:
        return self.food(self.spans(words, spans))[:, 0].float()

    def name_logits(self, words: Words, candidates: Spans) -> Float[Tensor, " span"]:
        return self.entries.name_logits(self.spans, words, candidates)

    def entry_logits(
        self, words: Words, graph: Graph, links: Float[Tensor, " pair"], names: Spans
    ) -> list[Float[Tensor, "round mention entry"]]:
        """Per recipe, for its mentions in the order of the graph."""
        is_mention, batch = ~graph.is_result, graph.clauses.batch
        linked = graph.to_band(links.detach()).sum(1).clamp(max=1)[is_mention]
        return self.entries(self.spans, words, batch, graph.nodes.take(is_mention), linked, names)

    def link(
        self, words: Words, graph: Graph, chain: Chain | None, doubt: Tensor | None = None
    ) -> list[Round]:
        """Each round's scores. Given the mentions' logits as `doubt`, doubtful spans link less."""
        rounds = self.linker(graph, chain, self._nodes(words, graph))
        if doubt is None:
            return rounds
        belief = F.pad(F.logsigmoid(doubt), (0, len(graph.clauses)))[graph.order]
        both = pick(belief, graph.anaphors) + pick(belief, graph.antecedents)
        both = F.pad(both[:, None], (0, rounds[0].links.shape[1] - 1))
        return [own._replace(links=own.links + both) for own in rounds]

    def _nodes(self, words: Words, graph: Graph) -> Nodes:
        spans, clauses, batch = graph.nodes, graph.clauses, graph.clauses.batch
        vectors = self.spans.nodes(words, spans)
        pictures = None
        if self.params.fusion != "none":
            of_steps = centred_pictures(batch) if self.params.centre_pictures else batch.pictures
            pictures = of_steps[clauses.step]
        detected = self.spans(words, spans) if self.params.links_mention_vectors else None
        if not self.params.pair_features:
            # Only later rounds look at the spelling.
            spelling = vectors[:, :0]
            if self.params.rounds > 1:
                spelling = span_sum(batch.spelling, spans.first, spans.last)
            features = vectors.new_zeros(len(graph.cells), 0)
            return Nodes(vectors, spelling, features, pictures, self.spans.frozen_width, detected)
        if self.params.finds_verbs:
            verbs = self.from_verb(self.spans(words, clauses.verbs)).float()
            vectors = vectors.index_add(0, graph.result_node, verbs)
        # Learnt weights let a phrase's likeness rest on its nouns and not on its articles.
        weights = self.word_weight(words.as_inner).float().sigmoid()
        spelling = span_sum(batch.spelling * weights, spans.first, spans.last)
        meaning = span_sum(words.raw.detach() * weights.detach(), spans.first, spans.last)
        features = torch.cat([likeness(graph, own, own) for own in (spelling, meaning)], dim=1)
        context = self._in_order(pick(vectors, graph.result_node), clauses)
        vectors = vectors + pick(context, spans.unit)
        return Nodes(vectors, spelling, features, pictures, detected=detected)

    def _in_order(self, results: Float[Tensor, "clause dim"], clauses: Clauses) -> Tensor:
        """What comes before and after each clause."""
        recipes = results.float().split(torch.bincount(clauses.recipe).tolist())
        with torch.autocast(results.device.type, enabled=False):
            return torch.cat(
                unpack_sequence(self.story(pack_sequence(list(recipes), enforce_sorted=False))[0])
            )
