"""Making a recipe of captions that have no punctuation."""

import torch

from cookref.link.batch import Batch, Example
from cookref.link.network import Network
from cookref.recipe.records import Recipe
from cookref.recipe.transcript import Transcript
from cookref.speech.sentence_cuts import in_sentences, running_on
from cookref.text.document import DocumentReader
from cookref.text.encoder import FrozenEncoder


@torch.no_grad()
def with_sentences(
    recipe: Recipe, model: Network, reader: DocumentReader, encoder: FrozenEncoder
) -> Recipe:
    """Any other recipe stays as it is, as all do for a model that has heard no speech."""
    if not (isinstance(recipe, Transcript) and model.listener):
        return recipe
    text = running_on(recipe)
    document = reader.read(text)
    (pieces,) = encoder.encode([document])
    logits = model.listener.end_logits(Batch([Example(text, document, pieces)]))
    return in_sentences(recipe, document.words, logits.cpu().numpy())
