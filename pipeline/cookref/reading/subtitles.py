"""WebVTT and SRT subtitles, YouTube's rolling captions among them."""

import html
import re
from dataclasses import dataclass
from itertools import pairwise

from cookref.errors import CookrefError
from cookref.recipe.records import Segment, Step
from cookref.recipe.times import parse_time

# Only the formats' own tags go; "<5 minutes" and "<script>" are the user's text.
_MARKUP = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt)(?:[. ][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_SOUND = re.compile(r"\[[^\[\]]*\]|[♪\s]+")
_FLASH_SECONDS = 0.05


@dataclass(slots=True)
class _Cue:
    start: float
    end: float
    lines: list[str]


def read_subtitles(text: str, name: str) -> tuple[Step, ...]:
    """A step per cue, or per sentence where a sentence runs over several cues."""
    cues = _without_repeats(_cues(text, name))
    for cue in cues:
        cue.lines = [line for line in cue.lines if not _SOUND.fullmatch(line)]
    cues = [cue for cue in cues if cue.lines]
    is_punctuated = sum(cue.lines[-1].endswith((".", "!", "?")) for cue in cues) > len(cues) / 4
    merged: list[_Cue] = []
    for cue in cues:
        goes_on = (
            merged
            and not merged[-1].lines[-1].endswith((".", "!", "?"))
            and cue.lines[0][0].islower()
        )
        if is_punctuated and goes_on:
            merged[-1] = _Cue(
                merged[-1].start, max(cue.end, merged[-1].end), merged[-1].lines + cue.lines
            )
        else:
            merged.append(cue)
    return tuple(
        Step(
            " ".join(cue.lines),
            segment=Segment(cue.start, cue.end) if cue.start < cue.end else None,
        )
        for cue in merged
    )


def _cues(text: str, name: str) -> list[_Cue]:
    cues: list[_Cue] = []
    is_open = False
    lines = text.split("\n")
    for number, (line, following) in enumerate(pairwise([*lines, ""]), start=1):
        if "-->" in line and (not is_open or re.match(r"\s*\d+:\d", line)):
            cues.append(_timed(line, f"{name}:{number}"))
            is_open = True
        elif not line:
            # Some editors double every line end; a cue stays open until it has its text.
            is_open = is_open and not cues[-1].lines
        elif is_open and not (line.strip().isdecimal() and "-->" in following):
            words = " ".join(html.unescape(_MARKUP.sub("", line)).split())
            if words:
                cues[-1].lines.append(words)
    return [cue for cue in cues if cue.lines]


def _timed(line: str, place: str) -> _Cue:
    start, end = line.split("-->", 1)
    try:
        cue = _Cue(parse_time(start), parse_time(next(iter(end.split()), "")), [])
    except ValueError as error:
        raise CookrefError(f"{place}: {error}. Correct the cue's times.") from None
    if cue.end < cue.start:
        raise CookrefError(f"{place}: the cue ends before it starts. Correct its times.")
    return cue


def _without_repeats(cues: list[_Cue]) -> list[_Cue]:
    """Rolling captions show each line again above the next, and alone in a flash between."""
    kept: list[_Cue] = []
    for cue in cues:
        rolls = len(cue.lines) > 1 or cue.end - cue.start < _FLASH_SECONDS
        repeats = bool(kept) and rolls and cue.lines[0] == kept[-1].lines[-1]
        if lines := cue.lines[repeats:]:
            kept.append(_Cue(cue.start, cue.end, lines))
    return kept
