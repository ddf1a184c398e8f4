import pytest
import torch
import torch.nn.functional as F
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel

from cookref import CookrefError, Recipe, Step
from cookref.runtime.device import precision
from cookref.runtime.hub import REVISIONS
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader
from cookref.text.encoder import FrozenEncoder
from tests.support import LENTILS, SOUP

XLM_R = "FacebookAI/xlm-roberta-base"
PLAIN = Recipe("soup", SOUP.steps)
TEXT = "peel an onion . chop it . fry in butter ."
PIECES = [0, 280, 583, 142, 98, 1830, 6, 5, 6, 82335, 442, 6, 5, 99539, 23, 125688, 6, 5, 2]


def test_token_ids_are_pinned():
    assert DocumentReader(XLM_R).read(SOUP).pieces.tolist() == PIECES


@pytest.mark.parametrize("name", [XLM_R, "google-bert/bert-base-cased"])
def test_packed_layers_equal_those_of_transformers(name, monkeypatch):
    monkeypatch.setenv("COOKREF_PRECISION", "float32")
    tokens = AutoTokenizer.from_pretrained(name, revision=REVISIONS[name])(
        TEXT, return_tensors="pt"
    )
    usual = AutoModel.from_pretrained(name, revision=REVISIONS[name], num_hidden_layers=3)
    reader = DocumentReader(name)
    documents = [reader.read(Recipe("other", (Step("Stir well"),))), reader.read(PLAIN)]
    assert documents[1].pieces.tolist() == tokens.input_ids[0].tolist()
    packed = FrozenEncoder(Checkpoint(name), 3).encode(documents)[1].float().cpu()
    torch.testing.assert_close(packed, usual(**tokens).last_hidden_state[0], atol=0.01, rtol=0.01)


def test_the_fastest_precision_keeps_the_vectors_in_any_batch(monkeypatch):
    documents = [DocumentReader(XLM_R).read(own) for own in (LENTILS, SOUP)]
    encoder = FrozenEncoder(Checkpoint(XLM_R), 8)
    together = torch.cat(encoder.encode(documents)).float()
    if precision() == "int8":  # Whole numbers add up the same in any order.
        alone = torch.cat([encoder.encode([own])[0] for own in documents]).float()
        assert torch.equal(together, alone)
    monkeypatch.setenv("COOKREF_PRECISION", "float32")
    exact = torch.cat(FrozenEncoder(Checkpoint(XLM_R), 8).encode(documents)).float()
    # XLM-R's vectors all point much the same way, so a plain cosine would hide the error.
    similarity = F.cosine_similarity(together - exact.mean(0), exact - exact.mean(0))
    assert similarity.mean() > 0.995 and similarity.min() > 0.97


def test_a_checkpoint_in_spanberts_format_loads(tmp_path):
    words = ["[UNK]", "[CLS]", "[SEP]", *dict.fromkeys(TEXT.split())]
    config = BertConfig(
        vocab_size=len(words), hidden_size=24, num_hidden_layers=1, intermediate_size=8
    )
    model = BertModel(config).eval()
    config.save_pretrained(tmp_path)
    torch.save(
        {f"bert.{k}": v for k, v in model.state_dict().items()}, tmp_path / "pytorch_model.bin"
    )
    (tmp_path / "vocab.txt").write_text("\n".join(words))
    document = DocumentReader(str(tmp_path)).read(PLAIN)
    ours = FrozenEncoder(Checkpoint(str(tmp_path)), 1).encode([document])[0].float().cpu()
    torch.testing.assert_close(
        ours, model(torch.tensor(document.pieces)[None])[0][0], atol=0.1, rtol=0.05
    )


def test_too_many_layers_are_refused():
    with pytest.raises(CookrefError, match="has 12 layers, not 13"):
        FrozenEncoder(Checkpoint(XLM_R), 13)


def test_windows_fit_the_encoder_and_lose_no_word():
    steps = [Step("stir the soup")] * 200 + [Step("salt, " * 450)]
    document = DocumentReader(XLM_R).read(Recipe("long", tuple(steps)))
    assert max(document.windows) <= 512 and sum(document.windows) == len(document.pieces)
    assert set(document.piece_words) == {-1, *range(len(document.words))}
