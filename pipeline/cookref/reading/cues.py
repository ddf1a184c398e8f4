"""The cues of subtitle files.

pysubs2 reads SubStation Alpha. WebVTT, SRT and SBV are read here: it takes cue ids and comments
for speech, and both it and webvtt-py pass over a cue with a mistyped time in silence.
"""

import html
import re
import warnings
from dataclasses import dataclass, field

from cookref.errors import CookrefError
from cookref.reading.lines import tidy
from cookref.recipe.times import parse_time

MAX_LINE_TAGS = 500  # pysubs2's time grows with the square of their number.

_TIME = r"\d+:\d[\d:]*(?:[.,]\d+)?"
_TIMING = re.compile(rf"\s*({_TIME})\s*(?:[-\u2013\u2014]{{1,3}} ?>|\u2192|,(?=\d+:\S+\s*$))(.*)")
# Only the formats' own tags go; "<5 minutes" and "<script>" are the user's text.
_MARKUP = re.compile(
    r"</?(?:[biucvs]|font|lang|ruby|span)(?:[. ][^<>]*)?>|<rt>[^<>]*</rt>|<[\d:.]+>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_STAMP = re.compile(r"<((?:\d{1,4}:)?[0-5]\d:[0-5]\d\.\d{3})>(?:\s|</?c[^<>]{0,40}>){0,9}([^\s<]+)")
_BREAK = re.compile(r"<br ?/?>|\[br\]|\\N")
_COMMENT = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_SUBSTATION = re.compile(r"\s*\[Script Info\]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cue:
    start_seconds: float
    end_seconds: float
    lines: list[str]
    stamps: list[tuple[str, float]] = field(default_factory=list)  # Words with their own times.


def has_cues(text: str) -> bool:
    starts = rf"(?m)^{_TIME}(?: --> {_TIME}|,{_TIME}$)"
    return bool(_SUBSTATION.match(text) or re.search(starts, text))


def read_cues(text: str, place: str) -> list[Cue]:
    cues = _substation(text, place) if _SUBSTATION.match(text) else _timed_blocks(text, place)
    return [cue for cue in cues if cue.lines]


def _substation(text: str, place: str) -> list[Cue]:
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):
            events = pysubs2.SSAFile.from_string(text, "ass").events
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise CookrefError(
            f"{place}: not valid SubStation Alpha: {error!s:.100}. Correct it, or save it as SRT."
        ) from None
    if any(own.text.count("{") > MAX_LINE_TAGS for own in events):
        raise CookrefError(
            f"{place}: a line is over the limit of {MAX_LINE_TAGS} tags. Save the file as SRT."
        )
    # Layers show the same words more than once, and in any order.
    spoken = {(own.start, own.end, own.plaintext): None for own in events if own.is_text}
    return [
        Cue(max(start, 0) / 1000, end / 1000, list(filter(None, map(tidy, words.split("\n")))))
        for start, end, words in sorted(spoken, key=lambda own: own[0])
    ]


def _timed_blocks(text: str, place: str) -> list[Cue]:
    cues: list[Cue] = []
    is_webvtt = text.lstrip().startswith("WEBVTT")
    is_comment = False
    numbered = list(enumerate(text.split("\n"), start=1))
    if not any(line for _, line in numbered[1::2]):
        numbered = numbered[::2]  # Some editors double every line end.
    own = ["", *(line for _, line in numbered), ""]
    for (number, line), above, below in zip(numbered, own, own[2:], strict=False):
        is_first = not above.strip()
        if _is_timing(line, is_first or above.strip().isdecimal()):
            cues.append(_timed(line, f"{place}:{number}"))
            is_comment = False
        elif is_webvtt and is_first and _COMMENT.match(line):
            is_comment = True
        elif cues and not is_comment:
            is_id = line.strip().isdecimal() or (is_webvtt and not above)
            if not (is_id and _is_timing(below, True)):
                parts = _BREAK.split(_MARKUP.sub("", line))
                cues[-1].lines.extend(filter(None, (tidy(html.unescape(own)) for own in parts)))
                stamps = _STAMP.findall(line)
                cues[-1].stamps.extend((html.unescape(own), parse_time(at)) for at, own in stamps)
    return cues


def _is_timing(line: str, is_expected: bool) -> bool:
    """Also one with a mistake, which must not pass for speech."""
    has_times = re.match(r"\s*\d+:\w+[:.]\w", line)
    return bool(_TIMING.match(line) or (is_expected and ("-->" in line or has_times)))


def _timed(line: str, place: str) -> Cue:
    timing = _TIMING.match(line)
    start, end = timing.groups() if timing else line.partition("-->")[::2]
    try:
        cue = Cue(parse_time(start), parse_time(next(iter(end.split()), "")), [])
    except ValueError as error:
        raise CookrefError(f"{place}: {error}. Correct the cue's times.") from None
    if cue.end_seconds < cue.start_seconds:
        raise CookrefError(f"{place}: the cue ends before it starts. Correct its times.")
    return cue
