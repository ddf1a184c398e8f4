import pytest

from cookref import CookrefError
from tests.reading.support import entries, texts

pytest.importorskip("cooklang")


def test_a_recipe_in_full(read):
    recipe = read(
        "---\ntitle: Soup\nlocale: en_GB\n---\n= Base\n\n> It keeps.\n\n"
        "Peel an @onion{1}(red) -- a comment\nand add @sea salt{1/2%tsp}. [- Or not. -]\n\n"
        "Fry the @onion and the @&sea salt{} in a #frying pan{} with @?thyme and "
        "@white wine|wine{} for ~frying{5%minutes}.",
        "a.cook",
    )
    assert (recipe.title, recipe.language) == ("Soup", "en")
    assert entries(recipe) == ["1 onion, red", "1/2 tsp sea salt", "thyme", "white wine"]
    assert texts(recipe) == [
        "Peel an onion and add sea salt.",
        "Fry the onion and the sea salt in a frying pan with thyme and white wine for 5 minutes.",
    ]


def test_a_mistake_names_its_line(read):
    with pytest.raises(CookrefError, match=r"a\.cook:3: not valid Cooklang: Division by zero"):
        read("Rühren.\n\nAdd @milk{1/0%l}.", "a.cook")
