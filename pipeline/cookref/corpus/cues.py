"""The syntax of MMAR and Chop&Change files: one cue per step, and tagged phrases in each."""

import re
from dataclasses import dataclass, field

from cookref.corpus.audit import Audit
from cookref.errors import CookrefError
from cookref.recipe.records import Segment
from cookref.recipe.times import parse_time

MAX_LINE_CHARACTERS = 100_000
MAX_STEP_PHRASES = 1_000
_FIELD = re.compile(r"(annot|step_id|actid|pred|exact)\s*:(.*)", re.IGNORECASE)
_ARGUMENTS = re.compile(r"\[[^\[\]]*\]\s*:?(.*)")
_TAG = re.compile(r"\(\s*(Q?E+\d[^()]*)\)")
_CLEAN_TAG = re.compile(
    r"E\d+(\|\|[ES][\d_]+(, ?[ES][\d_]+)*\|\|(ID\d|NI|BR\d)(,(ID\d|NI|BR\d))*)?"
)
_EXACT = re.compile(r"(E\d+)=(\d{1,9})-(\d{1,9}):(nominal|pronoun|zero)")


@dataclass(frozen=True, slots=True)
class Tagged:
    """A phrase and its tag, such as `it (E2||E1||NI)`."""

    line: int
    phrase: str
    id: str
    targets: tuple[str, ...]
    relations: tuple[str, ...]


@dataclass(slots=True)
class Cue:
    """A step's lines, gathered as they are read."""

    line: int
    segment: Segment | None
    text: str = ""
    id: str = ""
    predicate: str = ""
    phrases: list[Tagged] = field(default_factory=list)
    exact: dict[str, tuple[int, int, str]] = field(default_factory=dict)


def read_cues(text: str, audit: Audit) -> list[Cue]:
    cues: list[Cue] = []
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.strip()
        if len(line) > MAX_LINE_CHARACTERS:
            raise CookrefError(
                f"{audit.file}:{number}: the line is over the limit of {MAX_LINE_CHARACTERS:,} "
                "characters. Split the step."
            )
        labelled, arguments = _FIELD.match(line), _ARGUMENTS.match(line)
        if "-->" in line and not labelled and not arguments:
            cues.append(Cue(number, _read_segment(line, number, audit)))
        elif not cues and labelled:
            raise CookrefError(
                f"{audit.file}:{number}: a step comes before any time line. "
                "Start it with a line such as 00:00:11.000 --> 00:00:25.000."
            )
        elif not cues or not line:
            continue  # The header, or the space between cues.
        elif labelled:
            _read_field(cues[-1], labelled[1].lower(), labelled[2].strip(), number, audit)
        elif arguments:
            cues[-1].phrases += _read_phrases(arguments[1], number, audit)
        else:
            audit.note(number, "unknown line", line, "dropped")
    for cue in cues:
        if not cue.text:
            raise CookrefError(
                f"{audit.file}:{cue.line}: this cue has no text. Add a line `ANNOT: <the step>`."
            )
        if len(cue.phrases) > MAX_STEP_PHRASES:
            raise CookrefError(
                f"{audit.file}:{cue.line}: this step is over the limit of {MAX_STEP_PHRASES:,} "
                "phrases. Split it."
            )
    if not cues:
        raise CookrefError(f"{audit.file}:1: no cues. Each step needs a time line and `ANNOT:`.")
    return cues


def _read_segment(line: str, number: int, audit: Audit) -> Segment | None:
    clean = ["".join(side.split()).rstrip("*.") for side in line.split("-->", 1)]
    try:
        start, end = map(parse_time, clean)
    except ValueError:
        audit.note(number, "unreadable time", line, "step kept without a segment")
        return None
    if clean != [side.strip() for side in line.split("-->", 1)]:
        audit.note(number, "stray characters in a time", line, "removed")
    if start >= end:
        audit.note(number, "empty or reversed segment", line, "step kept without a segment")
        return None
    return Segment(start, end)


def _read_field(cue: Cue, name: str, value: str, number: int, audit: Audit) -> None:
    if name == "annot":
        if cue.text:
            raise CookrefError(
                f"{audit.file}:{number}: a second `ANNOT:` in one cue. "
                "Put a time line above each step."
            )
        cue.text = value
    elif name == "exact":
        cue.exact = {m[1]: (int(m[2]), int(m[3]), m[4]) for m in _EXACT.finditer(value)}
    elif name != "pred":
        cue.id = value
    elif _TAG.search(value):
        audit.note(number, "objects on the PRED line", value, "read as objects")
        cue.predicate, _, objects = value.partition(" ")
        cue.phrases += _read_phrases(re.sub(r"^[^(]*\bNULL", "NULL", objects), number, audit)
    else:
        cue.predicate = value


def _read_phrases(line: str, number: int, audit: Audit) -> list[Tagged]:
    *parts, rest = _TAG.split(line)
    if rest.strip(" ,"):
        audit.note(number, "phrase without an id", rest.strip(" ,"), "dropped")
    phrases: list[Tagged] = []
    for phrase, tag in zip(parts[::2], parts[1::2], strict=True):
        if not _CLEAN_TAG.fullmatch(tag.strip()):
            audit.note(number, "malformed tag", tag, "read without the stray characters")
        own, targets, relations, *_ = (*re.split(r"\|+", tag), "", "")
        phrases.append(
            Tagged(
                number,
                phrase.strip().removeprefix("," if phrases else "").strip(),
                "E" + re.findall(r"\d+", own)[0],
                tuple(re.findall(r"[ES]?\d+(?:_\d+)*", targets)),
                tuple(re.findall(r"ID|NI|BR", relations)),
            )
        )
    return phrases
