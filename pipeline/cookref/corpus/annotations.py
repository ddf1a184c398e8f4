"""From a file's cues to a recipe: phrases become spans, and ids become links."""

from collections import defaultdict
from dataclasses import replace
from typing import cast

from cookref.corpus.audit import Audit
from cookref.corpus.cues import Cue, Tagged, read_cues
from cookref.corpus.phrases import covered_by, kind_of, locate, locate_verb, occurrences
from cookref.recipe.records import Antecedent, Kind, Mention, Recipe, Relation, Step

RELATIONS: dict[str, Relation] = {"ID": "coreference", "NI": "near_identity", "BR": "bridging"}
_Placed = list[tuple[Tagged, Mention]]


def read_annotated(text: str, video_id: str, language: str | None, audit: Audit) -> Recipe:
    cues = read_cues(text, audit)
    uses: dict[str, list[tuple[int, str]]] = defaultdict(list)
    steps, placed = [], []
    for number, cue in enumerate(cues):
        step, pairs = _place(cue, language, audit)
        for index, (tagged, mention) in enumerate(pairs):
            if uses[tagged.id]:
                audit.note(
                    tagged.line, "id used twice", tagged.id, "links take the nearest earlier"
                )
                pairs[index] = (
                    tagged,
                    replace(mention, id=f"{tagged.id}.{len(uses[tagged.id]) + 1}"),
                )
            uses[tagged.id].append((number, pairs[index][1].id))
        if f"S{cue.id}" in uses:
            audit.note(cue.line, "id used twice", f"S{cue.id}", "links take the nearest earlier")
        uses[f"S{cue.id}"].append((number, ""))
        steps.append(step)
        placed.append(pairs)
    for number, pairs in enumerate(placed):
        linked = [replace(m, antecedents=_link(tag, m, number, uses, audit)) for tag, m in pairs]
        steps[number] = replace(
            steps[number], mentions=tuple(sorted(linked, key=lambda m: m.start))
        )
    return Recipe(video_id, tuple(steps), language)


def _place(cue: Cue, language: str | None, audit: Audit) -> tuple[Step, _Placed]:
    """The step without its mentions, and each phrase's mention without its links."""
    worded = [tagged for tagged in cue.phrases if tagged.phrase not in ("NULL", "")]
    spans = dict(zip(worded, locate([tagged.phrase for tagged in worded], cue.text), strict=True))
    covered = covered_by(spans.values())
    verb = locate_verb(cue.predicate, cue.text, covered)
    if verb is None and cue.predicate:
        audit.note(cue.line, "PRED is not in the step", cue.predicate, "step kept without a verb")
    pairs: _Placed = []
    for tagged in cue.phrases:
        start, end, kind = cue.exact.get(tagged.id, (0, 0, ""))
        # Offsets count only while they still give the phrase: someone may have corrected it.
        words = "NULL" if kind == "zero" else cue.text[start:end]
        is_same = words.replace("(", "[") == tagged.phrase.replace("(", "[")
        if start < end <= len(cue.text) and is_same:
            pairs.append((tagged, Mention(tagged.id, cast(Kind, kind), start, end)))
        elif tagged not in spans:
            if not tagged.phrase:
                audit.note(tagged.line, "id without a phrase", tagged.id, "read as a zero anaphor")
            # A zero anaphor is scored by its step, so one with no known verb can span the step.
            pairs.append((tagged, Mention(tagged.id, "zero", *(verb or (0, len(cue.text))))))
        elif span := spans[tagged]:
            _note_inexact(tagged, span, cue.text, covered, audit)
            pairs.append((tagged, Mention(tagged.id, kind_of(tagged.phrase, language), *span)))
        else:
            audit.note(tagged.line, "phrase is not in the step", tagged.phrase, "mention dropped")
    return Step(cue.text, (), cue.segment, verb), pairs


def _note_inexact(
    tagged: Tagged, span: tuple[int, int], text: str, covered: set[int], audit: Audit
) -> None:
    if text[slice(*span)] != tagged.phrase:
        audit.note(tagged.line, "phrase differs in case or spaces", tagged.phrase, "matched anyway")
    matches = occurrences(tagged.phrase, text)
    if any(start not in covered for start, _ in matches):
        audit.note(tagged.line, "phrase occurs twice", tagged.phrase, "took the first free match")


def _link(
    tagged: Tagged,
    mention: Mention,
    step: int,
    uses: dict[str, list[tuple[int, str]]],
    audit: Audit,
) -> tuple[Antecedent, ...]:
    links: dict[tuple[int, str], Antecedent] = {}
    for index, target in enumerate(tagged.targets):
        candidates = [use for use in uses.get(target, ()) if use[1] != mention.id]
        if not candidates:
            audit.note(tagged.line, "link to an id that does not exist", target, "link dropped")
            continue
        earlier = [use for use in candidates if use[0] < step]
        if not earlier:
            audit.note(tagged.line, "link within a step or forward", target, "kept and scored")
        use = earlier[-1] if earlier else candidates[0]
        if use in links:
            audit.note(tagged.line, "link given twice", target, "kept once")
        codes = tagged.relations
        relation = RELATIONS[codes[min(index, len(codes) - 1)]] if codes else None
        links[use] = Antecedent(use[1] or None, None if use[1] else use[0], relation)
    return tuple(links.values())
