"""MMAR's figure 7: gold mentions among wrong spans, before and after training.

python -m experiments.tsne OUT.png, after `dvc repro`.
"""

from pathlib import Path

import torch
import typer
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from torch import Tensor

from cookref.corpus.store import read_corpus
from cookref.link.batch import Batch
from cookref.link.examples import FeatureStores
from cookref.resolve.model import JointModel
from cookref.resolve.model_folder import load_model
from cookref.text.checkpoint import Checkpoint
from stages._stage import CORPUS, FEATURES, MODEL

_RECIPES = 3


@torch.no_grad()
def span_vectors(model: JointModel, batch: Batch) -> tuple[Tensor, Tensor]:
    """Every candidate span's vector, and whether it is a gold mention."""
    words = model.encode(batch)
    detection = model.detect(words, batch)
    index, exists = detection.find(batch.given_mentions)
    is_gold = torch.zeros_like(detection.mean_logits, dtype=torch.bool).index_fill(
        0, index[exists], True
    )
    return model.span_vectors(words, detection.candidates).cpu(), is_gold.cpu()


def main(out: Path) -> None:
    trained = load_model(MODEL)
    torch.manual_seed(0)
    untrained = JointModel(trained.config, Checkpoint(trained.config.text_features.encoder))
    models = {
        "before training": untrained.to(trained.language_means.device).eval(),
        "after training": trained,
    }
    corpus = read_corpus(CORPUS / "recipes").filmed()
    dev = corpus.split("dev")
    languages = sorted({str(recipe.language) for recipe in dev})
    figure = Figure(figsize=(3.2 * len(languages), 6), layout="constrained")
    for column, language in zip(
        figure.subplots(2, len(languages), squeeze=False).T, languages, strict=True
    ):
        recipes = [recipe for recipe in dev if recipe.language == language][:_RECIPES]
        batch = Batch(FeatureStores(FEATURES).examples(recipes, corpus.conventions, trained.config))
        for axes, (name, model) in zip(column, models.items(), strict=True):
            vectors, is_gold = span_vectors(model, batch)
            points = TSNE(random_state=0, perplexity=20).fit_transform(vectors.numpy())
            axes.scatter(*points[~is_gold].T, s=5, c="lightcoral", label="wrong span")
            axes.scatter(*points[is_gold].T, s=14, c="darkgreen", label="gold mention")
            axes.set(title=f"{language}, {name}", xticks=[], yticks=[])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(out, dpi=90)


if __name__ == "__main__":
    typer.run(main)
