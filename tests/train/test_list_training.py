from cookref.corpus.loading import load_corpus
from cookref.corpus.model_labelled import WRITTEN
from cookref.evaluate.links import count
from cookref.link.batch import Example
from cookref.link.decoding import link_recipes
from cookref.resolve.model_folder import load_model
from cookref.store.shipped import SHIPPED_MODEL
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader
from cookref.text.encoder import FrozenEncoder
from cookref.train.list_training import train_entries
from cookref.train.params import TrainParams
from tests.support import links, params


def test_new_heads_learn_the_list_and_change_no_link():
    model = load_model(SHIPPED_MODEL)
    text = model.config.text_features
    recipes = [own for own in load_corpus([WRITTEN]).split("train") if own.ingredients][:12]
    documents = list(map(DocumentReader(text.encoder).read, recipes))
    pieces = FrozenEncoder(Checkpoint(text.encoder), text.frozen_layers).encode(documents)
    examples = [
        Example(*own, None, "actions") for own in zip(recipes, documents, pieces, strict=True)
    ]
    before = [own.recipe for own in link_recipes(model, examples, True)]
    train_entries(model, examples, params(TrainParams, batch_recipes=2))
    after = [own.recipe for own in link_recipes(model, examples, True)]

    def entries(recipes):
        return [
            (r.id, m.id, entry) for r in recipes for _, m in r.mentions() for entry in m.entries
        ]

    assert list(map(links, after)) == list(map(links, before))
    assert count(entries(recipes), entries(after)).f1 > 60
