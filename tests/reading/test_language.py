import pytest

from cookref import CookrefError
from cookref.reading.language import identify, normalise
from cookref.reading.recipe_files import read_string
from cookref.recipe.records import Recipe, Step

KNOWN = ["en", "de", "tr"]


@pytest.mark.parametrize(
    ("code", "language"),
    [("eng", "en"), ("en-US", "en"), ("EN", "en"), ("deu", "de"), ("ger", "de"), ("pt_BR", "pt")],
)
def test_codes_are_normalised(code, language):
    assert normalise(code) == language


@pytest.mark.parametrize("code", ["xx", "", "und", "english", "e n", "qaa"])
def test_what_is_no_language_is_refused(code):
    with pytest.raises(CookrefError, match="is no language code"):
        normalise(code)


@pytest.mark.parametrize(
    ("stem", "video_id", "language"),
    [
        ("leek.eng", "leek", "en"),
        ("leek.de-DE", "leek", "de"),
        ("leek.mkv", "leek", None),
        ("leek.mp4.tur.forced", "leek", "tr"),
        ("leek.en.hi", "leek", "en"),
        ("leek.pie", "leek.pie", None),
        ("fry.it.en", "fry.it", "en"),
        ("de", "de", None),
    ],
)
def test_the_language_in_a_file_name(read, stem, video_id, language):
    recipe = read("00:01.000 --> 00:02.000\nStir.", f"{stem}.srt")
    assert (recipe.id, recipe.language) == (video_id, language)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Fry bacon. Drain."),
        ("en", "Melt butter. Stir."),
        ("en", "Drain pasta. Serve."),
        ("en", "CHOP ONIONS. FRY."),
        ("de", "Reis waschen. Kochen."),
        ("de", "Eier kochen. Pellen."),
        ("tr", "Soğanı soyun. Doğrayın."),
        ("tr", "Eti kesin. Kavurun."),
        ("fr", "Épluchez l'oignon. Hachez-le."),
        ("fr", "Faire fondre le beurre. Ajouter la farine."),
        ("es", "Freír el tocino. Escurrir."),
        ("es", "Pela una cebolla. Pícala. Fríela en mantequilla."),
        ("ja", "玉ねぎを切る。"),
    ],
)
def test_identify(language, text):
    assert identify(read_string(text, "a"), KNOWN) == language


@pytest.mark.parametrize("text", ["", "123", "Stir \x00\ud800\uffff\x85 the soup."])
def test_odd_text_gets_a_known_language(text):
    assert identify(Recipe("a", (Step(text),)), KNOWN) == "en"
