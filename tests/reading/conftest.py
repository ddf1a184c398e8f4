import pytest

import cookref


@pytest.fixture
def read(tmp_path):
    def read(content, name="recipe.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (recipe,) = cookref.read(tmp_path / name)
        return recipe

    return read
