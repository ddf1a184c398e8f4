import io
import itertools
import sys
from dataclasses import replace

import pytest
import udapi
from hypothesis import given, settings
from hypothesis import strategies as st
from udapi.block.read.conllu import Conllu
from udtools.validator import Validator

from cookref import Antecedent, Mention, Recipe, Step
from cookref.export.dataframe import to_table
from cookref.export.format_names import SUFFIXES
from cookref.export.formats import render
from cookref.export.page import Exportable
from cookref.recipe.flow import with_ingredients
from tests.support import LENTILS, SOUP, marked, recipes, recipes_with_actions


def exported(recipe, format):
    return render([Exportable(with_ingredients(recipe))], format)


def step(text, *mentions):
    """Mentions are (id, kind, words, antecedents...); the verb is the first word."""
    own = (
        Mention(
            id,
            kind,
            text.index(words),
            text.index(words) + len(words),
            tuple(to),
            is_food="bowl" not in words,
        )
        for id, kind, words, *to in mentions
    )
    return Step(text, tuple(own), verb=(0, len(text.split()[0])))


def test_steps_stand_alone():
    assert (
        exported(SOUP, "text")
        == "Peel an onion.\nChop [the peeled onion].\nFry [the chopped onion] in butter.\n"
    )


def test_a_mixture_lists_its_foods_but_not_its_bowl():
    steps = (
        step("Put flour in a bowl.", ("a", "nominal", "flour"), ("b", "nominal", "a bowl")),
        step("Add eggs.", ("c", "nominal", "eggs")),
        step(
            "Whisk the mixture.",
            ("d", "nominal", "the mixture", Antecedent(step=0), Antecedent(step=1)),
        ),
    )
    assert with_ingredients(Recipe("r", steps)).steps[2].mentions[0].ingredients == (
        "flour",
        "eggs",
    )
    assert exported(Recipe("r", steps, "en"), "text").endswith(
        "Whisk the mixture [the flour and the eggs].\n"
    )


def test_nested_mentions_are_replaced_once():
    to_lemon = Antecedent("a", None, "coreference")
    steps = (
        step("Halve the lemon.", ("a", "nominal", "the lemon")),
        step(
            "Squeeze its juice.",
            ("b", "pronoun", "its juice", to_lemon),
            ("c", "pronoun", "its", to_lemon),
        ),
    )
    assert exported(Recipe("r", steps, "en"), "text").splitlines()[1].count("lemon") == 1


def test_the_object_goes_first_where_the_verb_is_last():
    zero = Mention("b", "zero", 7, 15, (Antecedent("a"),))
    steps = (
        Step("Soğanı soyun.", (Mention("a", "nominal", 0, 6),)),
        Step("Tavada kızartın.", (zero,)),
    )
    assert exported(Recipe("r", steps, "tr"), "text").splitlines()[1] == "[Soğanı] Tavada kızartın."


def test_a_turkish_verb_alone_follows_its_object():
    zero = Mention("b", "zero", 0, 8, (Antecedent("a"),))
    steps = Step("Soğanı soyun.", (Mention("a", "nominal", 0, 6),)), Step("Doğrayın.", (zero,))
    assert exported(Recipe("r", steps, "tr"), "text").splitlines()[1] == "[Soğanı] Doğrayın."


def read_by_udapi(text):
    document = udapi.Document()
    Conllu(filehandle=io.StringIO(text)).apply_on_document(document)
    return document


def test_udapi_reads_empty_nodes_and_bridges():
    mentions = read_by_udapi(exported(SOUP, "conllu")).coref_mentions
    bridges = [
        (m.words[0].is_empty(), [w.form for w in link.target.mentions[0].words], link.relation)
        for m in mentions
        for link in m.bridging
    ]
    assert bridges == [
        (False, ["an", "onion"], "nearidentity"),
        (True, ["Chop", "it", "."], "bridging"),
    ]


@given(recipes())
def test_udapi_finds_every_mention_of_any_recipes(recipe):
    document = read_by_udapi(render([Exportable(recipe)] * 2, "conllu"))
    found = [m for m in document.coref_mentions if m.entity.etype == "object"]
    spelt = sorted("".join(w.form for w in m.words if not w.is_empty()) for m in found)
    expected = [
        "" if m.kind == "zero" else recipe.steps[n].phrase(m).replace(" ", "")
        for n, m in recipe.mentions()
    ]
    assert spelt == sorted(expected * 2)


def test_actions_are_events_whose_inputs_are_bridges():
    def words(mention):
        return " ".join(word.form for word in mention.words)

    mentions = read_by_udapi(exported(LENTILS, "conllu")).coref_mentions
    bridges = [
        (words(m), words(b.target.mentions[0]), b.relation) for m in mentions for b in m.bridging
    ]
    assert [pair for *pair, relation in bridges if relation == "input"] == [
        ["fry", "Dice"], ["Add", "fry"], ["Spoon", "Add"], ["Spoon", "boil"],
    ]  # fmt: skip
    assert ("it", "Spoon", "bridging") in bridges


def test_a_mentions_head_is_its_noun_and_hangs_on_its_verb():
    recipe = marked("[1 Halve] {1a a ripe lemon} and [2 add] {2a the juice of a lime}.")
    mentions = read_by_udapi(exported(recipe, "conllu")).coref_mentions
    heads = [(m.head.form, m.head.parent.form) for m in mentions if m.entity.etype == "object"]
    assert heads == [("lemon", "Halve"), ("juice", "add")]


@pytest.fixture(scope="module")
def validate(tmp_path_factory):
    """The official validator's format checks, which are its first two levels."""
    path = tmp_path_factory.mktemp("conllu") / "recipes.conllu"

    def validate(*recipes):
        path.write_text(render(list(map(Exportable, recipes)), "conllu"), "utf-8")
        report = io.StringIO()
        validator = Validator(lang="ud", level=2, check_coref=True, output=report)
        assert validator.validate_files([str(path)]).passed(), report.getvalue()

    return validate


@settings(deadline=None, max_examples=40)
@given(recipes() | recipes_with_actions())
def test_the_official_validator_passes_any_recipes(validate, recipe):
    validate(recipe, LENTILS, SOUP)


def test_the_official_validator_passes_odd_text(validate):
    odd = marked("[1 Saute\u0301] {1a 2\u00a0leeks}\t now ", " ", "[2 Stir|<1|z>1]")
    validate(odd, Recipe("blank", (Step(" "),)))


def test_the_terminal_shows_the_list_and_what_each_action_takes_up():
    lines = exported(LENTILS, "terminal").splitlines()
    assert lines[1:9] == [
        "   - 1 large onion, diced",
        "   - 200 g red lentils",
        "   - 1 cup rice",
        "  1. Dice the onion and fry it in a pan.",
        "       Dice",
        "         the onion → onion (ingredient list)",
        "       fry ← Dice (step 1)",
        "         it → the onion (step 1) near-identity  [onion]",
    ]
    assert lines[-1] == "       it → the result of step 3  [onion, red lentils, rice]"


def test_the_table_has_every_action():
    recipe = marked("[1 Boil] {1a rice}, [2 stirring|<1], then [3 drain|<2|z>2].")
    table = to_table([recipe]).fillna({"antecedent_action": ""})
    assert table[["kind", "verb", "inputs", "antecedent_action"]].values.tolist() == [
        ["nominal", "Boil", (), ""],
        ["zero", "drain", ("2",), "2"],
        ["action", "stirring", ("1",), ""],
    ]


def endless(steps):
    """Each step adds a new food to one pot."""
    lines = (f"[{n} Mix|<{n - 1}|z>{n - 1}] with {{{n}a food{n}}}." for n in range(1, steps))
    return marked("[0 Boil] {0a water}.", *lines)


def test_the_terminal_cuts_long_lists_of_foods():
    assert exported(endless(50), "terminal").endswith("food4 and 44 more]\n")


@pytest.mark.parametrize("format", SUFFIXES)
def test_work_grows_with_the_number_of_steps_and_no_faster(format):
    def lines_run(steps):
        exportable, counter = Exportable(endless(steps)), itertools.count()

        def trace(*_):
            next(counter)
            return trace

        sys.settrace(trace)
        try:
            render([exportable], format)
        finally:
            sys.settrace(None)
        return next(counter)

    render([Exportable(endless(2))], format)
    assert lines_run(2000) < 15 * lines_run(200)


@pytest.mark.parametrize("format", SUFFIXES)
@settings(deadline=None, max_examples=30)
@given(recipes() | recipes_with_actions(), st.sampled_from(["en", "de", "tr", "fr", None]))
def test_any_recipe_exports(format, recipe, language):
    assert exported(replace(recipe, language=language), format)


def test_markup_and_escape_codes_stay_text_in_the_terminal():
    recipe = replace(SOUP, id="\x1b]0;x\x07", steps=(Step("[bold]Stir[/] \x1b[2J :smile:"),))
    for format in ("terminal", "text", "conllu"):
        assert "[bold]Stir[/]" in exported(recipe, format)
        assert "\x1b" not in exported(recipe, format)
