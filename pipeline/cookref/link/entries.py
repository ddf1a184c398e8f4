"""The ingredient list: the words that name each entry's food, and the entries a mention means."""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.batch import Batch, Spans
from cookref.link.ops import Linear, Mlp, normalised, ranges, span_sum
from cookref.link.spans import SpanEncoder, Words

_NAME_WORDS = 5
_FIRST_FEATURES, _LATER_FEATURES = 18, 5
_MENTIONS_AT_ONCE = 256


def name_candidates(batch: Batch) -> Spans:
    """Every short run of words in each entry. An entry with no words has its full stop."""
    entries = batch.entries
    entry, offset = ranges((entries.last - entries.first).clamp(min=1))
    first = entries.first[entry] + offset
    start, extra = ranges((entries.last[entry] - first).clamp(1, _NAME_WORDS))
    return entries.take(entry[start])._replace(first=first[start], last=first[start] + extra)


class EntryLinker(nn.Module):
    """Scores in two rounds. The second knows which entries the other mentions have taken."""

    def __init__(self, encoder_width: int, width: int) -> None:
        super().__init__()
        self.name = Mlp(width, width // 2, 1)
        self.in_name = Mlp(encoder_width, width // 2, 1)
        self.meaning = Linear(encoder_width, width)
        self.as_mention, self.as_entry = (Mlp(2 * width, width, 2 * width) for _ in range(2))
        self.first = Mlp(width + _FIRST_FEATURES, width, 1)
        self.second = Mlp(width + _FIRST_FEATURES + _LATER_FEATURES, width, 1)
        for scorer in (self.first, self.second):
            scorer.get_parameter("0.weight").data[:, width:].normal_(std=0.3)
            scorer.get_parameter("3.bias").data[0] = -3.0

    def name_logits(self, encoder: SpanEncoder, words: Words, candidates: Spans) -> Tensor:
        """A candidate's own score, and that of each of its words: "ripe" is in no name."""
        start = candidates.first[0]  # The lists come after all the steps.
        inside = self.in_name(encoder.input_dropout(words.raw[start:])).float()
        each = span_sum(inside, candidates.first - start, candidates.last - start)
        return (self.name(encoder(words, candidates)) + each)[:, 0].float()

    def forward(
        self,
        encoder: SpanEncoder,
        words: Words,
        batch: Batch,
        mentions: Spans,
        linked: Float[Tensor, " mention"],
        names: Spans,
    ) -> list[Float[Tensor, "round mention entry"]]:
        """Per recipe. Mentions are in text order, and `linked` is the belief in their links."""
        sides = []
        for spans, project in ((mentions, self.as_mention), (names, self.as_entry)):
            meaning = normalised(span_sum(words.raw, spans.first, spans.last))
            own = [encoder(words, spans), self.meaning(encoder.input_dropout(meaning))]
            spelling = span_sum(batch.spelling, spans.first, spans.last)
            sides.append((project(torch.cat(own, dim=1)).float(), spelling, meaning))
        counts = torch.bincount(batch.word_recipe[mentions.first], minlength=len(batch.examples))
        said = zip(*(part.split(counts.tolist()) for part in (*sides[0], linked)), strict=True)
        listed = zip(*(p.tensor_split(batch.entry_offsets[1:-1]) for p in sides[1]), strict=True)
        return [self._score(*own, *entries) for own, entries in zip(said, listed, strict=True)]

    def _score(
        self,
        mentions: Tensor,
        spelling: Tensor,
        meaning: Tensor,
        linked: Tensor,
        entries: Tensor,
        entry_spelling: Tensor,
        entry_meaning: Tensor,
    ) -> Float[Tensor, "round mention entry"]:
        if not len(mentions) or not len(entries):
            return mentions.new_zeros(2, len(mentions), len(entries))
        with torch.no_grad(), torch.autocast(mentions.device.type, enabled=False):
            dot = spelling @ entry_spelling.T
            sizes = spelling.square().sum(1, True) + 0.1, entry_spelling.square().sum(1) + 0.1
            likeness = [
                dot * (sizes[0] * sizes[1]).rsqrt(),
                (dot / sizes[1]).clamp(-1, 1.2),
                meaning @ entry_meaning.T / meaning.shape[1],
            ]
            features = [own for alike in likeness for own in _among_rivals(alike)]
            is_first = (torch.arange(len(linked), device=linked.device) == 0)[:, None]
            features += [(dot / sizes[0]).clamp(-1, 1.2), linked[:, None], is_first]
        first = self._pairs(self.first, mentions, entries, features)
        second = self._pairs(
            self.second, mentions, entries, features + _among_rivals(first.detach().sigmoid())
        )
        return torch.stack([first, second])

    @staticmethod
    def _pairs(scorer: Mlp, mentions: Tensor, entries: Tensor, features: list[Tensor]) -> Tensor:
        (factor, term), scores = entries.chunk(2, dim=1), []
        stacked = torch.stack(torch.broadcast_tensors(*features), dim=2)
        for own, given in zip(
            *(p.split(_MENTIONS_AT_ONCE) for p in (mentions, stacked)), strict=True
        ):
            own_factor, own_term = own[:, None].chunk(2, dim=2)
            pairs = torch.cat([own_factor * factor + own_term + term, given], dim=2)
            scores.append(scorer(pairs.flatten(0, 1)).view(len(own), -1).float())
        return torch.cat(scores)


def _among_rivals(value: Float[Tensor, "mention entry"]) -> list[Tensor]:
    """The value, its mention's best, the gap to that, and its entry's best earlier and later."""
    best = value.amax(1, keepdim=True)
    earlier = F.pad(value.cummax(0).values, (0, 0, 1, 0))[:-1]
    later = F.pad(value.flip(0).cummax(0).values.flip(0), (0, 0, 0, 1))[1:]
    return [value, best, best - value, earlier, later]
