import html
import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cookref import CookrefError
from cookref.reading.schema_org import read_schema_org
from tests.reading.support import STEPS, entries, texts, times

LIST = ["1 onion", "20 g butter"]
RECIPE = {"@type": "Recipe", "recipeIngredient": LIST, "recipeInstructions": STEPS}
JSON = json.dumps(RECIPE)
ITEMS = "".join(f"<li>{step}</li>" for step in STEPS)
SHOWN = "<ul><li>1 onion</li><li>20 g butter</li></ul>"


def script(text):
    return f"<script type=application/ld+json>{text}</script>"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    monkeypatch.setattr(socket, "getaddrinfo", None)


@pytest.mark.parametrize(
    "instructions",
    [
        "1. Peel an onion. 2. Chop it. 3. Fry in butter.",
        "Peel an onion.\r\nChop it.\r\n\r\nTip: It stings.\r\nFry in butter.",
        "<p><strong>Base</strong></p><p>Peel an\nonion.</p><p>Chop&nbsp;it.<br>Fry in butter.</p>",
        [" ".join(STEPS)],
        "Peel an onion.Chop it., Fry in butter.",
        f"<ol>{ITEMS}</ol>",
        f"<ol data-show='width &lt; 9 &amp;&amp; count &gt; 2'>{ITEMS}</ol>",
        "".join(f"<div>{n}</div><div>{s}</div>" for n, s in enumerate(STEPS, 1)),
        "".join(f"<p><span class=step-number>{n}</span>{s}</p>" for n, s in enumerate(STEPS, 1)),
        ["&lt;p&gt;Peel an &lt;em&gt;onion&lt;/em&gt;.&lt;/p&gt;", "<h4>Board</h4>Chop&amp;#32;it. <img alt='A knife'>", "3. Fry in butter."],
        {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "name": "Next", "description": s} for s in STEPS]},
        "".join(f"<p><span class=number>{n}</span>{s[:-3]}<b>{s[-3:]}</b></p>" for n, s in enumerate(STEPS, 1)),
        ["Stap 1:", STEPS[0], "Stap 2:", *STEPS[1:]],
        ["Step 1", "Peel an onion.", "2. Chop it.", "For the pan:", "", None, ["Fry in butter."]],
        [{"@type": "HowToStep", "name": "Step", "text": " ", "description": step} for step in STEPS],
        [{"@type": "ListItem", "position": str(10 - n), "item": {"text": s}} for n, s in enumerate(STEPS[::-1])],
        [{"position": 1, "text": {"@value": step}} for step in STEPS],
        [
            {"@type": "HowToSection", "name": "Empty"},
            {"@type": "HowToStep", "itemListElement": [{"@type": "HowToDirection", "text": STEPS[0]}, {"@type": "HowToTip", "text": "It stings."}]},
            {"@type": "HowToSection", "name": "Pan", "itemListElement": {"schema:text": STEPS[1]}},
            {"name": STEPS[2]},
        ],
    ],
)  # fmt: skip
def test_instructions(read, instructions):
    assert texts(read(json.dumps({"recipeInstructions": instructions}), "a.json")) == STEPS


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("Cook <5 minutes at >90 C.", ["Cook <5 minutes at >90 C."]),
        ("1. Peel it 2. Chop it", ["Peel it", "Chop it"]),
        ("1. Heat to mark 2. Then bake.", ["Heat to mark 2.", "Then bake."]),
    ],
)
def test_signs_and_numbers_in_a_text(read, text, steps):
    assert texts(read(json.dumps({"recipeInstructions": text}), "a.json")) == steps


@pytest.mark.parametrize(
    "ingredients",
    [
        ["<b>For the pan:</b>", "▢ 1 <a href='a'>onion</a>", "", "20&amp;nbsp;g  butter"],
        "1 onion\n20 g butter",
        ["Ingredients for 2 servings", *LIST],
        "1 onion, 20 g butter",
        ["1  \r\nonion", "20\ng butter"],
        {"@type": "ItemList", "itemListElement": LIST},
        [{"value": 1, "name": "onion"}, {"value": "20", "unitText": "g", "name": "butter"}],
    ],
)
def test_ingredients(read, ingredients):
    assert entries(read(json.dumps(RECIPE | {"recipeIngredient": ingredients}), "a.json")) == LIST


def test_clip_offsets_as_sites_write_them(read):
    clips = [
        {"startOffset": "0"},
        {"startOffset": "PT1M", "endOffset": "1:30"},
        {"startOffset": 9, "endOffset": 1},
    ]
    steps = [{"text": text, "video": clip} for text, clip in zip(STEPS, clips, strict=True)]
    assert times(read(json.dumps({"recipeInstructions": steps}), "a.json")) == [
        (0, 60),
        (60, 90),
        None,
    ]


@pytest.mark.parametrize(
    "body",
    [
        script("") + script("{broken") + script(JSON),
        script(JSON) + script(JSON),
        script(json.dumps(RECIPE | {"recipeInstructions": None})) + script(JSON),
        script('// <![CDATA[\n{"@type": "WebSite"}\n// ]]>') + script(JSON),
        script(html.escape(JSON)),
        script(json.dumps(RECIPE | {"recipeInstructions": STEPS[:1]})) + f"<ol itemprop=recipeInstructions>{ITEMS}</ol>",
        script(json.dumps({"recipeIngredient": LIST})) + f"<div class=instructions><ol>{ITEMS}</ol></div>",
        script(json.dumps({"recipeInstructions": STEPS})) + f"<h2>Ingredients</h2>{SHOWN}",
        f"<nav><a href=a>Ingredients</a></nav><h2>Ingredients</h2>{SHOWN}<h2>Method</h2><ol>{ITEMS}</ol><p>Thanks for reading.</p>",
        f"<div><div><h3>Zutaten</h3></div>{SHOWN}</div><div><div><h3>Zubereitung</h3></div>{ITEMS}</div><p>Lecker.</p>",
        f"<p><b>Malzemeler:</b></p>{SHOWN}<p><b>Yapılışı:</b></p><p>{'<p>'.join(STEPS)}<h3>Okurlar</h3><p>Çok güzel.</p>",
        f"<div><b>Ingredients</b><br>{'<br>'.join(LIST)}<br><b>Directions</b><br>{'<br>'.join(STEPS)}</div>",
        "</body></html>" + script(JSON),
        "<div>" * 300 + script(JSON),
        script(f"/*<![CDATA[*/ {JSON}; /*]]>*/"),
        script(JSON[:-1] + ", // a comment\n}"),
        script(json.dumps({"recipeIngredient": LIST})) + script(json.dumps({"recipeInstructions": STEPS})),
        script(json.dumps({"recipeIngredient": LIST})) + f"<ol itemprop=recipeInstructions>{ITEMS}</ol>",
        "<div itemscope itemtype='http://schema.org/Recipe'><p itemprop=ingredients>1 <b>on</b>ion</p><meta itemprop=ingredients content='20 g butter'>"
        + "".join(f"<div itemprop=recipeInstructions itemscope itemtype='http://schema.org/HowToStep'><h3 itemprop=name>Do</h3><span itemprop=text>{s}</span></div>" for s in STEPS),
        "<div vocab='https://schema.org/' typeof=Recipe><li property=recipeIngredient>1\n   onion</li><li property=recipeIngredient><span>20 g</span>\n<span>butter</span></li>"
        + "".join(f"<p property='schema:recipeInstructions' typeof=HowToStep>{s}</p>" for s in STEPS),
        "<div itemscope><span itemprop=recipeIngredient>1\n onion</span><span itemprop=recipeIngredient>20 g butter</span>"
        f"<div itemprop=recipeInstructions><h2>Method</h2><ol>{ITEMS}</ol><script>ad()</script></div>",
    ],
)  # fmt: skip
def test_pages(read, body):
    recipe = read(f"<!-- saved --><html><body>{body}</body></html>", "a.html")
    assert (recipe.id, entries(recipe), texts(recipe)) == ("a", LIST, STEPS)


def test_a_known_site_needs_no_markup(read):
    page = (
        "<link rel=canonical href='https://www.paninihappy.com/soup/'><h1 class=entry-title>Soup</h1>"
        "<li class=ingredient>1 onion</li><li class=ingredient>20 g butter</li>"
        + ITEMS.replace("<li>", "<li class=instruction>")
    )
    recipe = read(page, "a.html")
    assert (entries(recipe), texts(recipe)) == (LIST, STEPS)
    with pytest.raises(CookrefError, match=r"a\.html: no recipe found.* Copy its recipe"):
        read(page.replace("paninihappy.com", "unknown.example"), "a.html")


@pytest.mark.parametrize(
    ("marked", "shown"),
    [
        ({"recipeInstructions": STEPS[:2]}, f"<ol>{ITEMS}</ol>"),
        ({"recipeIngredient": LIST[:1]}, SHOWN.replace("20 g", "<div>20 g</div>")),
        ({"recipeInstructions": ["Onion", "Pan"]}, f"<h2>Method</h2><ol>{ITEMS}</ol>"),
    ],
)
def test_the_page_completes_markup_that_is_cut_short(read, marked, shown):
    recipe = read(script(json.dumps(RECIPE | marked)) + shown, "a.html")
    assert (entries(recipe), texts(recipe)) == (LIST, STEPS)


def test_a_list_that_only_quotes_a_step_adds_nothing(read):
    comments = f"<ul><li>Why?</li>{ITEMS}<li>{'I liked it a lot. ' * 9}</li></ul>"
    assert texts(read(script(JSON) + comments, "a.html")) == STEPS


def test_a_known_site_mends_the_list_of_its_markup(read):
    page = (
        "<link rel=canonical href='https://www.paninihappy.com/soup/'>"
        "<li class=ingredient>1 onion</li><li class=ingredient>20 g butter</li>"
    )
    marked = script(json.dumps(RECIPE | {"recipeIngredient": "1 onion20 g butter"}))
    assert entries(read(page + marked, "a.html")) == LIST


def test_a_link_to_the_shopping_list_is_no_food(read):
    shown = SHOWN.replace("</li>", " <a href=# class=add-to-list>Add</a></li>")
    assert entries(read(f"<h2>Ingredients</h2>{shown}<h2>Method</h2>{ITEMS}", "a.html")) == LIST


def test_an_article_with_a_method_is_no_recipe(read):
    with pytest.raises(CookrefError, match="no recipe found"):
        read("<h2>Method</h2><p>We asked forty cooks.</p>", "a.html")


def test_steps_and_their_clips_by_reference(read):
    graph = [
        {"@type": ["Article", "Recipe"], "recipeInstructions": [{"@id": "#b"}, {"@id": "#a"}]},
        {"@id": "#a", "text": "Toast it.", "video": {"@id": "#late"}},
        {"@id": "#b", "text": "Halve a roll.", "video": {"startOffset": 0, "endOffset": 4}},
        {"@type": "VideoObject", "hasPart": [{"@id": "#late", "startOffset": 4, "endOffset": 9}]},
    ]
    recipe = read(json.dumps({"@graph": graph}), "a.json")
    assert (texts(recipe), times(recipe)) == (["Halve a roll.", "Toast it."], [(0, 4), (4, 9)])


def test_a_page_is_read_in_the_encoding_that_it_declares(read):
    page = "<meta charset=windows-1252><p itemprop=recipeInstructions>Rühren.</p>"
    assert texts(read(page.encode("cp1252"), "a.html")) == ["Rühren."]


@pytest.mark.parametrize("repeats", [1, 9])
def test_references_without_end_are_refused(read, repeats):
    nodes = [
        {"@id": f"{n}", "itemListElement": [{"@id": f"{(n + 1) % 30}"}] * repeats}
        for n in range(30 if repeats == 1 else 29)
    ]
    with pytest.raises(CookrefError, match=r"refers to itself|over the limit"):
        read(json.dumps([{"recipeInstructions": {"@id": "0"}}, *nodes]), "a.json")


KEYS = [
    "@type",
    "@value",
    "text",
    "name",
    "position",
    "video",
    "startOffset",
    "endOffset",
    "itemListElement",
    "value",
]
LEAVES = (
    st.none()
    | st.floats()
    | st.integers()
    | st.sampled_from(["Stir.", "<", "<p>", "1.", "P1Y", "&#0;", "<b>:", "\x0b<i>a"])
)
VALUES = st.recursive(
    LEAVES, lambda own: st.lists(own) | st.dictionaries(st.sampled_from(KEYS), own), max_leaves=12
)


@given(VALUES)
def test_any_value_is_read_without_a_crash(value):
    keys = ("recipeInstructions", "recipeIngredient", "name", "inLanguage")
    for recipe in read_schema_org(dict.fromkeys(keys, value), "a", "a.json"):
        assert all(text.strip() for text in texts(recipe) + entries(recipe))


def test_a_bare_address_names_a_node_and_is_no_step(read):
    address = "https://example.org/recipe/"
    nodes = [{"@id": f"{address}{n}", "text": step} for n, step in enumerate(STEPS)]
    named = {"@type": "Recipe", "recipeInstructions": [node["@id"] for node in nodes]}
    assert texts(read(json.dumps([named, *nodes]), "soup.json")) == STEPS
    assert texts(read(script(json.dumps(named)) + script(JSON), "soup.html")) == STEPS
    looped = {"@type": "Recipe", "@id": address, "text": address, "recipeInstructions": address}
    with pytest.raises(CookrefError):
        read(json.dumps(looped), "soup.json")
