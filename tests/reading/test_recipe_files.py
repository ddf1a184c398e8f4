import contextlib
import json
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cookref import CookrefError, Segment
from cookref.export.vtt import to_vtt
from cookref.reading.recipe_files import parse_recipes, read_string, recipe_files
from cookref.text.sentences import split_sentences
from tests.reading.support import STEPS, texts
from tests.support import SOUP

LINES = "\n".join(STEPS)
INGREDIENTS = "1 onion\n2 tbsp. butter\nsalt"


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        " ".join(STEPS),
        "\ufeff" + "\r\n\r\n".join(STEPS) + "\r\n",
        "\r".join(STEPS),
        "  Peel\u00a0an  onion. \n\tChop it.\n\n\nFry in butter.",
        "1. Peel an onion.\n2) Chop it.\n3 - Fry in butter.",
        "1. Peel an onion. 2. Chop it. 3. Fry in butter.",
        "- Peel an onion.\n* Chop it.\n•Fry in butter.",
        "Step 1\nPeel an onion.\n\nStep 2: Chop it.\n\n3. Adım: Fry in butter.",
        f"Onion soup\n{LINES}",
        f"Onion soup\n==========\n\n{' '.join(STEPS)}",
        f"Onion soup\nServes: 4\n\n{INGREDIENTS}\n\n{LINES}",
        f"Onion soup\nIngredients:\n{INGREDIENTS}\n{LINES}",
        f"ZWIEBELSUPPE\n\nZUTATEN\n{INGREDIENTS}\n\nZUBEREITUNG\n{LINES}",
        f"# Soup\nWe love it.\n## Ingredients\n- onion\n## Method\n{LINES}\n## Notes\nIt keeps.",
        "Soup\n\n- onion\n- butter\n\n1. Peel an onion.\nTo finish:\n2. Chop it.\n3. Fry in butter.",
        f"Soup\n\n- onion\n- butter\n\n{LINES}",
    ],
)
def test_a_recipe_as_people_type_it(read, text):
    assert texts(read(text)) == STEPS


@pytest.mark.parametrize(
    "steps",
    [
        ["2 Eier aufschlagen", "200 g Mehl zugeben", "Rühren"],
        ["1.5 cups of milk go in.", "Stir. Then wait."],
        ["Stir"],
        ["Add the following:", "salt and pepper"],
        ["3-4 eggs go in.", "Stir."],
        ["Preheat the oven", "Peel an onion.", "Chop it"],
    ],
)
def test_no_step_is_taken_for_a_title_or_an_ingredient(read, steps):
    assert texts(read("\n".join(steps))) == steps


def test_a_wrapped_paragraph_is_split_at_its_sentences(read):
    text = "Peel a large onion with a sharp knife and then\nchop it finely. Fry in butter until it is golden.\nServe."
    assert texts(read(text))[0] == "Peel a large onion with a sharp knife and then chop it finely."


@pytest.mark.parametrize(
    "sentences",
    [
        [
            "Add 1.5 cups of milk.",
            "Cook for approx. 5 min. in a pan.",
            "Wait 5 min.",
            "Bake at 350 F.",
            "Serve!",
        ],
        [
            "Gemüse, z. B. Karotten, schälen.",
            "Ca. 5 Min. kochen.",
            "1 Pck. Zucker zugeben.",
            "2 Eier zugeben.",
        ],
        ["Soğanı soyun.", "5 dk. pişirin.", "Doğrayın."],
        ["peel it.", "add 2 tsp. Dijon mustard, e.g. a mild one.", "stir."],
        ["Set the grill to max.", "Add the rice.", "Boil for 5 minutes max.", "Drain."],
        ["Bei max. Hitze garen.", "1 gr. Zwiebel zugeben.", "Max. 5 Minuten kochen."],
        [
            "Auf der 2. Schiene backen.",
            "Am 3. Tag 1 Ltr. Sud zugeben.",
            "Herd auf Stufe 2.",
            "Warten.",
        ],
        ["COOK APPROX. 5 MIN. IN BUTTER.", "STIR."],
    ],
)
def test_abbreviations_end_no_sentence(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252", "cp1254"])
def test_other_encodings_are_named_and_not_guessed(read, encoding):
    with pytest.raises(CookrefError, match=r"recipe\.txt:\d+: .*Save it again as UTF-8"):
        read(
            "Peel an onion.\nChop it.".encode(encoding)
            if "16" in encoding
            else "Süt".encode(encoding)
        )


def test_srt_and_webvtt(read):
    srt = "1\n00:00:01,000 --> 00:00:02,500\n<i>Peel an\nonion.</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nChop\n\n3\n00:00:04,000 --> 00:00:05,000\nit &amp; stir.\n"
    vtt = "WEBVTT\n\nNOTE a remark\n\nfirst\n00:01.000 --> 00:02.500 align:start\n<v Cook>Peel an onion.\n\n00:03.000 --> 00:05.000\nChop it & stir.\n"
    expected = [("Peel an onion.", Segment(1, 2.5)), ("Chop it & stir.", Segment(3, 5))]
    for recipe in (read(srt, "a.srt"), read(vtt, "a.vtt")):
        assert [(step.text, step.segment) for step in recipe.steps] == expected


def test_rolling_captions_give_each_line_once(read):
    text = (
        "WEBVTT\nKind: captions\n\n00:00:00.000 --> 00:00:02.000 align:start position:0%\n \n"
        "peel<00:00:00.500><c> an</c><00:00:01.000><c> onion</c>\n\n"
        "00:00:02.000 --> 00:00:02.010\npeel an onion\n \n\n"
        "00:00:02.010 --> 00:00:04.000\npeel an onion\nchop<00:00:02.500><c> it</c>\n\n"
        "00:00:04.000 --> 00:00:04.010\nchop it\n \n\n00:00:04.010 --> 00:00:06.000\nchop it\n[Music]\n"
    )
    assert texts(read(text, "a.en.vtt")) == ["peel an onion", "chop it"]


def test_a_bad_cue_time_names_its_line(read):
    with pytest.raises(CookrefError, match=r"a\.vtt:3: '00:7x' is not a time"):
        read("WEBVTT\n\n00:01.000 --> 00:7x\nStir.\n", "a.vtt")


@pytest.mark.parametrize(
    "instructions",
    [
        " ".join(STEPS),
        "<ol><li>" + "</li><li>".join(STEPS) + "</li></ol>",
        STEPS,
        [
            {
                "@type": "HowToSection",
                "name": "Soup",
                "itemListElement": [{"name": "Do", "text": s} for s in STEPS],
            }
        ],
    ],
)
def test_json_ld_alone_and_in_a_page(read, instructions):
    node = {
        "@type": "Recipe",
        "name": "Soup &amp; bread",
        "inLanguage": "en-GB\ud800",
        "recipeInstructions": instructions,
    }
    text = json.dumps({"@graph": [{"@type": "WebSite"}, node]})
    for recipe in (
        read(text, "a.json"),
        read(f'<html><script type="application/ld+json">{text}</script>', "a.html"),
    ):
        assert (recipe.title, recipe.language, texts(recipe)) == ("Soup & bread", "en", STEPS)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_corpus_file_with_any_line_ends(read, line_end):
    assert texts(read(to_vtt(SOUP).replace("\n", line_end), "soup.en.vtt")) == STEPS


def test_youcook2s_annotations(read):
    database = {"abc": {"annotations": [{"segment": [3, 9], "id": 0, "sentence": "stir"}]}}
    recipe = read(json.dumps({"database": database}), "a.json")
    assert (recipe.id, recipe.steps[0].text, recipe.steps[0].segment) == (
        "abc",
        "stir",
        Segment(3, 9),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Stir.\n" * 2001, "2,000 steps"),
        ("salt " * 1001, "1,000 words"),
        (("salt " * 999 + "\n") * 101, "100,000 words"),
        ("Stir.\n" * 40_001, "40,000 lines"),
        (" \n", "no steps"),
        ("Ingredients\n" + "- salt\n" * 201 + "Method\nStir.", "200 ingredients"),
        ("Ingredients\n- " + "salt " * 201 + "\nMethod\nStir.", "ingredient 1 .* 1,000 characters"),
        ("Stir.\n\n" + "[" * 2001, r"recipe\.txt:3: .* 2,000 marks"),
    ],
    ids=["steps", "step", "recipe", "lines", "empty", "list", "entry", "marks"],
)
def test_limits(read, text, message):
    with pytest.raises(CookrefError, match=message):
        read(text)


PIECES = [
    "\n",
    "\n\n",
    "1. ",
    "- ",
    "Stir",
    ".",
    " ",
    ":",
    "#",
    "Ingredients",
    "Method",
    "Step 1",
    "00:01.000",
    " --> ",
    "**",
    "{",
    '"',
    "²",
    *(
        "Note:",
        "Tips",
        "> ",
        "---",
        "|",
        "[",
        "](a)",
        "<br>",
        "<h2>",
        "  ",
        ",",
        "...",
        "♪",
        "(",
        ")",
    ),
    *(
        "Serves",
        "For the sauce",
        "2 eggs",
        "Ingredients: ",
        "# ",
        "title: ",
        "\n00:01.000 --> 00:02.000\n",
    ),
]


@given(
    st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["a.txt", "a.vtt", "a.json"])
)
def test_any_text_is_read_or_refused_but_never_crashes(text, name):
    with contextlib.suppress(CookrefError):
        for recipe in parse_recipes(text, PurePath(name)):
            assert all(step.text.strip() for step in recipe.steps)


def test_a_string_is_read_like_a_file():
    recipe = read_string("\ufeffIngredients\r- 1 onion\r\r" + "\r\n".join(STEPS), "mine")
    assert (recipe.id, texts(recipe), recipe.ingredients[0].text) == ("mine", STEPS, "1 onion")


@pytest.mark.parametrize("text", ["a" * 2_000_001, "a\r" * 40_001], ids=["characters", "lines"])
def test_a_string_is_measured_before_it_is_parsed(text):
    with pytest.raises(CookrefError, match="mine: it is over the limit of 2,000,000 characters"):
        read_string(text, "mine")


def test_the_files_that_a_source_stands_for(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("b.cook", "sub/a.SBV", ".hidden.md", "film.mp4"):
        (tmp_path / name).touch()
    assert recipe_files(tmp_path) == [tmp_path / "b.cook", tmp_path / "sub/a.SBV"]
    assert recipe_files(tmp_path / "b.cook") == [tmp_path / "b.cook"]
    with pytest.raises(CookrefError, match="no such file"):
        recipe_files(tmp_path / "c.md")


@pytest.mark.parametrize("piece", [".", "{", "[a](" + "x" * 900, "<!--", "(", " ", "0:0"])
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "Stir %s"),
        ("a.srt", "00:01.000 --> 00:02.000\nStir %s"),
        ("a.ass", "[Script Info]\n[Events]\nDialogue: 0,0:00:02.00,0:00:03.00,D,,0,0,0,,Stir %s"),
        ("a.html", "<p itemprop=recipeInstructions>Stir %s"),
    ],
)
def test_a_million_characters_of_one_mark_are_read_or_refused(name, form, piece):
    """At this size, a pattern that goes back over the text would run for hours."""
    with contextlib.suppress(CookrefError):
        (recipe,) = parse_recipes(form % (piece * (1_000_000 // len(piece))), PurePath(name))
        assert recipe.steps[0].text.startswith("Stir")
