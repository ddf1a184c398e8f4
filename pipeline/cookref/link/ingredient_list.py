"""The ingredient list: the words that name each entry's food, and the entries a mention means."""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.antecedent_graph import Graph
from cookref.link.batch import Batch, Spans, integers
from cookref.link.layers import Linear, Mlp
from cookref.link.ops import normalised, ranges, span_sums
from cookref.link.spans import SpanEncoder, WordStates

_NAME_WORDS = 5
_FIRST_FEATURES, _LATER_FEATURES = 18, 5
_MENTIONS_AT_ONCE = 128


def name_candidates(batch: Batch) -> Spans:
    """Every short run of words in each entry. An entry with no words has its full stop."""
    entries = batch.entries
    entry, offset = ranges((entries.last - entries.first).clamp(min=1))
    first = entries.first[entry] + offset
    start, extra = ranges((entries.last[entry] - first).clamp(1, _NAME_WORDS))
    return entries.take(entry[start])._replace(first=first[start], last=first[start] + extra)


class EntryLinker(nn.Module):
    """Scores in two rounds. The second knows which entries the other mentions have taken."""

    def __init__(self, members: int, encoder_width: int, width: int) -> None:
        super().__init__()
        self.name = Mlp(members, width, width // 2, 1)
        self.in_name = Mlp(members, encoder_width, width // 2, 1)
        self.meaning = Linear(members, encoder_width, width)
        self.as_mention = Mlp(members, 2 * width, width, 2 * width)
        self.as_entry = Mlp(members, 2 * width, width, 2 * width)
        self.first = Mlp(members, width + _FIRST_FEATURES, width, 1)
        self.second = Mlp(members, width + _FIRST_FEATURES + _LATER_FEATURES, width, 1)
        for scorer in (self.first, self.second):
            scorer.first.favour(width)
            scorer.last.expect(-3)

    def name_logits(
        self, encoder: SpanEncoder, words: WordStates, batch: Batch, candidates: Spans
    ) -> Float[Tensor, "member span"]:
        """A candidate's own score, and that of each of its words: "ripe" is in no name."""
        start = batch.word_count  # The lists come after all the steps.
        inside = self.in_name(encoder.dropped(words.raw[:, start:]))
        each = span_sums(candidates.first - start, candidates.last - start)(inside)
        return (self.name(*encoder(words, candidates)) + each).squeeze(2)

    def forward(
        self, encoder: SpanEncoder, words: WordStates, graph: Graph, links: Tensor, names: Spans
    ) -> dict[int, Float[Tensor, "round member mention entry"]]:
        """For each recipe with a list and mentions, by its number. Mentions go as in the graph."""
        batch, recipe = graph.clauses.batch, graph.clauses.recipe[graph.nodes.unit]
        has_list = integers(batch.entry_offsets).diff() > 0
        nodes = (~graph.is_result & has_list[recipe]).nonzero()[:, 0]
        mentions, linked = (
            graph.nodes.take(nodes),
            graph.to_band(links.detach()).sum(2).clamp(max=1),
        )
        sides = []
        for spans, vectors, project in zip(
            (mentions, names),
            encoder(words, mentions, names),
            (self.as_mention, self.as_entry),
            strict=True,
        ):
            sums = span_sums(spans.first, spans.last)
            meaning = normalised(sums(words.raw))
            own = torch.cat([vectors, self.meaning(encoder.dropped(meaning))], dim=2)
            sides.append((project(own).float(), sums(batch.spelling), meaning))
        counts = torch.bincount(recipe[nodes], minlength=len(batch.examples)).tolist()
        said = zip(*(p.split(counts, 1) for p in (*sides[0], linked[:, nodes])), strict=True)
        listed = zip(*(p.tensor_split(batch.entry_offsets[1:-1], 1) for p in sides[1]), strict=True)
        return {
            number: self._score(*own, *entries)
            for number, (own, entries) in enumerate(zip(said, listed, strict=True))
            if counts[number]
        }

    def _score(
        self,
        mentions: Tensor,
        spelling: Tensor,
        meaning: Tensor,
        linked: Tensor,
        entries: Tensor,
        entry_spelling: Tensor,
        entry_meaning: Tensor,
    ) -> Float[Tensor, "round member mention entry"]:
        with torch.no_grad(), torch.autocast(mentions.device.type, enabled=False):
            dot = spelling @ entry_spelling.mT
            sizes = spelling.square().sum(2, True) + 0.1, entry_spelling.square().sum(2) + 0.1
            similarity = [
                dot * (sizes[0] * sizes[1]).rsqrt(),
                (dot / sizes[1]).clamp(-1, 1.2),
                meaning @ entry_meaning.mT / meaning.shape[2],
            ]
            rivals = torch.stack(_among_rivals(torch.cat(similarity)), dim=1).flatten(0, 1)
            is_first = (torch.arange(dot.shape[1], device=dot.device) == 0)[:, None]
            features = [*rivals, (dot / sizes[0]).clamp(-1, 1.2), linked[..., None], is_first]
        first = self._pairs(self.first, mentions, entries, features)
        second = self._pairs(
            self.second, mentions, entries, features + _among_rivals(first.detach().sigmoid())
        )
        return torch.stack([first, second])

    @staticmethod
    def _pairs(scorer: Mlp, mentions: Tensor, entries: Tensor, features: list[Tensor]) -> Tensor:
        (factor, term), scores = entries[:, None].chunk(2, dim=3), []
        shape = *mentions.shape[:2], entries.shape[1]
        stacked = torch.stack([own.expand(shape) for own in features], dim=3)
        for own, given in zip(
            *(p.split(_MENTIONS_AT_ONCE, 1) for p in (mentions, stacked)), strict=True
        ):
            own_factor, own_term = own[:, :, None].chunk(2, dim=3)
            pairs = torch.cat([own_factor * factor + own_term + term, given], dim=3)
            scores.append(scorer(pairs.flatten(1, 2)).reshape(pairs.shape[:3]).float())
        return torch.cat(scores, dim=1)


def _among_rivals(value: Float[Tensor, "_ mention entry"]) -> list[Tensor]:
    """The value, its mention's best, the gap to that, and its entry's best earlier and later."""
    best = value.amax(2, keepdim=True).expand_as(value)
    earlier = F.pad(value.cummax(1).values, (0, 0, 1, -1))
    later = F.pad(value.flip(1).cummax(1).values.flip(1), (0, 0, -1, 1))
    return [value, best, best - value, earlier, later]
