import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from cookref import Recipe, Step
from cookref.export.formats import render
from cookref.export.page import Exportable
from tests.support import LENTILS, SOUP, marked, run

MARKUP = ['"]; x --> y', "<b>a</b> &amp; \\N \\", "1) `*a*` #35; %% $$", "direction TB", "çöp & ß"]


def edges(recipe, format):
    text = render([Exportable(recipe)], format)
    labels = dict(re.findall(r'(\w+)[ (]*\[(?:label=)?"(.*?)(?: \(step \d\))?"', text))
    return [f"{labels[a]} > {labels[b]}" for a, b in re.findall(r"(\w+) -+> (\w+)", text)]


def with_markup(text):
    return Exportable(Recipe(text, (Step(text),)))


@pytest.mark.parametrize("format", ["mermaid", "dot"])
def test_two_branches_meet(format):
    assert edges(LENTILS, format) == [
        "onion > Dice", "Dice > fry", "red lentils > Add", "fry > Add", "rice > boil",
        "Add > Spoon", "boil > Spoon",
    ]  # fmt: skip


def test_an_entry_used_twice_is_one_node():
    recipe = marked("- {salt}", "[1 Add] {1a salt|i1}.", "[2 Add|<1] {2a more salt|i1}.")
    assert render([Exportable(recipe)], "dot").count('"salt"') == 1


def test_steps_stand_for_actions_where_there_are_none():
    assert edges(SOUP, "dot") == ["an onion > Peel", "Peel > Chop", "butter > Fry", "Chop > Fry"]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not on the PATH")
def test_graphviz_draws_markup_as_text():
    exportables = [*map(with_markup, MARKUP), Exportable(replace(SOUP, steps=()))]
    svg = ElementTree.fromstring(run("dot", "-Tsvg", input=render(exportables, "dot")))
    drawn = {node.text for node in svg.findall(".//{*}text")}
    assert drawn >= {*MARKUP, *(f"{text} (step 1)" for text in MARKUP)}


@pytest.mark.parametrize("text", MARKUP)
def test_mermaid_gets_markup_as_character_codes(text):
    label = re.search(r'subgraph r0\["(.*)"\]\n', render([with_markup(text)], "mermaid"))[1]
    assert re.fullmatch(r"([\w ,()]|#\d+;)+", label)
    assert not re.search(r"direction |^\d\)", label)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == text
