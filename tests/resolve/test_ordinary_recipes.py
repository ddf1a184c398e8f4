"""The shipped model on recipes as people write them."""

import json
import re

import pytest


def foods(result, step, phrase, number=0):
    """The last words of the foods that a phrase leads back to; "" is a zero anaphor."""
    own = result.steps[step]
    found = [m for m in own.mentions if ("" if m.kind == "zero" else own.phrase(m)) == phrase]
    return {name.split()[-1] for name in found[number].ingredients}


def verbs(result):
    return {own.id: result.steps[n].text[slice(*own.verb)] for n, own in result.actions()}


def named_foods(result):
    return {result.steps[n].phrase(m) for n, m in result.mentions() if m.is_food}


BUNS = [
    "Fry the patties and let them rest.",
    "Melt the butter and brush it onto the buns.",
    "Toast them under the grill.",
]
SPAGHETTI = [
    "Beat the eggs with the cheese.",
    "Fill a pot with water and salt it.",
    "When it boils, add the spaghetti.",
]


def test_a_pronoun_finds_its_food_within_a_sentence(resolver):
    result = resolver.resolve(BUNS)
    assert (foods(result, 0, "them"), foods(result, 1, "it")) == ({"patties"}, {"butter"})
    assert result.export("text").splitlines()[2] == "Toast [the buns] under the grill."


def test_a_new_thread_leaves_the_waiting_one_alone(resolver):
    result = resolver.resolve(SPAGHETTI)
    assert foods(result, 1, "it") == foods(result, 2, "it") == {"water"}


@pytest.mark.parametrize(
    ("steps", "phrase", "food"), [(BUNS, "them", "buns"), (SPAGHETTI, "the spaghetti", "spaghetti")]
)
def test_another_part_of_the_same_dish_is_new(resolver, steps, phrase, food):
    assert foods(resolver.resolve(steps), 2, phrase) - {"butter"} == {food}


def test_a_definite_phrase_may_be_new_or_an_earlier_food_under_another_name(resolver):
    result = resolver.resolve(["Fry the salmon in a wok.", "Pour the chocolate over the cake."])
    assert foods(result, 1, "the cake") == {"cake"}
    result = resolver.resolve(
        ["Cut up a chicken.", "Brown the chicken pieces.", "Add the bacon strips."]
    )
    assert foods(result, 1, "the chicken pieces") == {"chicken"}
    assert named_foods(result) == {"a chicken", "the chicken pieces", "the bacon strips"}


def test_two_mixtures_meet(resolver):
    result = resolver.resolve(
        [
            "Whisk the wet ingredients (milk, eggs, oil) in a jug.",
            "Combine the dry ingredients (flour, sugar) in a second bowl.",
            "Pour the wet into the dry.",
            "Bake for 20 minutes.",
        ]
    )
    wet, dry = {"milk", "eggs", "oil"}, {"flour", "sugar"}
    assert (foods(result, 2, "the wet"), foods(result, 2, "the dry")) == (wet, dry)
    assert foods(result, 3, "") == wet | dry


def test_each_verb_is_an_action_and_branches_meet(resolver):
    result = resolver.resolve(
        [
            "Dice the onion and fry it in oil. Add the lentils and stock. Simmer for 20 minutes. Set the pan aside.",
            "Boil the rice. Drain it. Spoon the lentils on top.",
        ]
    )
    names = verbs(result)
    assert list(names.values()) == ["Dice", "fry", "Add", "Simmer", "Set", "Boil", "Drain", "Spoon"]
    boil, _, spoon = result.steps[1].actions
    taken = {names[id] for id in spoon.inputs}
    assert not boil.inputs and "Drain" in taken and taken & {"Simmer", "Set"}


def test_groups_resolve_to_the_ingredient_list(resolver, tmp_path):
    content = {
        "@type": "Recipe",
        "recipeIngredient": ["2 carrots", "1 leek", "1 tsp cumin", "1 tsp paprika"],
        "recipeInstructions": [
            "Chop the vegetables.",
            "Toss with the spices.",
            "Roast for 30 minutes.",
        ],
    }
    (tmp_path / "roast.json").write_text(json.dumps(content))
    result = resolver.resolve(tmp_path / "roast.json")
    assert foods(result, 0, "the vegetables") == {"carrot", "leek"}
    assert foods(result, 1, "the spices") == {"cumin", "paprika"}
    assert [entry.actions for entry in result.ingredients] == [("a0",)] * 2 + [("a1",)] * 2


@pytest.mark.parametrize("others", [{"1 onion, diced": "onion", "2 bay leaves": "bay leaf"}, {}])
def test_an_entry_gets_a_plain_name(resolver, others):
    names = {"2 ripe tomatoes, chopped": "tomato"} | others
    result = resolver.resolve(
        "\n".join(["Ingredients", *names, "", "Method", "Salt the tomatoes."])
    )
    assert {entry.text: entry.name for entry in result.ingredients} == names


def test_the_text_has_the_latest_state_and_real_participles(resolver):
    text = resolver.resolve(["Peel a cucumber.", "Chop the cucumber. Cut it finely."]).export(
        "text"
    )
    assert "Cut [the chopped cucumber] finely." in text
    result = resolver.resolve(
        ["Chop a carrot.", "Throw it into the pot.", "Give it a stir.", "Taste it."]
    )
    assert named_foods(result) == {"a carrot"}
    assert set(re.findall(r"\[(.*?)\]", result.export("text"))) == {"the chopped carrot"}


def test_german_with_its_verbs_last(resolver):
    result = resolver.resolve(
        [
            "Brokkoli putzen und 3 Minuten kochen. Herausnehmen und abtropfen lassen.",
            "Fleisch trocken tupfen und würfeln. Öl erhitzen. Fleisch darin anbraten.",
        ]
    )
    assert (foods(result, 1, "Fleisch", 1), foods(result, 1, "darin")) == ({"Fleisch"}, {"Öl"})
    result = resolver.resolve(
        ["Das Fleisch salzen.", "Dann schälst du die Zwiebeln und viertelst sie."]
    )
    assert foods(result, 1, "sie") == {"Zwiebeln"}


@pytest.mark.parametrize(
    ("text", "named", "actions"),
    [
        (
            "Nudeln nach Packungsanweisung al dente kochen.\nAbgießen und portionsweise in ein Sieb geben.\nHitze reduzieren.",
            {"Nudeln"},
            [1, 2, 1],
        ),
        (
            "Mercimeği yıkayın.\nSoğanı ekleyip pişirin.\nKaynayınca altını kısın.\nServis edin.\nAfiyet olsun.",
            {"Mercimeği", "Soğanı"},
            [1, 2, 1, 1, 0],
        ),
    ],
)
def test_heat_manner_and_good_wishes_are_no_food(resolver, text, named, actions):
    result = resolver.resolve(text)
    assert named_foods(result) == named
    assert [len(step.actions) for step in result.steps] == actions
