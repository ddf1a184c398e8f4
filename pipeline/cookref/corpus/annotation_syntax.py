"""The syntax of corpus files: a header, one cue per step, and tagged verbs and phrases in each."""

import re
from dataclasses import dataclass, field

from cookref.corpus.audit import Audit
from cookref.errors import CookrefError
from cookref.recipe.records import Ingredient, Segment
from cookref.recipe.times import parse_time

MAX_LINE_CHARACTERS = 100_000
MAX_STEP_PHRASES = 1_000
UNTIMED = "00:00:00.000 --> 00:00:00.000"
ESTIMATED = " estimated"
_HEADER_FIELD = re.compile(r"(TITLE|I\d+)\s*:(.*)")
_FIELD = re.compile(r"(annot|step_id|actid|pred|exact)\s*:(.*)", re.IGNORECASE)
_ARGUMENTS = re.compile(r"\[[^\[\]]*\]\s*:?(.*)")
_TAG = re.compile(r"\(\s*(Q?E+\d[^()]*)\)")
_CODE = r"(ID\d|NI|BR\d|UN)"
_CLEAN_TAG = re.compile(
    rf"E\d+(\|\|[ESA][\d_]+(, ?[ESA][\d_]+)*\|\|{_CODE}(,{_CODE})*)?"
    r"( ?; ?(food|not food))?( ?; ?I\d+(, ?I\d+)*)?"
)
_ACTION_TAG = re.compile(r"\(\s*(A\d[^()]*)\)")
_CLEAN_ACTION_TAG = re.compile(r"A\d+(\|\|A\d+(, ?A\d+)*)?")
_EXACT = re.compile(r"\b([EA]\d+|PRED)=(\d{1,9})-(\d{1,9})(?::(nominal|pronoun|zero))?")


@dataclass(frozen=True, slots=True)
class Predicate:
    """A `PRED` line, such as `fry (A2||A1)`. MMAR and Chop&Change give it no tag."""

    line: int
    verb: str
    id: str | None = None
    inputs: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Tagged:
    """A phrase and its tag, such as `it (E2||E1||NI)` or `the leek (E3; food; I2)`."""

    line: int
    phrase: str
    id: str
    targets: tuple[str, ...]
    relations: tuple[str, ...]
    is_food: bool | None
    entries: tuple[str, ...]
    predicate: Predicate | None  # The nearest above it in its cue.


@dataclass(slots=True)
class AnnotatedCue:
    """A step's lines, gathered as they are read."""

    line: int
    segment: Segment | None
    text: str = ""
    id: str = ""
    predicates: list[Predicate] = field(default_factory=list)
    phrases: list[Tagged] = field(default_factory=list)
    exact: dict[str, tuple[int, int, str | None]] = field(default_factory=dict)


@dataclass(slots=True)
class Header:
    """What stands above the first cue."""

    title: str | None = None
    entries: dict[str, Ingredient] = field(default_factory=dict)  # By id.


def read_cues(text: str, audit: Audit) -> tuple[Header, list[AnnotatedCue]]:
    header = Header()
    cues: list[AnnotatedCue] = []
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.strip()
        if len(line) > MAX_LINE_CHARACTERS:
            raise CookrefError(
                f"{audit.file}:{number}: the line is over the limit of {MAX_LINE_CHARACTERS:,} "
                "characters. Split the step."
            )
        labelled, arguments = _FIELD.match(line), _ARGUMENTS.match(line)
        if not cues and (heading := _HEADER_FIELD.match(line)):
            _read_header_field(header, heading[1], heading[2].strip(), number, audit)
        elif "-->" in line and not labelled and not arguments:
            cues.append(AnnotatedCue(number, _read_segment(line, number, audit)))
        elif not cues and labelled:
            raise CookrefError(
                f"{audit.file}:{number}: a step comes before any time line. "
                "Start it with a line such as 00:00:11.000 --> 00:00:25.000."
            )
        elif not cues or not line:
            continue  # A comment in the header, or the space between cues.
        elif labelled:
            _read_field(cues[-1], labelled[1].lower(), labelled[2].strip(), number, audit)
        elif arguments:
            _read_phrases(cues[-1], arguments[1], number, audit)
        else:
            audit.note(number, "unknown line", line, "dropped")
    for cue in cues:
        if not cue.text:
            raise CookrefError(
                f"{audit.file}:{cue.line}: this cue has no text. Add a line `ANNOT: <the step>`."
            )
        if max(len(cue.phrases), len(cue.predicates)) > MAX_STEP_PHRASES:
            raise CookrefError(
                f"{audit.file}:{cue.line}: this step is over the limit of {MAX_STEP_PHRASES:,} "
                "phrases. Split it."
            )
    if not cues:
        raise CookrefError(f"{audit.file}:1: no cues. Each step needs a time line and `ANNOT:`.")
    return header, cues


def _read_header_field(header: Header, name: str, value: str, number: int, audit: Audit) -> None:
    if name == "TITLE":
        header.title = value
    elif name in header.entries:
        audit.note(number, "id used twice", name, "the first entry is kept")
    else:
        header.entries[name] = _read_entry(value, number, audit)


def _read_entry(value: str, number: int, audit: Audit) -> Ingredient:
    """`2 ripe {tomatoes}, chopped || tomato`. A backslash makes the next character plain."""
    text, braces, name = "", [], None
    for part in re.finditer(r"\\(.)|([{}])| ?\|\|(.*)|.", value):
        if part[2]:
            braces.append((part[2], len(text)))
        elif part[3] is not None:
            name = part[3].strip() or None
        else:
            text += part[1] or part[0]
    match braces:
        case [("{", start), ("}", end)] if start < end:
            return Ingredient(text, name, (start, end))
        case [_, *_]:
            audit.note(number, "braces mark no single name", value, "entry kept without them")
    return Ingredient(text, name)


def _read_segment(line: str, number: int, audit: Audit) -> Segment | None:
    if line == UNTIMED:
        return None
    sides = line.removesuffix(ESTIMATED).split("-->", 1)
    clean = ["".join(side.split()).rstrip("*.") for side in sides]
    try:
        start, end = map(parse_time, clean)
    except ValueError:
        audit.note(number, "unreadable time", line, "step kept without a segment")
        return None
    if clean != [side.strip() for side in sides]:
        audit.note(number, "stray characters in a time", line, "removed")
    if start >= end:
        audit.note(number, "empty or reversed segment", line, "step kept without a segment")
        return None
    return Segment(start, end, line.endswith(ESTIMATED))


def _read_field(cue: AnnotatedCue, name: str, value: str, number: int, audit: Audit) -> None:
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
    else:
        _read_predicate(cue, value, number, audit)


def _read_predicate(cue: AnnotatedCue, value: str, number: int, audit: Audit) -> None:
    if tag := _ACTION_TAG.search(value):
        if not _CLEAN_ACTION_TAG.fullmatch(tag[1].strip()):
            audit.note(number, "malformed tag", tag[1], "read without the stray characters")
        own, *inputs = re.findall(r"A\d+", tag[1])
        predicate = Predicate(number, value[: tag.start()].strip(), own, tuple(inputs))
        objects = value[tag.end() :]
    elif _TAG.search(value):
        verb, _, objects = value.partition(" ")
        predicate, objects = Predicate(number, verb), re.sub(r"^[^(]*\bNULL", "NULL", objects)
    else:
        predicate, objects = Predicate(number, value), ""
    if _TAG.search(value):
        audit.note(number, "objects on the PRED line", value, "read as objects")
    cue.predicates.append(predicate)
    _read_phrases(cue, objects, number, audit)


def _read_phrases(cue: AnnotatedCue, line: str, number: int, audit: Audit) -> None:
    *parts, rest = _TAG.split(line)
    if rest.strip(" ,"):
        audit.note(number, "phrase without an id", rest.strip(" ,"), "dropped")
    phrases: list[Tagged] = []
    for phrase, tag in zip(parts[::2], parts[1::2], strict=True):
        if not _CLEAN_TAG.fullmatch(tag.strip()):
            audit.note(number, "malformed tag", tag, "read without the stray characters")
        links, _, marks = tag.partition(";")
        own, targets, relations, *_ = (*re.split(r"\|+", links), "", "")
        phrases.append(
            Tagged(
                number,
                phrase.strip().removeprefix("," if phrases else "").strip(),
                "E" + re.findall(r"\d+", own)[0],
                tuple(re.findall(r"[ESA]?\d+(?:_\d+)*", targets)),
                tuple(re.findall(r"ID|NI|BR|UN", relations)),
                "not" not in marks if "food" in marks else None,
                tuple(re.findall(r"I\d+", marks)),
                cue.predicates[-1] if cue.predicates else None,
            )
        )
    cue.phrases += phrases
