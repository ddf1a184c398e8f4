"""The text heads, on the span representation that they share. Each gives every member's scores."""

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.link.action_inputs import ActionPairs
from cookref.link.antecedent_graph import Graph
from cookref.link.batch import ZERO, Batch, Spans
from cookref.link.clauses import Clauses, Owners, OwnerScorer
from cookref.link.fusion import centred_pictures
from cookref.link.ingredient_list import EntryLinker
from cookref.link.layers import Linear, Mlp, Recurrence
from cookref.link.linker import Linker, Round
from cookref.link.mentions import Detection, MentionDetector
from cookref.link.ops import group_sum, pick, span_sums
from cookref.link.pair_evidence import similarity
from cookref.link.pairs import Nodes
from cookref.link.params import ModelParams
from cookref.link.spans import SpanEncoder, WordStates


class Heads(nn.Module):
    def __init__(self, encoder_width: int, picture_width: int, params: ModelParams) -> None:
        super().__init__()
        self.params, members, width = params, params.members, params.width
        self.spans = SpanEncoder(encoder_width, params)
        self.detector = MentionDetector(params)
        self.food = Linear(members, width, 1)
        self.linker = Linker(self.spans.node_width, picture_width, params)
        if params.pair_features:
            self.word_weight = Linear(members, width, 1)
            if params.recurrent:
                self.story = Recurrence(members, self.spans.node_width)
        if params.finds_verbs:
            self.verb_break = Mlp(members, width, width // 2, 1)
            self.owner = OwnerScorer(members, width)
            self.from_verb = Linear(members, width, width)
            self.entries = EntryLinker(members, encoder_width, width)

    def detect(self, words: WordStates, batch: Batch) -> Detection:
        return self.detector(self.spans, words, batch)

    def break_logits(self, words: WordStates, batch: Batch, at: Int[Tensor, " word"]) -> Tensor:
        """Whether each verb word starts a new verb, though the word before it is a verb's too."""
        return self.verb_break(*self.spans(words, batch.spans(at - 1, at))).squeeze(2).float()

    def owners(self, words: WordStates, mentions: Spans, clauses: Clauses) -> Owners:
        return self.owner(self.spans, words, mentions, clauses)

    def zero_logits(self, words: WordStates, mentions: Spans, clauses: Clauses) -> Tensor:
        """Per clause. Zero anaphors among `mentions` are not looked at."""
        worded = mentions.take(mentions.kind != ZERO)
        verbs, whole, own = self.spans(words, clauses.verbs, clauses.extents(worded), worded)
        return self.detector.zero_logits(verbs, whole, group_sum(own, worded.unit, len(clauses)))

    def food_logits(self, words: WordStates, spans: Spans) -> Float[Tensor, "member span"]:
        return self.food(*self.spans(words, spans)).squeeze(2).float()

    def name_logits(self, words: WordStates, batch: Batch, candidates: Spans) -> Tensor:
        return self.entries.name_logits(self.spans, words, batch, candidates)

    def entry_logits(
        self, words: WordStates, graph: Graph, links: Float[Tensor, "#member pair"], names: Spans
    ) -> dict[int, Float[Tensor, "round member mention entry"]]:
        return self.entries(self.spans, words, graph, links, names)

    def link(
        self,
        words: WordStates,
        graph: Graph,
        chain: ActionPairs | None,
        doubt: Tensor | None = None,
    ) -> list[Round]:
        """Each round's scores. Given the mentions' logits as `doubt`, doubtful spans link less."""
        nodes = self._described if self.params.pair_features else self._bare
        rounds = self.linker(graph, chain, nodes(words, graph))
        if doubt is None:
            return rounds
        belief = pick(F.pad(F.logsigmoid(doubt), (0, len(graph.clauses))), graph.order)
        both = pick(belief, graph.anaphors) + pick(belief, graph.antecedents)
        both = F.pad(both[..., None], (0, rounds[0].links.shape[2] - 1))
        return [own._replace(links=own.links + both) for own in rounds]

    def _bare(self, words: WordStates, graph: Graph, projected: Tensor | None = None) -> Nodes:
        """The nodes as the papers have them."""
        params, spans, batch = self.params, graph.nodes, graph.clauses.batch
        if projected is None and (self.spans.is_projected or params.links_mention_vectors):
            (projected,) = self.spans(words, spans)
        vectors = projected if self.spans.is_projected else self.spans.boundaries(words, spans)
        assert vectors is not None
        pictures, spelling = None, vectors[..., :0]
        if params.fusion != "none":
            of_steps = centred_pictures(batch) if params.centre_pictures else batch.pictures
            pictures = pick(of_steps, graph.clauses.step)
        if params.rounds > 1 and not params.pair_features:  # Only later rounds look at it.
            spelling = span_sums(spans.first, spans.last)(batch.spelling)
        features = vectors.new_zeros(len(vectors), len(graph.cells), 0)
        detected = projected if params.links_mention_vectors else None
        return Nodes(vectors, spelling, features, pictures, self.spans.frozen_width, detected)

    def _described(self, words: WordStates, graph: Graph) -> Nodes:
        """With their verbs, their place in the recipe, and how alike each two are."""
        spans, clauses = graph.nodes, graph.clauses
        projected, verbs = self.spans(words, spans, clauses.verbs)
        nodes = self._bare(words, graph, projected)
        vectors = nodes.vectors
        if self.params.finds_verbs:
            vectors = vectors.index_add(1, graph.result_node, self.from_verb(verbs).float())
        if self.params.recurrent:
            context = self.story(pick(vectors, graph.result_node), clauses.recipe)
            vectors = vectors + pick(context, spans.unit)
        # Learnt weights let a phrase's similarity rest on its nouns and not on its articles.
        sums = span_sums(spans.first, spans.last)
        weights = pick(self.word_weight(words.inner).squeeze(2).float().sigmoid(), sums.rows)
        spelling = sums(clauses.batch.spelling, weights)
        meaning = sums(words.raw.detach(), weights.detach())
        features = torch.cat([similarity(graph, own, own) for own in (spelling, meaning)], dim=2)
        return nodes._replace(vectors=vectors, spelling=spelling, features=features, frozen=0)
