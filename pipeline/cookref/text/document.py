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
from cookref.text.lexicon import entry
from cookref.text.words import Word, split_words

WINDOW_PIECES = 512
_PIECES_PER_WORD = 24
_SHORT_PIECES = 24


@dataclass(frozen=True, slots=True)
class Document:
    words: list[Word]
    step_starts: list[int]  # The first word of each step, then the number of words.
    pieces: NDArray[np.int64]
    piece_words: NDArray[np.int64]  # -1 for the markers that open and close a window.
    windows: list[int]  # Lengths, in pieces.
    lead_in: list[int]  # Pieces that the encoder reads first. They get no vectors.

    def covering(self, step: int, start: int, end: int) -> tuple[int, int]:
        """The first and last word that characters [start, end) of a step touch."""
        words = range(self.step_starts[step], self.step_starts[step + 1])
        first = next((i for i in words if self.words[i].end > start), words[-1])
        return first, max([first, *(i for i in words if self.words[i].start < end)])


class DocumentReader:
    """Cuts recipes into pieces with a pretrained encoder's vocabulary."""

    def __init__(self, encoder: str) -> None:
        self._tokenizer = _load_tokenizer(encoder)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._open, self._close = self._tokenizer.encode("").ids
        self._known: dict[str, list[int]] = {}

    def read(self, recipe: Recipe) -> Document:
        steps = split_words([step.text for step in recipe.steps])
        words = list(chain.from_iterable(steps))
        pieces = [self._pieces(word.form) for word in words]
        starts = list(accumulate(map(len, steps), initial=0))
        ids, owners = [], []
        lengths: list[int] = []
        for window in _windows([len(own) for own in pieces], starts):
            ids += [self._open, *(piece for i in window for piece in pieces[i]), self._close]
            owners += [-1, *(i for i in window for _ in pieces[i]), -1]
            lengths.append(len(ids) - sum(lengths))
        # From "Wash rice. Cook." alone, the encoder cannot tell that these are instructions.
        opening = (len(ids) < _SHORT_PIECES and entry("lead_in", recipe.language)) or ""
        lead_in = [piece for form in opening.split() for piece in self._pieces(form)]
        return Document(words, starts, np.array(ids), np.array(owners), lengths, lead_in)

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


def _windows(piece_counts: Sequence[int], step_starts: Sequence[int]) -> list[range]:
    """Runs of words that fit the encoder, cut between steps unless one step is too long."""
    before = np.cumsum([0, *piece_counts])
    windows, start = [], 0
    while start < len(piece_counts):
        fits = int(np.searchsorted(before, before[start] + WINDOW_PIECES - 2, side="right")) - 1
        last_boundary = step_starts[bisect_right(step_starts, fits) - 1]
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
