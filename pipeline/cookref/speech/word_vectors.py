"""Words as vectors of their meaning, in one space for some fifty languages."""

from collections.abc import Sequence
from typing import Any

import torch
from jaxtyping import Float
from tokenizers import Tokenizer
from torch import Tensor

from cookref.runtime.device import device, loaded_once
from cookref.runtime.hub import model_folder
from cookref.runtime.progress import progress
from cookref.text.pooling import word_means
from cookref.vision.pretrained import load_pretrained

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH = 384
# Text is read in runs of this length, so it does not matter how captions were cut or punctuated.
_RUN_WORDS = 24
_RUNS_PER_BATCH = 32
_WORD_CHARACTERS = 20  # Keeps a run within the encoder's 512 pieces.


@torch.no_grad()
def word_vectors(texts: Sequence[Sequence[str]]) -> list[Float[Tensor, "word dim"]]:
    """For each list of words. A word is the mean of its pieces."""
    tokenizer, model = _load()
    runs = [
        [word[:_WORD_CHARACTERS] for word in words[start : start + _RUN_WORDS]]
        for words in texts
        for start in range(0, len(words), _RUN_WORDS)
    ]
    vectors = [torch.zeros(0, WIDTH)]
    for start in progress(range(0, len(runs), _RUNS_PER_BATCH), "Reading the words"):
        batch = runs[start : start + _RUNS_PER_BATCH]
        encoded = tokenizer.encode_batch(batch, is_pretokenized=True)
        ids = torch.tensor([own.ids for own in encoded], device=device())
        mask = torch.tensor([own.attention_mask for own in encoded], device=device())
        pieces = model(ids, mask).last_hidden_state.float().cpu()
        for run, own, states in zip(batch, encoded, pieces, strict=True):
            owners = [-1 if word is None else word for word in own.word_ids]
            vectors.append(word_means(states, owners, len(run)))
    return list(torch.cat(vectors).split([len(words) for words in texts]))


@loaded_once
def _load() -> tuple[Tokenizer, Any]:
    tokenizer = Tokenizer.from_file(str(model_folder(MODEL, "tokenizer.json") / "tokenizer.json"))
    tokenizer.enable_truncation(512)
    tokenizer.enable_padding()
    return tokenizer, load_pretrained("BertModel", MODEL)
