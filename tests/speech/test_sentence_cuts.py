from itertools import pairwise
from pathlib import PurePath

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cookref.reading.recipe_files import parse_recipes
from cookref.recipe.times import format_time
from cookref.speech.sentence_cuts import in_sentences, running_on
from cookref.text.words import split_words

WORDS = st.sampled_from(["so", "we're", "1/2", "(yes)", "çok", "-", "stir", "\u200b"])
CUES = st.lists(
    st.lists(WORDS, max_size=70).map(lambda own: " ".join(["add", *own])), min_size=1, max_size=6
)


@given(CUES, st.integers(0, 9), st.floats(-6, 3))
def test_cutting_keeps_every_word_in_order_in_steps_of_bounded_length(cues, seed, bias):
    blocks = (
        f"{format_time(5 * n)} --> {format_time(5 * n + 4)}\n{cue}" for n, cue in enumerate(cues)
    )
    (transcript,) = parse_recipes("\n\n".join(["WEBVTT", *blocks]), PurePath("a.vtt"))
    (read,) = split_words([running_on(transcript).steps[0].text])
    logits = np.random.default_rng(seed).normal(bias, 2, len(read)).astype(np.float32)
    steps = in_sentences(transcript, read, logits).steps
    assert " ".join(step.text for step in steps) == " ".join(w.text for w in transcript.words)
    assert max(len(step.text.split()) for step in steps) <= 50
    assert all(a.segment.end_seconds <= b.segment.start_seconds for a, b in pairwise(steps))
