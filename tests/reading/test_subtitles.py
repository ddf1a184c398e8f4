import textwrap
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cookref import CookrefError
from cookref.reading.recipe_files import parse_recipes
from tests.reading.support import STEPS, texts, times

ASS = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,Chop it.
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Check this.
Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ann,0,0,0,,{\\i1}Peel{\\i0} an\\Nonion.
Dialogue: 1,0:00:02.00,0:00:03.00,Default,,0,0,0,,Chop it.
"""
VTT = "WEBVTT\n\nSTYLE\n::cue {}\n\na\n00:01.000 --> 00:02.000\nPeel an\n\nonion.\n\nNOTE\nA remark.\n\nb\n00:02.000 --> 00:03.000\nChop it.\n"


def srt(*cues):
    return "".join(
        f"{n + 1}\n00:{n:02}:00,000 --> 00:{n + 1:02}:00,000\n{cue}\n\n"
        for n, cue in enumerate(cues)
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ass", ASS),
        ("a.txt", ASS),
        (
            "a.sbv",
            "0:00:01.000,0:00:02.000\nPeel an[br]onion.\n\n0:00:02.000,0:00:03.000\nChop it.\n",
        ),
        ("a.vtt", VTT),
        ("a.vtt", VTT.replace("NOTE", "empty\n00:02.000 --> 00:02.000\n\nNOTE")),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nPeel an onion.\n\n2\n00:00:02,000 -> 00:00:03,000\nChop it.",
        ),
        ("a.vtt", VTT.replace("\n", "\r\r\n")),
        ("a.vtt", VTT.replace("\n", " \n")),
        (
            "a.srt",
            "1\n0:00:01.0-->0:00:02.0\n\nPeel an\n\nonion.\n2\n0:00:02,0 –> 0:00:03,0 X1:5\nChop it.",
        ),
    ],
)
def test_formats(read, name, text):
    recipe = read(text, name)
    assert (texts(recipe), times(recipe)) == (STEPS[:2], [(1, 2), (2, 3)])


@pytest.mark.parametrize(
    "timing",
    [
        "00:01:00,000 00:02:00,000",
        "00:01:00,000 --> ",
        "00:01:00,000 --> 00:00:01,000",
        "00:0x:00,000 -> 00:02:00,000",
    ],
)
def test_a_mistyped_time_names_its_line(read, timing):
    with pytest.raises(CookrefError, match=r"a\.srt:6: "):
        read(f"{srt('Stir.')}2\n{timing}\nServe.", "a.srt")


@pytest.mark.parametrize(
    "cues",
    [
        ["ANN: Peel an onion.", "Chef: Chop it. (laughs)", "- (Ann) Fry in butter.\n- [sizzling]"],
        [
            "Ann: Peel an onion.",
            "♪ la la\nla la ♪",
            "Ann: Chop (SIGHS) it.",
            "*Musik*",
            ">> Fry in butter.",
        ],
        ["Peel an...", "...onion.", "[door\ncloses]", "Chop it.", "Fry", "[pause]", "in butter."],
        ["(soft jazz)", "- [Host] Peel an onion.", "[thuds] Chop it.", "Fry in butter."],
        ["Peel", "Peel an", "Peel an onion.", "Chop it.", "Fry in butter."],
        [
            "Peel an",
            "Peel an\nonion. Chop",
            "Peel an\nonion. Chop\nit. Fry in",
            "onion. Chop\nit. Fry in\nbutter.",
        ],
    ],
)
def test_only_speech_is_kept(read, cues):
    assert texts(read(srt(*cues), "a.srt")) == STEPS


@pytest.mark.parametrize(
    "cues",
    [
        ["Add butter (or oil).", "Next: stir.", "Stir.", "Stir.", "Wait\n(about 5 minutes)."],
        ["Peel the onion", "Chop it", "Serve."],
        ["Zwiebeln schälen", "Butter erhitzen", "Alles braten"],
    ],
)
def test_speech_stays_as_it_is(read, cues):
    assert texts(read(srt(*cues), "a.srt")) == [cue.replace("\n", " ") for cue in cues]


@pytest.mark.parametrize(
    ("cues", "steps"),
    [
        (
            ["Jetzt rösten wir die", "Nüsse. Dazu kommt etwas", "Honig."],
            ["Jetzt rösten wir die Nüsse.", "Dazu kommt etwas Honig."],
        ),
        (
            ["Önce biberleri", "doğruyoruz. Sonra", "İzmir tulumu ekliyoruz."],
            ["Önce biberleri doğruyoruz.", "Sonra İzmir tulumu ekliyoruz."],
        ),
    ],
)
def test_a_sentence_goes_on_before_a_capital(read, cues, steps):
    assert texts(read(srt(*cues), "a.srt")) == steps


SENTENCES = [
    "Wir schälen zwei große Zwiebeln.",
    "Dann kommt heißes Öl dazu.",
    "Alles ca. 5 Min. braten.",
]


@given(
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=5, unique=True), st.integers(12, 40)
)
def test_no_step_ends_within_a_sentence(sentences, width):
    (recipe,) = parse_recipes(srt(*textwrap.wrap(" ".join(sentences), width)), PurePath("a.srt"))
    assert " ".join(texts(recipe)) == " ".join(sentences)
    assert all(text.endswith(tuple(sentences)) for text in texts(recipe))
    seconds = [own for pair in times(recipe) for own in pair]
    assert seconds == sorted(seconds)


ROLLING = """WEBVTT

00:00:00.000 --> 00:00:06.000

so<00:00:00.500><c> wash</c><00:00:01.000><c> it</c>

00:00:06.000 --> 00:00:09.000
so wash it
then<00:00:06.200><c> dry</c><00:00:08.000><c> it</c>
"""


def test_words_keep_their_own_times_and_the_silence_after_them(read):
    assert read(ROLLING, "a.vtt").words == (
        ("so", 0, 0.5),
        ("wash", 0.5, 1),
        ("it", 1, 2),
        ("then", 6, 6.2),
        ("dry", 6.2, 7.2),
        ("it", 8, 9),
    )


def test_a_cue_that_stays_on_screen_ends_when_the_next_is_spoken(read):
    text = "00:00:00,000 --> 00:00:05,000\nso wash\n\n00:00:02,000 --> 00:00:07,000\nit"
    assert read(text, "a.srt").words[1].end_seconds == 2
