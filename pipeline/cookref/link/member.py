"""One set of text heads on its own span representation. A model averages several."""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from cookref.link.batch import Batch
from cookref.link.evidence import likeness
from cookref.link.fusion import centred_pictures
from cookref.link.graph import Graph
from cookref.link.linker import Linker
from cookref.link.mentions import Detection, MentionDetector
from cookref.link.ops import Linear, pick, span_sum
from cookref.link.pairs import Nodes
from cookref.link.params import ModelParams
from cookref.link.spans import SpanEncoder, Words


class Member(nn.Module):
    def __init__(self, encoder_width: int, picture_width: int, params: ModelParams) -> None:
        super().__init__()
        self.params = params
        self.spans = SpanEncoder(encoder_width, params)
        self.detector = MentionDetector(params.width)
        self.food = Linear(params.width, 1)
        self.linker = Linker(self.spans.node_width, picture_width, params)
        if params.pair_features:
            self.word_weight = Linear(params.width, 1)
            width = self.spans.node_width
            self.story = nn.GRU(width, width // 2, bidirectional=True)

    def detect(self, words: Words, batch: Batch) -> Detection:
        return self.detector(self.spans, words, batch)

    def link(
        self, words: Words, graph: Graph, batch: Batch, mention_logits: Tensor | None = None
    ) -> list[Float[Tensor, "pair link_and_relations"]]:
        """Each round's scores. Given `mention_logits`, doubtful spans link less."""
        rounds = self.linker(graph, self._nodes(words, graph, batch))
        if mention_logits is None:
            return rounds
        belief = F.pad(F.logsigmoid(mention_logits), (0, len(graph.step_node)))[graph.order]
        both = pick(belief, graph.anaphors) + pick(belief, graph.antecedents)
        return [scores + F.pad(both[:, None], (0, scores.shape[1] - 1)) for scores in rounds]

    def _nodes(self, words: Words, graph: Graph, batch: Batch) -> Nodes:
        spans, vectors = graph.nodes, self.spans.nodes(words, graph.nodes)
        pictures = None if self.params.fusion == "none" else centred_pictures(batch)
        if not self.params.pair_features:
            # Only later rounds look at the spelling.
            spelling = vectors[:, :0]
            if self.params.rounds > 1:
                spelling = span_sum(batch.spelling, spans.first, spans.last)
            features = vectors.new_zeros(len(graph.cells), 0)
            return Nodes(vectors, spelling, features, pictures, self.spans.frozen_width)
        # Learnt weights let a phrase's likeness rest on its nouns and not on its articles.
        weights = self.word_weight(words.as_inner).float().sigmoid()
        spelling = span_sum(batch.spelling * weights, spans.first, spans.last)
        meaning = span_sum(words.raw.detach() * weights.detach(), spans.first, spans.last)
        features = torch.cat([likeness(graph, own, own) for own in (spelling, meaning)], dim=1)
        context = self._in_order(pick(vectors, graph.step_node), batch)
        return Nodes(vectors + pick(context, spans.step), spelling, features, pictures)

    def _in_order(self, steps: Float[Tensor, "step dim"], batch: Batch) -> Tensor:
        """What comes before and after each step."""
        recipes = steps.float().tensor_split(batch.step_offsets[1:-1])
        with torch.autocast(steps.device.type, enabled=False):
            return torch.cat(
                unpack_sequence(self.story(pack_sequence(list(recipes), enforce_sorted=False))[0])
            )
