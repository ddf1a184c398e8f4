import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cookref.export.formats import render
from cookref.export.page import Exportable
from tests.support import marked, recipes_with_actions

ONION = "[1 Chop] {1a 2 large onions}."
DOUGH = "[1 Knead] {1a the dough}."
TEIG = "{1a Den Teig} [1 kneten]."
SOGAN = "{1a İki soğanı} [1 doğrayın]."


def said(recipe):
    return render([Exportable(recipe)], "text").splitlines()


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        ([ONION, "[2 Set aside|<1|z>1a]."], "Set [the chopped onions] aside."),
        ([DOUGH, "[2 Let rise|<1|z>1a]."], "Let [the kneaded dough] rise."),
        ([DOUGH, "Allow to [2 rest|<1|z>1a]."], "Allow [the kneaded dough] to rest."),
        ([ONION, "[2 Chop|<1] {2a them|p|>1a} again."], "Chop [the onions] again."),
        (["[1 Beat] {1a three eggs}.", "[2 Salt|<1|z>1a]."], "Salt [the beaten eggs]."),
        (["[1 Throw] {1a a carrot} in.", "[2 Taste|<1] {2a it|p|>1a}."], "Taste [the carrot]."),
        (["[1 Add] {1a 2 cups of rice}.", "[2 Stir|<1|z>1]."], "Stir [the rice]."),
        (["[1 Peel] {1a the apples} and [2 dice|<1|z>1a]."], "Peel the apples and dice."),
        ([ONION, "[2 Rinse|<1|z>1a] and [3 drain|<2|z>2z]."], "Rinse [the chopped onions] and drain."),
        ([DOUGH, "[2 Wait|<1] until {2a it|p|>1a}'s soft."], "Wait until it's soft."),
        ([ONION, "[2 Wait|<1] until {2a it|p|>1a} is soft."], "Wait until it is soft."),
        (["[1 Grease] {1a a tin|t} with {1b butter}.", "[2 Line|<1|z>1]."], "Line [the tin]."),
        (
            ["[1 Heat] {1a oil}.", "[2 Add|<1] {2a 2 carrots}, {2b a leek} and {2c salt}.", "[3 Stir|<2|z>2]."],
            "Stir [the carrots and the leek].",
        ),
        (
            ["[1 Mix] {1a water}, {1b salt} and {1c 500 g flour}.", "[2 Cover|<1|z>1]."],
            "Cover [the flour mixture].",
        ),
        (
            ["[1 Add] {1a oil}, {1b onions}, {1c leeks}, {1d lentils} and {1e stock}.", "[2 Simmer|<1|z>1]."],
            "Simmer [the lentil mixture].",
        ),
        (
            ["[1 Mix] {1a flour} and {1b milk}.", "[2 Rest|<1] {2a the batter|>1}.", "[3 Add|<2] {3a apples}.", "[4 Bake|<3|z>3]."],
            "Bake [the batter].",
        ),
        (["[1 Mix] {1a flour} and {1b milk}.", "{x The batter|>1} is thin.", "[2 Stir|<1|z>1]."], "Stir [the batter]."),
        (["[1 Work] {1a flour} and {1b eggs} into a firm dough.", "[2 Chill|<1|z>1]."], "Chill [the dough]."),
        (
            ["[1 Season] {1a the chicken} with {1b salt} and {1c lemon}.", "[2 Fry|<1|z>1] in {2a butter}.", "[3 Serve|<2|z>2]."],
            "Serve [the fried chicken].",
        ),
        (
            ["[1 Brown] {1a the beef} in {1b oil}.", "[2 Remove|<1|z>1a].", "[3 Add|<2] {3a leeks}.", "[4 Stir|<3|z>3]. [5 Return|<2,4] {5a the beef|>2z}."],
            "Stir [the leeks]. Return the beef.",
        ),
        (
            ["[1 Boil] {1a pasta}.", "[2 Add|<1] {2a cheese} and [3 stir|<2] {3a it|p|>2a} in.", "[4 Serve|<3|z>3]."],
            "Serve [the pasta and the cheese].",
        ),
        (
            ["- 2 {carrots}", "- 1 {leek}", "[1 Wash] {1a the vegetables|i1,2}."],
            "Wash the vegetables [the carrots and the leek].",
        ),
        (
            ["- {peas}", "- {leeks}", "- {kale}", "- {corn}", "[1 Add] {1a the vegetables|i1,2,3,4}. [2 Stir|<1|z>1a]."],
            "Add the vegetables. Stir [the vegetables].",
        ),
    ],
)  # fmt: skip
def test_english(lines, last):
    assert said(marked(*lines))[-1] == last


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        ([TEIG, "Dann 30 Minuten [2 ruhen lassen|<1|z>1a]."], "Dann [den Teig] 30 Minuten ruhen lassen."),
        ([TEIG, "{2a Den Ofen|t} [2 heizen] und kurz [3 backen|<1|z>1a]."], "Den Ofen heizen und [den Teig] kurz backen."),
        ([TEIG, "Wenn es klingelt, kurz [2 wenden|<1|z>1a]."], "Wenn es klingelt, [den Teig] kurz wenden."),
        ([TEIG, "[2 Backen|<1|z>1a] Sie kurz."], "Backen Sie [den Teig] kurz."),
        ([TEIG, "[2 Warten|<1], bis {2a er|p|>1a} aufgeht."], "Warten, bis [der Teig] aufgeht."),
        (["{1a 2 EL Öl} [1 erhitzen].", "{2a Fleisch} {2b darin|p|>1a} [2 anbraten|<1]."], "Fleisch [im Öl] anbraten."),
        (["Mit {1a zwei Eiern} [1 beginnen].", "Dann [2 quirlst|<1] du {2a sie|p|>1a}."], "Dann quirlst du [die Eier]."),
        (["{1a Mehl}, {1b Salz} und {1c Milch} [1 mischen].", "Dann [2 kühlen|<1|z>1]."], "Dann [die Mehlmischung] kühlen."),
        (["{1a Mehl} und {1b Milch} zu einem Teig [1 kneten].", "Dann [2 kühlen|<1|z>1]."], "Dann [den Teig] kühlen."),
    ],
)  # fmt: skip
def test_german(lines, last):
    assert said(marked(*lines, language="de"))[-1] == last


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        ([SOGAN, "Sonra beş dakika [2 kavurun|<1|z>1a]."], "Sonra [soğanı] beş dakika kavurun."),
        ([SOGAN, "{2a Yağı} [2 ısıtıp] iyice [3 kavurun|<1,2|z>1a]."], "Yağı ısıtıp [soğanı] iyice kavurun."),
        ([SOGAN, "{2a Tuzu} {2b üzerine|p|>1a} [2 serpin|<1]."], "Tuzu [soğanın] üzerine serpin."),
        (["{1a Ispanaktan} [1 alın].", "{2a Onu|p|>1a} [2 yıkayın|<1]."], "[Ispanağı] yıkayın."),
        (["{1a Unu} {1b sütle} [1 çırpın].", "Sonra [2 pişirin|<1|z>1]."], "Sonra [un karışımını] pişirin."),
    ],
)  # fmt: skip
def test_turkish(lines, last):
    assert said(marked(*lines, language="tr"))[-1] == last


def test_another_language_repeats_its_own_words():
    recipe = marked("[1 Pelez] {1a la pomme}.", "[2 Coupez|<1|z>1a].", language="fr")
    assert said(recipe)[-1] == "Coupez [la pomme]."


@pytest.mark.parametrize(
    ("score", "last"), [(0.59, "Fry them."), (0.6, "Fry [the chopped onions].")]
)
def test_an_unsure_link_leaves_the_words(score, last):
    recipe = marked(ONION, "[2 Fry|<1] {2a them|p|>1a}.")
    them = recipe.steps[1].mentions[0]
    scored = replace(them, antecedents=(replace(them.antecedents[0], score=score),))
    assert said(recipe.with_mentions([scored]))[-1] == last


@settings(deadline=None)
@given(recipes_with_actions(), st.sampled_from(["en", "de", "tr", None]))
def test_only_pronouns_are_ever_taken_out(recipe, language):
    for step, line in zip(recipe.steps, said(replace(recipe, language=language)), strict=True):
        kept = list(step.text)
        for mention in step.mentions:
            if mention.kind == "pronoun":
                kept[mention.start : mention.end] = " " * (mention.end - mention.start)
        letters = iter(line)
        assert all(letter in letters for letter in re.sub(r"\s", "", "".join(kept)))
