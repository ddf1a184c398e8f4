"""The heads for speech: whether a text is spoken, where its sentences end, and which instruct."""

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from cookref.link.batch import Batch
from cookref.link.layers import Convolutions, Dropout, Linear, Recurrence
from cookref.link.ops import best_in_group, group_mean, group_sum, normalised, side_by_side
from cookref.link.spans import word_vectors
from cookref.text.pooling import word_means

_WIDTH = 96
_JUDGES = 3


class SpeechHeads(nn.Module):
    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.style = Linear(1, encoder_width, 1)
        self.judges = Judges(encoder_width)
        self.words, self.end = _Context(1, encoder_width), Linear(1, _WIDTH, 1)

    def spoken_logits(self, mean_pieces: Float[Tensor, "1 text dim"]) -> Float[Tensor, " text"]:
        return self.style(normalised(mean_pieces)).flatten()

    def end_logits(self, batch: Batch) -> Float[Tensor, " word"]:
        """Whether a sentence ends with each word of a text that has no punctuation."""
        return self.end(self.words(batch)).flatten()

    def is_spoken(self, batch: Batch) -> Bool[Tensor, " recipe"]:
        return self.spoken_logits(mean_pieces(batch)) > 0

    def weigh_verbs(
        self, logits: Float[Tensor, " word"], batch: Batch, is_spoken: Tensor, threshold: float
    ) -> Tensor:
        """In speech, talk has no verb, and the likeliest verb of a sure instruction gains."""
        if not is_spoken.any():
            return logits
        is_said, instructs = (
            is_spoken[batch.sentence_recipe],
            self.judges(batch)[0].sigmoid().mean(0),
        )
        likeliest = best_in_group(logits, batch.word_sentence, len(instructs))
        logits = logits.index_add(0, likeliest, instructs.logit(0.05).relu() * is_said)
        is_talk = is_said & (instructs < threshold)
        return logits.masked_fill(is_talk[batch.word_sentence], -torch.inf)


def mean_pieces(batch: Batch) -> Float[Tensor, "1 recipe dim"]:
    """Of each recipe's steps, without its list."""
    word = batch.piece_word
    owners = batch.word_recipe[word].masked_fill((word < 0) | (word >= batch.word_count), -1)
    return word_means(batch.pieces, owners, len(batch.examples))[None]


class _Context(nn.Module):
    """Each word of the steps among its neighbours in the same recipe."""

    def __init__(self, members: int, encoder_width: int) -> None:
        super().__init__()
        self.input_dropout = Dropout(0.3)
        self.project = Linear(members, encoder_width, _WIDTH)
        self.neighbours = Convolutions(members, _WIDTH, dropout=0.2)

    def forward(self, batch: Batch) -> Float[Tensor, "member word dim"]:
        raw = word_vectors(batch.pieces, batch, None)[:, : batch.word_count]
        words = self.project(self.input_dropout(raw.expand(len(self.project.weight), -1, -1)))
        return self.neighbours(words, batch.word_recipe[: batch.word_count])


class Judges(nn.Module):
    """They read the sentences in order, since one that only repeats the last instructs no more."""

    def __init__(self, encoder_width: int) -> None:
        super().__init__()
        self.words, self.dropout = _Context(_JUDGES, encoder_width), Dropout(0.2)
        self.roles = Linear(_JUDGES, _WIDTH, 2)
        self.sentence = Linear(_JUDGES, 2 * _WIDTH + 3, _WIDTH)
        self.story = Recurrence(_JUDGES, _WIDTH)
        self.instructs = Linear(_JUDGES, 2 * _WIDTH, 1)

    def forward(self, batch: Batch) -> tuple[Float[Tensor, "member sentence"], Tensor]:
        """Each sentence's logit, and each word's of being in a verb and in a mention."""
        words, sentences, sentence = self.words(batch), batch.sentences, batch.word_sentence
        roles, count = self.roles(words), len(sentences.unit)
        top = words.new_zeros(_JUDGES, count, _WIDTH).scatter_reduce(
            1, sentence[:, None].expand_as(words), words, "amax", include_self=False
        )
        evidence = side_by_side(
            top,
            group_mean(words, sentence, count),
            group_sum(roles.sigmoid(), sentence, count).log1p(),
            (sentences.last - sentences.first).log1p()[None, :, None],
        )
        own = self.sentence(self.dropout(evidence)).relu()
        both = torch.cat([own, self.story(own, batch.sentence_recipe)], dim=2)
        return self.instructs(self.dropout(both)).squeeze(2), roles
