"""The heads for speech: whether a text is spoken, where its sentences end, and which instruct."""

from typing import Any

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from cookref.link.batch import Batch, Example
from cookref.link.ops import (
    Dropout,
    choose,
    group_mean,
    group_sum,
    mean,
    normalised,
    with_neighbours,
)
from cookref.link.spans import word_vectors

_WIDTH = 96
_JUDGES = 3
_DILATIONS = (1, 2, 4)


class Listener(nn.Module):
    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.style = nn.Linear(encoder_width, 1)
        self.judges: Any = nn.ModuleList(Judge(encoder_width) for _ in range(_JUDGES))
        self.words, self.end = _Context(encoder_width), nn.Linear(_WIDTH, 1)

    def spoken_logits(self, mean_pieces: Float[Tensor, "text dim"]) -> Float[Tensor, " text"]:
        return self.style(normalised(mean_pieces))[:, 0]

    def end_logits(self, batch: Batch) -> Float[Tensor, " word"]:
        """Whether a sentence ends with each word of a text that has no punctuation."""
        return self.end(self.words(step_words(batch), batch))[:, 0]

    def is_spoken(self, batch: Batch) -> Bool[Tensor, " recipe"]:
        means = torch.stack([mean_piece(own) for own in batch.examples])
        return self.spoken_logits(means.to(batch.pieces.device)) > 0

    def weigh_verbs(self, logits: Float[Tensor, " word"], batch: Batch, threshold: float) -> Tensor:
        """In speech, talk has no verb, and the likeliest verb of a sure instruction gains."""
        is_spoken = self.is_spoken(batch)[batch.sentence_recipe]
        if not is_spoken.any():
            return logits
        words = step_words(batch)
        instructs = mean(judge(words, batch)[0].sigmoid() for judge in self.judges)
        _, likeliest = choose(logits, batch.word_sentence, len(instructs))
        logits = logits.index_add(0, likeliest, instructs.logit(0.05).relu() * is_spoken)
        is_talk = is_spoken & (instructs < threshold)
        return logits.masked_fill(is_talk[batch.word_sentence], -torch.inf)


def step_words(batch: Batch) -> Float[Tensor, "word dim"]:
    return word_vectors(batch.pieces, batch, None)[: batch.word_count]


def mean_piece(example: Example) -> Float[Tensor, " dim"]:
    return example.pieces[torch.from_numpy(example.document.piece_words >= 0)].float().mean(0)


class _Context(nn.Module):
    """Each word among its neighbours in the same recipe."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.input_dropout, self.dropout = Dropout(0.3), Dropout(0.2)
        self.project = nn.Linear(encoder_width, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in _DILATIONS)

    def forward(self, words: Float[Tensor, "word encoder_dim"], batch: Batch) -> Tensor:
        x, recipe = self.project(self.input_dropout(words)), batch.word_recipe[: len(words)]
        for layer, gap in zip(self.layers, _DILATIONS, strict=True):
            x = x + self.dropout(layer(with_neighbours(normalised(x), recipe, gap)).relu())
        return x


class Judge(nn.Module):
    """Reads the sentences in order, since one that only repeats the last instructs no more."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.words, self.dropout = _Context(encoder_width), Dropout(0.2)
        self.roles = nn.Linear(_WIDTH, 2)
        self.sentence = nn.Linear(2 * _WIDTH + 3, _WIDTH)
        self.story = nn.GRU(_WIDTH, _WIDTH // 2, bidirectional=True)
        self.instructs = nn.Linear(2 * _WIDTH, 1)

    def forward(self, raw: Float[Tensor, "word dim"], batch: Batch) -> tuple[Tensor, Tensor]:
        """Each sentence's logit, and each word's of being in a verb and in a mention."""
        words, sentences, sentence = self.words(raw, batch), batch.sentences, batch.word_sentence
        roles, count = self.roles(words), len(sentences.unit)
        top = words.new_zeros(count, _WIDTH).scatter_reduce(
            0, sentence[:, None].expand_as(words), words, "amax", include_self=False
        )
        evidence = [
            top,
            group_mean(words, sentence, count),
            group_sum(roles.sigmoid(), sentence, count).log1p(),
            (sentences.last - sentences.first).log1p()[:, None],
        ]
        own = self.sentence(self.dropout(torch.cat(evidence, dim=1))).relu()
        by_recipe = own.split(torch.bincount(batch.sentence_recipe).tolist())
        told, _ = self.story(pack_sequence(list(by_recipe), enforce_sorted=False))
        both = torch.cat([own, torch.cat(unpack_sequence(told))], dim=1)
        return self.instructs(self.dropout(both))[:, 0], roles
