import dataclasses
import json
import shutil
import sys
import unicodedata
from functools import partial

import numpy as np
import pytest

import cookref
from cookref import CookrefError, Segment, Step
from cookref.corpus.loading import load_corpus
from cookref.corpus.model_labelled import WRITTEN
from cookref.evaluate.links import count_links
from cookref.store.shipped import SHIPPED_MODEL
from cookref.vision.geometry import iou
from experiments.written_text import as_written
from tests.support import SAMPLE, links, run

STEPS = ["Peel an onion.", "Chop it.", "Fry in butter."]
GERMAN = ["Die Zwiebeln schälen.", "Sie in Würfel schneiden.", "In heißem Öl anbraten."]
TURKISH = ["Soğanı ince ince doğrayın.", "Tavada yağı ısıtın.", "Soğanı tavaya ekleyin."]


def test_the_example_of_the_readme(resolver):
    result = resolver.resolve(STEPS)
    assert links(result) == [(1, "it", "an onion"), (2, "", "it")]
    assert [m.kind for _, m in result.mentions()] == ["nominal", "pronoun", "zero", "nominal"]
    assert result.steps[2].mentions[0].ingredients == ("an onion",)
    assert result.export("text").splitlines()[2] == "Fry [the chopped onion] in butter."
    assert result.to_pandas().phrase.tolist() == ["an onion", "it", "Fry", "butter"]
    assert "an onion" in result._repr_html_()
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.id = "other"


@pytest.mark.parametrize(
    ("text", "language"),
    [("Zwiebeln schälen. Sie würfeln.", "de"), ("Soğanı soyun. Doğrayın.", "tr")],
)
def test_other_languages(resolver, text, language):
    result = resolver.resolve(text)
    assert (result.language, [link[0] for link in links(result)]) == (language, [1])
    assert result.steps[1].mentions[0].ingredients == (text.split()[0],)


@pytest.mark.parametrize(
    ("text", "language", "food"),
    [
        ("Fry bacon. Drain.", "en", "bacon"),
        ("Wash rice. Cook.", "en", "rice"),
        ("Peel onions. Dice.", "en", "onions"),
        ("Reis waschen. Kochen.", "de", "Reis"),
        ("Eier trennen. Schlagen.", "de", "Eier"),
    ],
)
def test_a_recipe_of_three_words(resolver, text, language, food):
    result = resolver.resolve(text)
    assert (result.language, [link[:2] for link in links(result)]) == (language, [(1, "")])
    assert result.steps[1].mentions[0].ingredients == (food,)


def test_one_turkish_word_leaves_an_english_capital_i_alone(resolver):
    steps = ["Peel an onion.", "CHOP IT.", "Fry in butter.", "Serve with the grilled şiş kebab."]
    assert links(resolver.resolve(steps))[0] == (1, "IT", "an onion")


def test_a_mixture_holds_its_ingredients_and_no_tools(resolver):
    result = resolver.resolve(["Crack eggs into a bowl.", "Add milk.", "Beat the mixture."])
    assert result.steps[2].mentions[0].ingredients == ("eggs", "milk")
    result = resolver.resolve(["Put flour in a bowl.", "Add eggs and milk.", "Whisk the mixture."])
    assert result.steps[2].mentions[0].ingredients == ("flour", "eggs", "milk")


def test_links_are_found_between_the_sentences_of_one_step(resolver):
    result = resolver.resolve(["Boil water.", "Peel an onion. Chop it."])
    assert (len(result.steps), links(result)) == (2, [(1, "it", "an onion")])


def shape(recipe):
    return [(n, m.kind, [(a.mention, a.step) for a in m.antecedents]) for n, m in recipe.mentions()]


@pytest.mark.parametrize("steps", [STEPS, GERMAN, TURKISH])
def test_case_accents_and_full_stops_change_no_link(resolver, steps):
    def upper(text):
        return (text.replace("i", "İ") if steps is TURKISH else text).upper()

    clean = resolver.resolve(steps)
    assert shape(resolver.resolve([step.rstrip(".") for step in steps])) == shape(clean)
    for change in (upper, partial(unicodedata.normalize, "NFD")):
        changed = resolver.resolve([change(step) for step in steps])
        assert shape(changed) == shape(clean)
        for (n, old), (_, new) in zip(clean.mentions(), changed.mentions(), strict=True):
            assert changed.steps[n].phrase(new) == change(clean.steps[n].phrase(old))


def test_batching_changes_neither_order_nor_links(resolver):
    recipes = [STEPS * 60, ["Stir."], GERMAN, ["...", *STEPS], TURKISH * 3]
    together = resolver.resolve_batch(recipes)
    assert [[step.text for step in own.steps] for own in together] == recipes
    assert list(map(shape, together)) == [shape(resolver.resolve(own)) for own in recipes]


def test_a_recipe_of_2000_steps_is_resolved_to_its_end(resolver):
    result = resolver.resolve(["Peel an onion.", "Chop it."] * 1000)
    found = {
        step
        for step, anaphor, antecedent in links(result)
        if (anaphor, antecedent) == ("it", "an onion")
    }
    assert len(found) > 900 and 1999 in found


def test_it_gets_the_box_of_what_it_refers_to(resolver):
    (recipe,) = cookref.read(SAMPLE / "corpus" / "en_test" / "pineapple-skewers.en.vtt")
    result = resolver.resolve(recipe.steps[:2], SAMPLE / "videos" / "pineapple-skewers.mp4")
    gold = json.loads((SAMPLE / "boxes" / "boxes.json").read_text())[recipe.id]["(1, 0, 0)"][
        "bboxes"
    ][0]["bbox"]
    box = result.steps[1].mentions[0].box
    assert 2.4 <= box.time_seconds < 4.8
    assert (
        iou(
            np.array(box.xyxy),
            np.array([gold["x"], gold["y"], gold["x"] + gold["w"], gold["y"] + gold["h"]]),
        )
        > 0.5
    )
    assert "data:image/jpeg" in result.export("html")


def test_steps_without_times_are_aligned_in_order(resolver):
    result = resolver.resolve(
        ["Peel the pineapple.", "Wash some grapes."], SAMPLE / "videos" / "pineapple-skewers.mp4"
    )
    first, second = (step.segment for step in result.steps)
    assert (
        first.estimated and first.start_seconds < 4.8 and first.end_seconds <= second.start_seconds
    )
    assert second.end_seconds > 4.8


def test_a_video_that_ends_before_the_steps_is_refused(resolver):
    with pytest.raises(CookrefError, match=r"fried-egg\.mp4: its 12 s hold no frames"):
        resolver.resolve(
            [Step("Stir.", segment=Segment(60, 70))], SAMPLE / "videos" / "fried-egg.mp4"
        )


def test_importing_does_nothing_and_text_needs_no_vision():
    code = """
import logging, sys, cookref
assert "torch" not in sys.modules and not logging.root.handlers
import torch
state = torch.get_rng_state()
cookref.load().resolve(["Stir."])
assert torch.equal(state, torch.get_rng_state())
print(sorted({"dvc", "av", "cv2", "open_clip", "torchvision", "transformers"} & set(sys.modules)))
"""
    assert run(sys.executable, "-c", code, HF_HUB_OFFLINE="1") == "[]\n"


def test_a_video_is_resolved_with_no_network():
    code = """
import socket, sys
def refuse(*arguments):
    sys.exit("the network was used")
socket.socket.connect = socket.getaddrinfo = refuse
import cookref
result = cookref.load().resolve(["Peel an onion.", "Chop it."], sys.argv[1])
print(any(mention.box for _, mention in result.mentions()))
"""
    cookref.load().resolve(["Stir."], video := SAMPLE / "videos" / "tomato-sauce.mp4")
    assert run(sys.executable, "-c", code, video) == "True\n"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "config.json").write_text('{"format_version": 99}'), "Upgrade cookref"),
        (lambda f: (f / "config.json").unlink(), r"config\.json: no such file"),
        (lambda f: (f / "model.safetensors").unlink(), r"model\.safetensors: cannot read"),
        (
            lambda f: (f / "model.safetensors").write_bytes(b"cut"),
            r"model\.safetensors: cannot read",
        ),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage, message):
    damage(shutil.copytree(SHIPPED_MODEL, tmp_path / "model"))
    with pytest.raises(CookrefError, match=message):
        cookref.load(tmp_path / "model")


def test_the_shipped_model_is_small_and_reads_text_as_people_write_it(resolver, real_data):
    assert sum(file.stat().st_size for file in SHIPPED_MODEL.iterdir()) < 25e6
    names = "mmar/datasets.zip", "flow-graphs", "risec", "reciperef", "open-recipes", "spoken-steps"
    corpus = load_corpus([*(real_data / name for name in names), WRITTEN])
    assert set(json.loads((SHIPPED_MODEL / "config.json").read_text())["trained_on"]) == {
        r.id for r in corpus.split("train")
    }
    gold = [recipe for recipe in corpus.filmed().split("dev") if recipe.language == "en"]
    scores = [
        count_links(zip(own, resolver.resolve_batch(own), strict=True)).f1
        for own in (gold, [as_written(r, True) for r in gold], [as_written(r, False) for r in gold])
    ]
    assert min(scores) > 70 and max(scores) - min(scores) < 1
