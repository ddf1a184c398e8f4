import pytest

from cookref.text.lemmas import plain_name


@pytest.mark.parametrize(
    ("phrase", "language", "name"),
    [
        ("Cherry Tomatoes", "en", "cherry tomato"),
        ("bay leaves", "en", "bay leaf"),
        ("chili", "en", "chili"),
        ("veggies", "en", "veggie"),
        ("lingonberries", "en", "lingonberry"),
        ("hummus", "en", "hummus"),
        ("Zwiebeln", "de", "Zwiebel"),
        ("rote Zwiebeln", "de", "rote Zwiebeln"),
        ("soğan", "tr", "soğan"),
    ],
)
def test_a_food_gets_its_dictionary_form(phrase, language, name):
    assert plain_name(phrase, language) == name
