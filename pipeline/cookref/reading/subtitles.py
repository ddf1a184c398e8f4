"""Subtitles as steps: a cue is a step, and so is a sentence that runs over several cues."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath

from cookref.reading.cue_text import spoken
from cookref.reading.cues import Cue, read_cues
from cookref.reading.language import declared, split_name
from cookref.reading.lines import ends_in_stop
from cookref.reading.word_classes import ends_open, opens_sentence
from cookref.reading.word_times import spoken_words
from cookref.recipe.records import Recipe, Segment, Step
from cookref.recipe.transcript import Transcript
from cookref.text.sentences import sentence_spans

_PAUSE_SECONDS = 3
_MOST_CUES = 12  # Of one sentence. Beyond that, the writer has stopped punctuating.
_STOP = re.compile(r"[.!?\u3002](?:\s|$)")
_ELLIPSIS = re.compile(r"^(?:\.\.\.|\u2026) ?| ?(?:\.\.\.|\u2026)$")
_GERMAN = re.compile(r"[äß]|\b(?:der|die|das|den|und|wir|mit|ich|eine?)\b", re.IGNORECASE)


def read_subtitles(text: str, path: PurePath) -> Recipe:
    video_id, language = split_name(path.stem)
    header = re.search(r"(?m)^Language: *(\S+)", text[:200])
    cues = spoken(read_cues(text, str(path)))
    language = language or declared(header and header[1])
    stops = sum(len(_STOP.findall(cue.lines[0])) for cue in cues)
    is_punctuated = stops > len(cues) / 6
    steps = tuple(step for run in _runs(cues, stops, is_punctuated) for step in _steps(run))
    if is_punctuated:
        return Recipe(video_id, steps, language)
    lengths = tuple(len(cue.lines[0].split()) for cue in cues)
    return Transcript(video_id, steps, language, None, (), tuple(spoken_words(cues)), lengths)


def _runs(cues: list[Cue], stops: int, is_punctuated: bool) -> list[list[Cue]]:
    # One full stop, at the very end, does not show that a capital is a name's or a noun's.
    trusts_stops = stops > 1 or any(_GERMAN.search(cue.lines[0]) for cue in cues)
    runs: list[list[Cue]] = []
    since_stop = 0
    for cue in cues:
        if (
            runs
            and since_stop < _MOST_CUES
            and _goes_on(runs[-1][-1], cue, is_punctuated, trusts_stops)
        ):
            runs[-1].append(cue)
        else:
            runs.append([cue])
            since_stop = 0
        since_stop = 0 if _STOP.search(cue.lines[0]) else since_stop + 1
    return runs


def _goes_on(above: Cue, cue: Cue, is_punctuated: bool, trusts_stops: bool) -> bool:
    said, text = above.lines[0], cue.lines[0]
    if _ELLIPSIS.search(said[-4:]) and ends_in_stop(said):
        return text[0].islower() or bool(_ELLIPSIS.match(text))
    if ends_in_stop(said):
        return len(sentence_spans(f"{said[-20:]} {text[:2]}")) == len(sentence_spans(said[-20:]))
    if ends_open(said):
        return True
    is_near = cue.start_seconds - above.end_seconds < _PAUSE_SECONDS
    may_be_noun = trusts_stops and is_near and not opens_sentence(text)
    return is_punctuated and (not text[0].isupper() or may_be_noun)


def _steps(run: list[Cue]) -> Iterator[Step]:
    """Joined cues are cut at their sentences."""
    if len(run) == 1:
        yield Step(run[0].lines[0], segment=_segment(run[0].start_seconds, run[0].end_seconds))
        return
    words = list(
        spoken_words([replace(cue, lines=[_ELLIPSIS.sub("", cue.lines[0])]) for cue in run])
    )
    text = " ".join(word.text for word in words)
    starts = list(accumulate((len(word.text) + 1 for word in words), initial=0))
    for start, end in sentence_spans(text):
        first, last = (words[bisect_right(starts, at) - 1] for at in (start, end - 1))
        yield Step(text[start:end], segment=_segment(first.start_seconds, last.end_seconds))


def _segment(start_seconds: float, end_seconds: float) -> Segment | None:
    return Segment(start_seconds, end_seconds) if start_seconds < end_seconds else None
