import io
from dataclasses import replace

import udapi
from hypothesis import given
from udapi.block.read.conllu import Conllu

from cookref import Antecedent, Mention, Recipe, Step
from cookref.export.formats import render
from cookref.export.page import Sheet
from cookref.recipe.flow import with_ingredients
from tests.support import SOUP, recipes


def exported(recipe, format):
    return render([Sheet(with_ingredients(recipe))], format)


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
    assert exported(Recipe("r", steps, "en"), "text").endswith("Whisk the mixture [flour, eggs].\n")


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
        (False, ["an", "onion"], "near_identity"),
        (True, ["Chop", "it", "."], "bridging"),
    ]


@given(recipes())
def test_udapi_finds_every_mention_of_any_recipes(recipe):
    document = read_by_udapi(render([Sheet(recipe)] * 2, "conllu"))
    found = [m for m in document.coref_mentions if m.entity.etype == "object"]
    spelt = sorted("".join(w.form for w in m.words if not w.is_empty()) for m in found)
    expected = [
        "" if m.kind == "zero" else recipe.steps[n].phrase(m).replace(" ", "")
        for n, m in recipe.mentions()
    ]
    assert spelt == sorted(expected * 2)


def test_markup_and_escape_codes_stay_text_in_the_terminal():
    recipe = replace(SOUP, id="\x1b]0;x\x07", steps=(Step("[bold]Stir[/] \x1b[2J :smile:"),))
    for format in ("terminal", "text", "conllu"):
        assert "[bold]Stir[/]" in exported(recipe, format)
        assert "\x1b" not in exported(recipe, format)
