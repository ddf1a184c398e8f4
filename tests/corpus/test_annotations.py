import contextlib
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cookref import CookrefError, Segment
from cookref.corpus.annotations import read_annotated
from cookref.corpus.audit import Audit
from cookref.corpus.dropped_pronouns import drop_object_pronouns
from cookref.evaluate.links import links_of
from cookref.export.vtt import to_vtt
from cookref.recipe.times import format_time, parse_time
from tests.support import LENTILS, SOUP, links, recipes, recipes_with_actions, run


def cue(text, objects, id="0", time="0:00:01 --> 0:00:02", verb=None):
    return f"{time}\nANNOT: {text}\nSTEP_ID: {id}\nPRED: {verb or text.split()[0]}\n[OBJECTS]: {objects}\n\n"


def read(*cues, language="en"):
    audit = Audit("a.vtt")
    recipe = read_annotated("".join(cues), "a", language, audit)
    return recipe, [(finding.line, finding.fault) for finding in audit.findings]


def test_links_reach_mentions_and_steps():
    recipe, findings = read(
        cue("peel a onion .", "a onion (E1)"),
        cue("chop it .", "it (E2||E1||NI)", "0_0"),
        cue("stir .", "NULL (E3||S0,S0_0||BR1),", "1"),
    )
    assert links(recipe) == [(1, "it", "a onion"), (2, "", 0), (2, "", 1)]
    assert [m.kind for _, m in recipe.mentions()] == ["nominal", "pronoun", "zero"]
    assert not findings


def test_an_id_used_twice_means_the_nearest_earlier_one():
    recipe, findings = read(
        cue("a oil", "oil (E1)"),
        cue("b salt", "salt (E1)", "1"),
        cue("c it", "it (E2||E1||ID1)", "2"),
    )
    assert links(recipe) == [(2, "it", "salt")]
    assert findings == [(11, "id used twice")]


def test_a_short_phrase_is_not_found_inside_a_long_one():
    recipe, findings = read(cue("add plum sugar , sugar", "sugar (E1), plum sugar (E2)"))
    assert [(m.id, m.start) for _, m in recipe.mentions()] == [("E2", 4), ("E1", 17)]
    assert not findings


@pytest.mark.parametrize(
    ("text", "objects", "fault"),
    [
        ("stir it", "it (E2||E9||NI)", "link to an id that does not exist"),
        ("stir it", "them (E2)", "phrase is not in the step"),
        ("stir it until it boils", "it (E2)", "phrase occurs twice"),
        ("stir it", "it (E2|||E1||NI, der)", "malformed tag"),
        ("stir oil in it", "oil (E2), it (E3||E2||NI)", "link within a step or forward"),
        ("stir it well", "it (E2), well", "phrase without an id"),
        ("cut thick , flat bits", "thick, flat bits (E2)", "phrase differs in case or spaces"),
    ],
)
def test_no_repair_is_silent(text, objects, fault):
    assert read(cue("add salt", "salt (E1)"), cue(text, objects, "1"))[1] == [(11, fault)]


@pytest.mark.parametrize(
    ("line", "segment", "findings"),
    [
        ("00:03:33 .000 --> 00:03:40.000", Segment(213, 220), 1),
        ("0:01:50 --> 0:01:55*", Segment(110, 115), 1),
        ("01:39.000 --> 00:01:45.000", Segment(99, 105), 0),
        ("0:00:09 --> 0:00:05", None, 1),
        ("0:00:32 --> 0:00:435", None, 1),
    ],
)
def test_times(line, segment, findings):
    recipe, found = read(cue("stir", "", time=line))
    assert (recipe.steps[0].segment, len(found)) == (segment, findings)


def test_a_step_without_a_time_line_names_its_line():
    with pytest.raises(CookrefError, match=r"a\.vtt:7: a second `ANNOT:`"):
        read(cue("stir", ""), "ANNOT: serve\n")


@given(st.integers(0, 10**9))
def test_any_time_survives_being_written(milliseconds):
    assert parse_time(format_time(milliseconds / 1000)) == milliseconds / 1000


@given(recipes())
def test_what_is_written_reads_back_the_same(recipe):
    again, _ = read(to_vtt(recipe))

    def content(own):
        steps = [
            (s.text, s.segment, sorted((m.kind, m.start, m.end) for m in s.mentions))
            for s in own.steps
        ]
        return steps, {link: link.relation for link in links_of(own)}

    assert content(again) == content(recipe)


def renumbered(recipe):
    """With the ids that a file gives."""
    text = repr(replace(recipe, id="a"))
    ids = {m.id: f"E{n}" for n, (_, m) in enumerate(recipe.mentions(), 1)}
    ids |= {a.id: f"A{n}" for n, (_, a) in enumerate(recipe.actions(), 1)}
    text = re.sub(r"(_seconds=\d+)\.0\b", r"\1", text)
    return re.sub(r"'([am]\d\w*)'", lambda id: repr(ids[id[1]]), text)


@given(recipes_with_actions() | recipes() | st.just(SOUP))
def test_every_label_reads_back_exactly_and_without_a_finding(recipe):
    again, findings = read(to_vtt(recipe))
    assert renumbered(again) == renumbered(recipe)
    assert not findings


def test_a_step_lists_each_action_with_its_mentions():
    assert to_vtt(LENTILS).split("\n\n")[1:3] == [
        "NOTE\nI1: 1 large {onion}, diced\nI2: 200 g {red lentils}\nI3: 1 cup {rice}",
        "00:00:00.000 --> 00:00:00.000\n"
        "ANNOT: Dice the onion and fry it in a pan.\n"
        "STEP_ID: 0\n"
        "PRED: Dice (A1)\n"
        "[OBJECTS]: the onion (E1; food; I1)\n"
        "PRED: fry (A2||A1)\n"
        "[OBJECTS]: it (E2||E1||NI), a pan (E3; not food)",
    ]


def test_untimed_steps_pass_the_check(tmp_path):
    (tmp_path / "lentils.en.vtt").write_text(to_vtt(LENTILS))
    assert "Nothing had to be repaired" in run("cookref", "check", tmp_path)


def test_a_correction_needs_no_offsets():
    text = to_vtt(LENTILS).replace("in a pan.", "in a pan, then set aside.")
    added = "not food)\nPRED: set aside (A9||A2)\n[OBJECTS]: NULL (E99||A2||BR1)"
    recipe, findings = read(text.replace("not food)", added).replace("(A3||A2)", "(A3||A9)"))
    step = recipe.steps[0]
    assert (step.phrase(step.mentions[-1]), step.mentions[-1].action) == ("set aside", "A9")
    assert recipe.steps[1].actions[0].inputs == ("A9",)
    assert not findings


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("(A2||A1)", "(A2||A7)", "link to an id that does not exist"),
        ("(A2||A1)", "(A2||A3)", "input from a later action"),
        ("(A2||A1)", "(A2||A1,A1)", "link given twice"),
        ("(A2||A1)", "(A2|A1)", "malformed tag"),
        ("(A2||A1)", "(A2||A1) oil", "phrase without an id"),
        ("(A2||A1)", "(A1)", "id used twice"),
        (" (A2||A1)", "", "PRED without an id"),
        ("PRED: fry", "PRED: roast", "PRED is not in the step"),
        ("in a pan.", "in a pan; fry well.", "PRED occurs twice"),
        ("(E2||E1||NI)", "(E2||A2||NI)", "link forward"),
        ("food; I1", "food; I9", "entry is not in the ingredient list"),
        ("food; I1", "fod; I1", "malformed tag"),
        ("{onion}", "{onion", "braces mark no single name"),
        ("I2: ", "I1: ", "id used twice"),
    ],
)
def test_no_repair_of_actions_or_entries_is_silent(old, new, fault):
    assert read(to_vtt(LENTILS).replace(old, new))[1][0][1] == fault


@given(
    st.sampled_from([SOUP, LENTILS]),
    st.integers(0, 800),
    st.integers(0, 30),
    st.text("()|,:E1S_ \n[]->.NAI;{}\\", max_size=8),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(original, at, removed, inserted):
    text = to_vtt(original)
    at %= len(text)
    with contextlib.suppress(CookrefError):
        recipe, _ = read(text[:at] + inserted + text[at + removed :])
        assert all(step.phrase(mention) for step in recipe.steps for mention in step.mentions)


def test_a_dropped_turkish_pronoun_leaves_a_zero_anaphor_with_its_links():
    recipe, _ = read(
        cue("soğanı soyun .", "soğanı (E1)", verb="soyun"),
        cue("onu tavaya koyun .", "onu (E2||E1||NI), tavaya (E3)", "1", verb="koyun"),
        language="tr",
    )
    step = (dropped := drop_object_pronouns(recipe)).steps[1]
    assert step.text == "tavaya koyun ."
    assert [(m.kind, step.phrase(m)) for m in step.mentions] == [
        ("nominal", "tavaya"),
        ("zero", "koyun"),
    ]
    assert links(dropped) == [(1, "", "soğanı")]


@pytest.mark.parametrize(
    ("objects", "message"),
    [("it (E1), " * 1001, "limit of 1,000 phrases"), ("(E" + "9" * 100_000, "100,000 characters")],
    ids=["phrases", "characters"],
)
def test_an_endless_step_is_refused_with_its_line(objects, message):
    with pytest.raises(CookrefError, match=rf"a\.vtt:\d: .*{message}"):
        read_annotated(
            f"00:01 --> 00:02\nANNOT: it\n[OBJECTS]: {objects}", "a", "en", Audit("a.vtt")
        )
