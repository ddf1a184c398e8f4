"""Finding the ingredient lists in a recipe's sections, with or without a heading."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise

from cookref.reading.lines import Line, split_entries
from cookref.reading.sections import Section

_Run = list[Line]  # Neighbouring lines of one shape.


def find_lists(sections: list[Section]) -> Iterator[tuple[Section, bool, list[Line]]]:
    """Each section's lines in turn, and whether they are entries of a list."""
    has_heading = any(section.topic == "ingredients" for section in sections)
    has_steps = any(section.topic == "steps" for section in sections)
    for section in sections:
        runs = _runs(section.lines)
        is_last = section is sections[-1]
        if section.topic == "ingredients":
            end = _end_of_list(runs, section.leads_to_steps)
            own, rest = list(chain(*runs[:end])), list(chain(*runs[end:]))
            if is_last and not (rest or has_steps):
                own, rest = _cut_unpunctuated(own)
            parts = [(True, own), (False, rest)]
        else:
            parts = list(_unannounced(runs, section, has_heading, is_last))
        for is_entries, lines in parts:
            yield section, is_entries, list(_entries(lines)) if is_entries else lines


def has_amounts(run: _Run) -> bool:
    is_several = len(run) > 1 or run[0].marker == "bullet"
    entries = sum(not line.text.endswith(":") for line in run)
    amounts = sum(line.has_amount for line in run)
    return is_several and not _is_prose(run) and 2 * amounts >= max(entries, 1)


def _is_prose(run: _Run) -> bool:
    return 2 * sum(line.is_sentence for line in run) > len(run)


def _is_terse(run: _Run) -> bool:
    return not _is_prose(run) and sum(len(line.text.split()) for line in run) <= 4 * len(run)


def _is_label(run: _Run) -> bool:
    return len(run) == 1 and not (run[0].marker or run[0].is_sentence) and _is_terse(run)


def _runs(lines: list[Line]) -> list[_Run]:
    sizes = Counter(line.block for line in lines)
    runs = [lines[:1]]
    for above, line in pairwise(lines):
        # Some people leave an empty line after every line.
        is_near = above.block == line.block or sizes[above.block] == sizes[line.block] == 1
        is_in_list = bool(line.marker) and above.block == line.block
        is_alike = above.is_sentence == line.is_sentence or is_in_list
        if is_near and is_alike and above.marker == line.marker:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _end_of_list(runs: list[_Run], leads_to_steps: bool) -> int:
    """How many runs below an ingredient heading belong to it."""
    first = next((at for at, run in enumerate(runs) if not _is_prose(run)), 0)
    if not (has_amounts(runs[first]) or runs[first][0].marker == "bullet"):
        first = 0
    for at, (run, following) in enumerate(pairwise([*runs, []])):
        if run[0].number and _is_prose(run) and (at > first or not leads_to_steps):
            return at
        if leads_to_steps or at < first or has_amounts(run):
            continue
        is_bulleted = run[0].marker == "bullet" and bool(following)
        if at == first:
            belongs = is_bulleted or not _is_prose(run)
        else:
            heads_more = _is_label(run) and bool(following) and has_amounts(following)
            belongs = heads_more or (is_bulleted and _is_terse(run))
        if not belongs:
            return at
    return len(runs)


def _cut_unpunctuated(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Nothing sets these steps apart from the list, but that they are longer and have no amount."""
    last = max((at for at, line in enumerate(lines) if line.has_amount or line.marker), default=0)
    longer = (at for at in range(last + 1, len(lines)) if len(lines[at].text.split()) > 2)
    cut = next(longer, len(lines))
    return lines[:cut], lines[cut:]


def _unannounced(
    runs: list[_Run], section: Section, has_heading: bool, is_last: bool
) -> Iterator[tuple[bool, list[Line]]]:
    """A list with no heading of its own opens a recipe, or one of its parts."""
    is_open = not (section.topic == "steps" and section.is_named)
    has_labels = False  # The parts are labelled: "Dough:", "Sauce:".
    label: _Run = []
    for at, (run, following) in enumerate(pairwise([*runs, []])):
        is_label = _is_label(run) and len(run[0].text.split()) <= 2 and (has_labels or at == 0)
        if is_label and is_open and following and has_amounts(following):
            label, has_labels = run, True
            continue
        is_bare = run[0].marker == "bullet" and section.topic is None and _is_terse(run)
        is_set_apart = bool(following) and following[0].marker != "bullet" and not has_heading
        is_list = has_amounts(run) or (is_bare and (section.leads_to_steps or is_set_apart))
        if has_heading and not run[0].marker and sum(line.has_amount for line in run) < 2:
            is_list = False  # Such as "4.5 (20 ratings)" above the real list.
        is_introduced = at > 0 and runs[at - 1][-1].text.endswith(":")
        is_placed = bool(label) or (is_open and not is_introduced)
        is_entries = is_list and is_placed and (bool(following) or not is_last)
        yield is_entries, run if is_entries else label + run
        is_method = section.topic == "steps" or bool(run[0].number)
        is_open, label = is_open and (is_entries or has_labels or not is_method), []


def _entries(lines: list[Line]) -> Iterator[Line]:
    """Without sub-headings, and without the author's remarks on the list."""
    if len(lines) == 1 and not lines[0].marker:
        yield from split_entries(lines[0])
        return
    is_marked = any(line.marker for line in lines)
    top = min((line.level for line in lines if line.marker), default=0)
    kept = []
    for line in lines:
        is_aside = (not line.marker or line.level > top) and not line.has_amount
        is_wordy = len(line.text.split()) > (3 if is_marked else 6)
        if not (is_aside and is_wordy and (line.is_sentence or (is_marked and not line.marker))):
            kept.append(line)
    for line, following in pairwise([*kept, Line("")]):
        is_parent = following.marker and (not line.marker or following.level > line.level > 0)
        if line.has_amount or not (is_parent or line.text.endswith(":")):
            yield line
