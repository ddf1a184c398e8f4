"""The shipped model on what cooks say."""

import textwrap
from pathlib import PurePath

import pytest

from cookref.corpus.loading import load_corpus
from cookref.evaluate.speech_scores import speech_scores
from cookref.reading.recipe_files import parse_recipes
from cookref.recipe.records import Recipe, Step
from cookref.recipe.times import format_time


def captions(lines):
    cues = (
        f"{format_time(3 * n)} --> {format_time(3 * n + 3)}\n{own}" for n, own in enumerate(lines)
    )
    return parse_recipes("\n\n".join(cues), PurePath("a.srt"))[0]


def verbs(result):
    return [result.steps[n].text[slice(*own.verb)].split()[0] for n, own in result.actions()]


@pytest.mark.parametrize(
    ("speech", "expected", "talk"),
    [
        (
            "hello everybody i hope you had a lovely weekend so first we wash the spinach and then we "
            "chop it roughly my dog is barking again sorry about that now throw it into the pan "
            "and that's it see you next time",
            ["wash", "chop", "throw"],
            ["weekend", "barking", "next time"],
        ),
        (
            "hallo ihr lieben schön dass ihr wieder da seid ich schäle erstmal die kartoffeln und dann "
            "schneide ich sie in scheiben mein mann liebt die übrigens lasst gern ein abo da",
            ["schäle", "schneide"],
            ["hallo", "mann", "abo"],
        ),
        (
            "merhaba arkadaşlar kanalıma hoş geldiniz bugün hava çok soğuk önce soğanları doğruyorum "
            "annem de hep böyle yapardı şimdi domatesleri ekliyorum abone olmayı unutmayın",
            ["doğruyorum", "ekliyorum"],
            ["merhaba", "annem", "abone"],
        ),
    ],
)
def test_automatic_captions_are_cut_into_sentences_and_talk_is_left_out(
    resolver, speech, expected, talk
):
    result = resolver.resolve(captions(textwrap.wrap(speech, 36)))
    assert " ".join(step.text for step in result.steps) == speech
    assert verbs(result) == expected
    assert all(step.segment and step.is_talk == (not step.actions) for step in result.steps)
    assert [word for word in talk if word in result.export("text")] == []


def test_timed_steps_with_no_punctuation_stay_as_they_were_cut(resolver):
    lines = ["pour oil in the pan", "add the onions and fry them", "add salt", "serve on a plate"]
    assert [step.text for step in resolver.resolve(captions(lines)).steps] == lines


def test_a_written_remark_is_no_talk(resolver):
    steps = ["Whisk the eggs with the milk.", "Fry in butter.", "It keeps for two days."]
    assert len(resolver.resolve(steps).export("text").splitlines()) == 3


def test_the_raita_captions(resolver, real_data):
    result = resolver.resolve(real_data.parent / "failing" / "links" / "auto-captions.en.vtt")
    assert [verb for verb in verbs(result) if verb != "grab"] == ["peel", "chop", "throw", "give"]
    pronouns = [m.ingredients for _, m in result.mentions() if m.kind == "pronoun"]
    assert pronouns[:2] == [("your cucumber",)] * 2 and len(pronouns) == 3
    assert {"your cucumber", "the greek yogurt"} <= set(pronouns[2])
    assert not any(word in result.export("text") for word in ("welcome", "crazy", "subscribe"))


def test_real_transcripts(resolver, real_data):
    corpus = load_corpus([real_data / "spoken-steps"])
    gold = corpus.split("dev")[:12]
    said = [Recipe(r.id, tuple(Step(s.text, (), s.segment) for s in r.steps), "en") for r in gold]
    pairs = list(zip(gold, resolver.resolve_batch(said), strict=True))
    assert speech_scores(pairs, corpus.judgements)["instruction_f1"] > 62
