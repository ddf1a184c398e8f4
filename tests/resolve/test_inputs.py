"""What `resolve` takes from Python, and the language that it gives a recipe."""

import pandas as pd
import pytest

from cookref import CookrefError, Recipe, Step

STEPS = ["Peel an onion.", "Chop it."]


def texts(recipe):
    return [step.text for step in recipe.steps]


@pytest.fixture
def soup(tmp_path):
    path = tmp_path / "soup.md"
    path.write_text("## Ingredients\n- 1 onion\n## Method\n1. Peel an **onion**.\n2. Chop it.")
    return path


def test_a_path_is_read_as_a_file(resolver, soup):
    result = resolver.resolve(soup)
    assert (result.id, texts(result), result.ingredients[0].text) == ("soup", STEPS, "1 onion")
    assert resolver.resolve_batch([soup, STEPS])[0] == result


def test_a_string_gives_its_ingredient_list(resolver, soup):
    assert resolver.resolve(soup.read_text()).ingredients[0].text == "1 onion"


def test_a_path_must_lead_to_one_recipe(resolver, soup):
    with pytest.raises(CookrefError, match=r"stew\.md: no such file"):
        resolver.resolve(soup.with_name("stew.md"))
    soup.with_name("stew.md").write_text("Stir.")
    with pytest.raises(CookrefError, match=r"holds 2 recipes\. Pass cookref\.read\(path\)"):
        resolver.resolve(soup.parent)


def test_a_string_that_names_a_file_is_neither_opened_nor_resolved(resolver, soup, monkeypatch):
    monkeypatch.chdir(soup.parent)
    for name in (str(soup), "soup.md", "soup.md\n"):
        with pytest.raises(CookrefError, match=r"names a file.* Pass Path\('.*soup\.md'\)"):
            resolver.resolve(name)
    assert texts(resolver.resolve(["soup.md"])) == ["soup.md"]


@pytest.mark.parametrize("text", ["Stir " + "well " * 900, "Stir.\0"], ids=["long", "zero"])
def test_a_line_that_can_be_no_file_name_is_a_recipe(resolver, text):
    assert len(resolver.resolve(text).steps) == 1


@pytest.mark.parametrize("kind", [tuple, iter, pd.Series])
def test_steps_come_in_any_sequence(resolver, kind):
    assert texts(resolver.resolve(kind([STEPS[0], Step(STEPS[1])]))) == STEPS


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([STEPS], "Step 1 is of type list.* several recipes to resolve_batch"),
        ([Recipe("a", (Step("Stir."),))], "Step 1 is of type Recipe.* resolve_batch"),
        (["Stir.", None], "Step 2 is of type NoneType. Pass each step as a str or a Step.$"),
        (None, "type NoneType. Pass its text as a str"),
        (3, "type int"),
        (b"Stir.", "type bytes"),
        ({"steps": STEPS}, "type dict"),
        (set(STEPS), "type set"),
        (pd.DataFrame({"steps": STEPS}), "type DataFrame"),
        ([], "no steps"),
    ],
)
def test_a_wrong_type_is_told_what_to_pass(resolver, value, message):
    with pytest.raises(CookrefError, match=message):
        resolver.resolve(value)


def test_a_batch_takes_lists(resolver, soup):
    for value in ("Stir.", soup, Recipe("a", (Step("Stir."),)), None):
        with pytest.raises(CookrefError, match="resolve_batch takes a list of recipes"):
            resolver.resolve_batch(value)
    with pytest.raises(CookrefError, match=r"videos is of type str\. Pass a list"):
        resolver.resolve_batch([STEPS], "a.mp4")
    with pytest.raises(CookrefError, match=r"A video cannot be of type list\. Pass its path"):
        resolver.resolve(STEPS, ["a.mp4"])


@pytest.mark.parametrize("text", ["a" * 2_000_001, "a\n" * 40_001], ids=["characters", "lines"])
def test_a_string_is_measured_before_it_is_parsed(resolver, text, monkeypatch):
    monkeypatch.setattr("cookref.reading.recipe_files.read_plain", None)
    with pytest.raises(CookrefError, match="over the limit of 2,000,000 characters"):
        resolver.resolve(text)


@pytest.mark.parametrize(
    ("language", "steps"),
    [
        ("fr", ["Épluchez un oignon.", "Hachez-le finement."]),
        ("es", ["Pela una cebolla.", "Córtala en trozos pequeños."]),
    ],
)
def test_a_language_that_the_model_was_not_trained_on(resolver, language, steps):
    result = resolver.resolve(steps)
    assert result.language == language
    assert result == resolver.resolve(Recipe("recipe", tuple(map(Step, steps)), language))


@pytest.mark.parametrize("code", ["eng", "en-US"])
def test_a_given_language_is_normalised(resolver, code):
    assert resolver.resolve(Recipe("a", (Step("Stir."),), code)).language == "en"
