"""Plain text and Markdown."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cookref.reading.recipe_files import read_string
from tests.reading.support import STEPS, entries, texts

LINES = "\n".join(STEPS)
NUMBERED = "1. Peel an onion.\n2. Chop it.\n3. Fry in butter."
LIST = ["1 onion", "20 g butter", "salt"]
BARE = "\n".join(LIST)
BULLETS = "- 1 onion\n- 20 g butter\n- salt"


@pytest.mark.parametrize(
    "text",
    [
        "_Peel_ an `onion`.\n***Chop it.***\nFry in ~~oil~~ <b>butter</b>.",
        "Peel an [onion][o].\nChop it.[^1]\nFry in [[Fats|butter]].\n\n[o]: a.md\n[^1]: Finely.",
        'Peel an [onion]({{< relref "a" >}}). ![a](b.png)\n<img src="a.png">\nChop **it**.\n<!-- a\n\nb -->\nFry in butter.',
        "**Step 1**\n\nPeel an onion.\n\n**Step 2:** Chop it.\n\n### Step 3\nFry in butter.",
        "### 1. Peel an onion.\n### 2. Chop it.\n### Step 3: Frying\nFry in butter.",
        "- [ ] Peel an onion.\n- [x] Chop it.\n- [ ] Fry in butter.",
        "1. Peel an\n   onion.\n1. Chop it.\n\n   Fry in butter.",
        "<h2>Method</h2>\n<ol>\n<li>Peel an onion.</li><li>Chop it.</li>\n</ol>\nFry in butter.",
        textwrap.indent(NUMBERED, "        "),
        textwrap.indent(LINES, "> "),
        f"```text\n{LINES}\n```",
        f"---\n{LINES}\n---",
        f'+++\ntitle = "Soup"\n+++\n{LINES}',
        f"---\ntitle: [broken\n---\n{LINES}",
        "| Step | What |\n|---|---|\n| 1 | Peel an onion. |\n| 2 | Chop it. |\n| 3 | Fry in butter. |",
    ],
)
def test_markup_is_no_text(read, text):
    assert texts(read(text, "a.md")) == STEPS


@pytest.mark.parametrize(
    "note",
    [
        "Note: It stings.",
        "**Tip:** It stings.",
        "\n*Tipp: Das brennt.*\n",
        "(Hint: It stings.)",
        "Note:\nIt stings.",
        "\nNOTE\nIt stings.\nIt really does.\n",
        "\n**Tips:**\n\n- It stings.\n- It really does.\n",
        "\n> It stings.\n",
        "\n> [!TIP]\n> It stings.\n",
        "\n💡 Pro tip: It stings, and it does so for a long time\nif the knife is blunt.\n",
        "\n### Tip\nIt stings.\n",
        "\nEquipment\n- 1 knife\n",
        "\nPrep: 5 min\nCook: 10 min\n",
        "\n### For the pan\n",
        "\nFor the pan:",
        "\n**Chopping**\n",
    ],
)
@pytest.mark.parametrize("numbers", [("", "", ""), ("1. ", "2. ", "3. ")])
def test_no_step_is_lost_after_a_note(read, note, numbers):
    first, *rest = map("".join, zip(numbers, STEPS, strict=True))
    assert texts(read("\n".join([first, note, *rest]))) == STEPS


def test_a_section_of_notes_ends_at_a_heading_or_where_the_numbers_go_on(read):
    text = "1. Peel an onion.\n### Tips\nIt stings.\n\nA lot.\n\n2. Chop it.\n## Notes\n1. a\n2. b\n3. c\n## Frying\nFry in butter."
    assert texts(read(text)) == STEPS


@pytest.mark.parametrize(
    "steps",
    [
        ["Note the time.", "Tip the rice into a pan.", "Tip out.", "Stir."],
        ["Mix the dry ingredients:", "Sift the flour.", "Stir."],
        ["Bake 10 min.", "Cool."],
        ["Blend it 👩\u200d🍳.", "Makes 2 cups. Chill what is left"],
        ["Peel it. Then chop it", "Fry."],
        ["Prep: wash the rice.", "Tip on to a board", "You need 2 pans", "Stir."],
        ["Cut 2*3 or 4*5 cm pieces.", "Cook <5 minutes with <your spice>."],
        ["For 5 minutes, stir.", "Optional: add salt.", "Serve 2 each."],
        ["Cook: 10 minutes", "Drain."],
        ["Not until it boils, add rice.", "Prepare the sauce."],
        ["add the chopped onions and the garlic to the hot pan", "stir", "serve."],
        ["Preheat the oven to 180 degrees and grease a large tin", "Mix it all."],
    ],
)
def test_what_only_looks_like_a_note_or_markup_stays(read, steps):
    assert texts(read("\n".join(steps))) == steps


@pytest.mark.parametrize("first", ["Preheat the oven.", "Preheat the oven to 180 degrees"])
def test_a_first_step_without_a_number(read, first):
    assert texts(read(f"{first}\n{NUMBERED}")) == [first, *STEPS]
    assert texts(read(f"# Soup\n\n{first}\n\n{NUMBERED}")) == [first, *STEPS]


def test_numbered_headings_with_no_text_are_steps(read):
    assert texts(read("## Step 1: Peel it\n## Step 2: Chop it")) == ["Peel it", "Chop it"]


def test_what_a_step_lists_stays_in_the_steps(read):
    recipe = read("Heat a pan.\n\nWhisk together:\n- 2 eggs\n- 1 cup milk\n\nFry.")
    assert texts(recipe) == ["Heat a pan.", "Whisk together:", "2 eggs", "1 cup milk", "Fry."]


@pytest.mark.parametrize(
    "text",
    [
        f"Soup\n\n{BARE}\n\n{LINES}",
        f"Soup\n{BARE}\n{LINES}",
        f"Soup\n\nWe love it.\n\n{BULLETS}\n\n{NUMBERED}",
        f"Ingredients:\n{BARE}\nMethod:\n{LINES}",
        f"Ingredients\n{BULLETS}\nMethod\n{NUMBERED}",
        f"Soup\nServes 4\nPrep time: 5 min.\nIngredients\n{BARE}\nHow to make it\n{LINES}".replace(
            "\n", "\n\n"
        ),
        f"Ingredients: 1 onion, 20 g butter, salt\nMethod: {' '.join(STEPS)}",
        f"Ingredients\n1 onion, 20 g butter, salt\n\nMethod\n{LINES}",
        f"# Soup\n\nWe love it.\n\n- ⏲️ Prep time: 5 min\n- Quick\n\n## 🥕 Ingredients\nVary them as you like.\n\n{BULLETS}\n## Equipment\n- 1 pan\n## Directions\n{NUMBERED}\n\n- [Ann](https://a.example)",
        f"Zubereitung: 20 Min.\n\nZutaten für 4 Personen\n{BARE}\n\nSo geht’s:\n{LINES}\n\nQuelle: Oma",
        f"Çorba İçin Malzemeler\n{BARE}\n\nÇorba Nasıl Yapılır?\n{LINES}",
        f"## Method\n{NUMBERED}\n## Ingredients\n{BULLETS}",
        f"{LINES}\n\nIngredients\n{BARE}",
        f"Ingredients\n1. 1 onion\n2. 20 g butter\n3. salt\n\n{NUMBERED}",
        f"Ingredients\n{BULLETS}\n\n- Peel an onion.\n- Chop it.\n- Fry in butter.",
        f"## Ingredients\n| Amount | Item |\n|--|--|\n| 1 | onion |\n| 20 g | butter |\n| | salt |\n\n## Method\n{LINES}",
        f"## Ingredients\n- Base\n  - **1** [onion](a.md)\n- For frying:\n  - 20 g butter\n  - salt\n## Method\n{LINES}",
        f"## Ingredients\n- **Base:**\n- 1 onion\n\nFrying\n- 20 g butter\n- salt\n## Method\n{LINES}",
        f"---\ningredients:\n{BULLETS}\ndirections:\n- {STEPS[0]}\n- {STEPS[1]}\n- {STEPS[2]}\n---\nWe love it.",
        "## Base\n### Ingredients\n- 1 onion\n### Method\nPeel an onion.\nChop it.\n## Pan\n### Ingredients\n- 20 g butter\n- salt\n### Method\nFry in butter.",
        "## Base\n- 1 onion\n\nPeel an onion.\nChop it.\n## Pan\n- 20 g butter\n- salt\n\nFry in butter.",
        "Base:\n- 1 onion\n\nPeel an onion.\nChop it.\n\nPan:\n- 20 g butter\n- salt\n\nFry in butter.",
        "Ingredients for the base:\n- 1 onion\n1. Peel an onion.\n2. Chop it.\n\nPan ingredients:\n- 20 g butter\n- salt\n\n1. Fry in butter.",
        "Base\n\nIngredients\n- 1 onion\n\nMethod\nPeel an onion.\nChop it.\n\nFrying pan\n\nIngredients\n- 20 g butter\n- salt\n\nMethod\nFry in butter.",
    ],
)
def test_ingredient_lists(read, text):
    recipe = read(text)
    assert (entries(recipe), texts(recipe)) == (LIST, STEPS)


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_steps_without_full_stops_below_a_list(read, gap):
    recipe = read(f"Ingredients\n{BARE}{gap}{LINES.replace('.', '')}")
    assert (entries(recipe), texts(recipe)) == (LIST, LINES.replace(".", "").split("\n"))


def test_a_list_right_below_a_fact(read):
    assert entries(read(f"Serves 4\n2 mint leaves\n1 onion\n\n{LINES}")) == [
        "2 mint leaves",
        "1 onion",
    ]


def test_front_matter_gives_the_title_and_the_language(read):
    recipe = read(f"---\ntitle: 'Ann''s soup'\nlang: en-GB\n---\n{LINES}")
    assert (recipe.title, recipe.language) == ("Ann's soup", "en")


SENTENCES = [
    "Wash two leeks and cut them into thin rings.",
    "Simmer for 10 min. in a large pot.",
    "Sprinkle with grated Parmesan and serve at once.",
    "Den Lauch gründlich waschen und mit den geschälten Kartoffeln in einen Topf geben.",
    "Add 2 eggs, 200 g flour and a little milk.",
    "Stir.",
]


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=6), st.integers(60, 100))
def test_wrapping_changes_no_sentence(sentences, width):
    recipe = read_string(textwrap.fill(" ".join(sentences), width), "a")
    assert " ".join(texts(recipe)) == " ".join(sentences)
    assert all(text.endswith(".") and not text.endswith("min.") for text in texts(recipe))


@given(
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=6),
    st.sampled_from(["{s}", "{n}. {s}", "{n}) **{s}**", "* {s}", "Step {n}\n{s}", "  • {s}"]),
    st.sampled_from(["\n", "\n\n", "\r\n"]),
    st.sampled_from(["", "# Soup\n\n", f"Ingredients\n{BULLETS}\n\n", "Method:\n"]),
)
def test_no_layout_changes_the_steps(steps, form, gap, top):
    text = gap.join(form.format(n=n, s=step) for n, step in enumerate(steps, start=1))
    assert texts(read_string(top + text, "a")) == steps


@pytest.mark.parametrize(
    "listed",
    [
        ["2 ripe tomatoes, chopped"],
        ["1 onion, peeled and finely diced", "linseed", "2 eggs, separated"],
        ["2 Zwiebeln, fein gehackt", "Gewürzgurken"],
        ["1 soğan, ince doğranmış", "tuz"],
    ],
)
def test_a_list_in_one_line_keeps_what_is_said_about_each_food(listed):
    recipe = read_string(f"Ingredients\n{', '.join(listed)}\n\nMethod\nMix them.", "soup")
    assert entries(recipe) == listed
