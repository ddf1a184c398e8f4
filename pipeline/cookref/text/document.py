"""A recipe as the encoder reads it: words, their pieces, and windows that fit the encoder."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from cookref.recipe.records import Recipe
from cookref.runtime.device import device
from cookref.runtime.hub import model_file, model_folder
from cookref.text.sentences import sentence_spans
from cookref.text.words import Word, split_words

WINDOW_PIECES = 512
_PIECES_PER_WORD = 24
_ENTRY_WORDS = 20  # An entry names its food early, and may ramble on.


@dataclass(frozen=True, slots=True)
class Document:
    """The steps' words, in sentences. The ingredient list follows in windows of its own."""

    words: list[Word]
    step_starts: list[int]  # The first word of each step, then the number of words.
    sentence_starts: list[int]  # The same for sentences.
    entries: list[list[Word]]
    pieces: NDArray[np.int64]
    piece_words: NDArray[np.int64]  # -1 for the list, and for the markers around a window.
    piece_entry_words: NDArray[np.int64]  # The same for the list's words, and -1 for the steps.
    windows: list[int]  # Lengths, in pieces.

    def covering(self, step: int, start: int, end: int) -> tuple[int, int]:
        """The first and last word that characters [start, end) of a step touch."""
        at = self.step_starts[step]
        first, last = covering(self.words[at : self.step_starts[step + 1]], start, end)
        return at + first, at + last


def covering(words: Sequence[Word], start: int, end: int) -> tuple[int, int]:
    touched = [i for i, word in enumerate(words) if max(word.start, start) < min(word.end, end)]
    after = next((i for i, word in enumerate(words) if word.end > start), len(words) - 1)
    return (touched[0], touched[-1]) if touched else (after, after)


class DocumentReader:
    """Cuts recipes into pieces with a pretrained encoder's vocabulary."""

    def __init__(self, encoder: str) -> None:
        self._tokenizer = _load_tokenizer(encoder)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._open, self._close = self._tokenizer.encode("").ids
        self._known: dict[str, list[int]] = {}

    def read(self, recipe: Recipe) -> Document:
        places = [(n, *own) for n, s in enumerate(recipe.steps) for own in sentence_spans(s.text)]
        texts = [recipe.steps[step].text[start:end] for step, start, end in places]
        sentences = split_words(texts)
        words = [
            Word(start + word.start, start + word.end, word.form)
            for (_, start, _), own in zip(places, sentences, strict=True)
            for word in own
        ]
        starts = list(accumulate(map(len, sentences), initial=0))
        step_starts = [at for at, (_, start, _) in zip(starts, places, strict=False) if not start]
        ids, owners, windows = self._packed(sentences)
        listed = split_words([own.text for own in recipe.ingredients])
        entries = [own[:-1][:_ENTRY_WORDS] + own[-1:] for own in listed]
        list_ids, list_owners, list_windows = self._packed(entries)
        return Document(
            words,
            [*step_starts, len(words)],
            starts,
            entries,
            np.array(ids + list_ids),
            np.array(owners + [-1] * len(list_ids)),
            np.array([-1] * len(ids) + list_owners),
            windows + list_windows,
        )

    def _packed(self, sentences: list[list[Word]]) -> tuple[list[int], list[int], list[int]]:
        """The pieces, the word of each, and the windows' lengths."""
        pieces = [self._pieces(word.form) for word in chain.from_iterable(sentences)]
        ids, owners = [], []
        lengths: list[int] = []
        starts = list(accumulate(map(len, sentences), initial=0))
        for window in _windows([len(own) for own in pieces], starts):
            ids += [self._open, *(piece for i in window for piece in pieces[i]), self._close]
            owners += [-1, *(i for i in window for _ in pieces[i]), -1]
            lengths.append(len(ids) - sum(lengths))
        return ids, owners, lengths

    def _pieces(self, form: str) -> list[int]:
        if form not in self._known:
            ids = self._tokenizer.encode(form[:200], add_special_tokens=False).ids
            self._known[form] = ids[:_PIECES_PER_WORD] or self._pieces("?")
        return self._known[form]


def batches(documents: Sequence[Document]) -> Iterator[slice]:
    """Runs of documents, in order, of about as many pieces as suit a CPU's cache or a GPU."""
    pieces = 2048 if device().type == "cpu" else 16_384
    start = total = 0
    for stop, document in enumerate(documents, start=1):
        total += len(document.pieces)
        if total >= pieces or stop == len(documents):
            yield slice(start, stop)
            start, total = stop, 0


def _windows(piece_counts: Sequence[int], starts: Sequence[int]) -> list[range]:
    """Runs of words that fit the encoder, cut between sentences unless one is too long."""
    before = np.cumsum([0, *piece_counts])
    windows, start = [], 0
    while start < len(piece_counts):
        fits = int(np.searchsorted(before, before[start] + WINDOW_PIECES - 2, side="right")) - 1
        last_boundary = starts[bisect_right(starts, fits) - 1]
        windows.append(range(start, last_boundary if last_boundary > start else fits))
        start = windows[-1].stop
    return windows


@cache  # XLM-R's takes 250 MB.
def _load_tokenizer(encoder: str) -> Tokenizer:
    if path := model_file(encoder, "tokenizer.json"):
        return Tokenizer.from_file(str(path))
    # SpanBERT is older than tokenizer.json, and cased.
    from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

    vocabulary = model_folder(encoder, "vocab.txt") / "vocab.txt"
    return Tokenizer.from_str(BertWordPieceTokenizer(str(vocabulary), lowercase=False).to_str())
