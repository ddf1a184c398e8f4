import pytest
import torch

from cookref import CookrefError
from cookref.runtime.device import precision
from cookref.text.params import TextFeatureParams
from cookref.text.store import PIECES, read_text_features, write_text_features
from tests.support import SOUP, params

TEXT = params(TextFeatureParams, frozen_layers=1)


def test_features_name_their_precision_and_open_in_any(tmp_path, monkeypatch):
    write_text_features([SOUP], TEXT, tmp_path)
    (shard,) = tmp_path.glob("*.parquet")
    assert PIECES.made_by(shard) == f"{TEXT.encoder} layer 1 in {precision()}"
    monkeypatch.setenv("COOKREF_PRECISION", "float32")
    assert read_text_features(tmp_path, [SOUP], TEXT)[0].shape[1] == 768
    with pytest.raises(CookrefError, match=r"the model needs .* layer 2"):
        read_text_features(tmp_path, [SOUP], params(TextFeatureParams, frozen_layers=2))


def test_features_that_name_no_precision_still_open(tmp_path):
    vectors = torch.rand(1, 768).half()
    columns = {"video_id": [SOUP.id], "language": ["en"], "vector": vectors.numpy()}
    PIECES.write(tmp_path / "0000000.parquet", columns, f"{TEXT.encoder} layer 1")
    assert torch.equal(read_text_features(tmp_path, [SOUP], TEXT)[0], vectors)
