"""From a file's cues to a recipe: verbs and phrases become spans, and ids become links."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from cookref.corpus.annotation_syntax import AnnotatedCue, Predicate, Tagged, read_cues
from cookref.corpus.audit import Audit
from cookref.corpus.phrases import (
    Span,
    covered_by,
    find_phrases,
    find_verb,
    kind_of,
    occurrences,
    untagged,
)
from cookref.recipe.records import Action, Antecedent, Kind, Mention, Recipe, Relation, Step

RELATIONS: dict[str, Relation] = {"ID": "coreference", "NI": "near_identity", "BR": "bridging"}


class _Use(NamedTuple):
    """One of the things that bear an id. Links should lead to a smaller `order`."""

    order: tuple[float, ...]
    target: Antecedent


@dataclass(frozen=True, slots=True)
class _Placed:
    """A step's parts as they were tagged, and as records that have no links yet."""

    step: Step
    actions: list[tuple[Predicate, Action, _Use]]
    mentions: list[tuple[Tagged, Mention, _Use]]


def read_annotated(text: str, video_id: str, language: str | None, audit: Audit) -> Recipe:
    """A file in which no `PRED` has a tag gives a recipe with verbs but no actions."""
    header, cues = read_cues(text, audit)
    has_actions = any(predicate.id for cue in cues for predicate in cue.predicates)
    reader = _Reader(language, has_actions, list(header.entries), audit)
    placed = [reader.place(cue, number) for number, cue in enumerate(cues)]
    steps = tuple(map(reader.link, placed))
    return Recipe(video_id, steps, language, header.title, tuple(header.entries.values()))


class _Reader:
    def __init__(
        self, language: str | None, has_actions: bool, entry_ids: list[str], audit: Audit
    ) -> None:
        self.language, self.has_actions, self.note = language, has_actions, audit.note
        self.entries = {id: position for position, id in enumerate(entry_ids)}
        self.uses: dict[str, list[_Use]] = defaultdict(list)

    def place(self, cue: AnnotatedCue, number: int) -> _Placed:
        worded = [tagged for tagged in cue.phrases if tagged.phrase not in ("NULL", "")]
        spans = dict(zip(worded, find_phrases([t.phrase for t in worded], cue.text), strict=True))
        covered = covered_by(spans.values())
        actions = self._actions(cue, number, covered) if self.has_actions else []
        if self.has_actions:
            last_verb = actions[-1][1].verb if actions else None
        else:
            last_verb = self._only_verb(cue, covered)
        owners: dict[Predicate | None, Action] = {own: action for own, action, _ in actions}
        found = []
        for tagged in cue.phrases:
            owner = owners.get(tagged.predicate)
            verb = owner.verb if owner else None if self.has_actions else last_verb
            if mention := self._mention(tagged, cue, spans, covered, verb):
                found.append((tagged, mention, owner))
        mentions = []
        for tagged, mention, owner in found:
            id = self._free_id(tagged.id, tagged.line)
            within = owner.verb[0] if owner else mention.start, mention.start
            use = _Use((number, *within) if self.has_actions else (number,), Antecedent(id))
            self.uses[tagged.id].append(use)
            mention = replace(mention, id=id, action=owner.id if owner else None)
            mentions.append((tagged, mention, use))
        step_id, order = f"S{cue.id}", (number, math.inf) if self.has_actions else (number,)
        self._free_id(step_id, cue.line)
        self.uses[step_id].append(_Use(order, Antecedent(step=number)))
        return _Placed(Step(cue.text, (), cue.segment, last_verb), actions, mentions)

    def _free_id(self, id: str, line: int) -> str:
        if not self.uses[id]:
            return id
        self.note(line, "id used twice", id, "links take the nearest earlier")
        return f"{id}.{len(self.uses[id]) + 1}"

    def _only_verb(self, cue: AnnotatedCue, covered: set[int]) -> Span | None:
        words = cue.predicates[-1].verb if cue.predicates else ""
        verb = _exact(cue, "PRED", words) or find_verb(words, cue.text, covered)
        if verb is None and words:
            self.note(cue.line, "PRED is not in the step", words, "step kept without a verb")
        return verb

    def _actions(
        self, cue: AnnotatedCue, number: int, covered: set[int]
    ) -> list[tuple[Predicate, Action, _Use]]:
        actions, taken = [], set(covered)
        for predicate in cue.predicates:
            if not (predicate.verb or predicate.id):
                continue  # It heads the mentions that have no action.
            if (verb := self._verb(predicate, cue, taken)) is None:
                continue
            taken.update(range(*verb))
            if not predicate.id:
                self.note(predicate.line, "PRED without an id", predicate.verb, "given no inputs")
            tag = predicate.id or f"A@{predicate.line}"
            action = Action(self._free_id(tag, predicate.line), verb)
            use = _Use((number, verb[0], math.inf), Antecedent(step=number, action=action.id))
            self.uses[tag].append(use)
            actions.append((predicate, action, use))
        return sorted(actions, key=lambda placed: placed[1].verb)

    def _verb(self, predicate: Predicate, cue: AnnotatedCue, taken: set[int]) -> Span | None:
        if exact := _exact(cue, predicate.id or "", predicate.verb):
            return exact
        matches = occurrences(predicate.verb, cue.text)
        free = [span for span in matches if span[0] not in taken]
        if not matches:
            self.note(predicate.line, "PRED is not in the step", predicate.verb, "action dropped")
        elif len(free) > sum(p.verb.lower() == predicate.verb.lower() for p in cue.predicates):
            self.note(
                predicate.line, "PRED occurs twice", predicate.verb, "took the first free match"
            )
        return next(iter(free or matches), None)

    def _mention(
        self,
        tagged: Tagged,
        cue: AnnotatedCue,
        spans: dict[Tagged, Span | None],
        covered: set[int],
        verb: Span | None,
    ) -> Mention | None:
        line, phrase = tagged.line, tagged.phrase
        start, end, kind = cue.exact.get(tagged.id, (0, 0, None))
        if kind == "zero" and phrase == "NULL" and start < end <= len(cue.text):
            return Mention(tagged.id, "zero", start, end)
        if kind and kind != "zero" and _exact(cue, tagged.id, phrase):
            return Mention(tagged.id, cast(Kind, kind), start, end)
        if tagged not in spans:
            if not phrase:
                self.note(line, "id without a phrase", tagged.id, "read as a zero anaphor")
            # A zero anaphor is scored by its step, so one with no known verb can span the step.
            return Mention(tagged.id, "zero", *(verb or (0, len(cue.text))))
        if (span := spans[tagged]) is None:
            self.note(line, "phrase is not in the step", phrase, "mention dropped")
            return None
        if cue.text[slice(*span)] != phrase:
            self.note(line, "phrase differs in case or spaces", phrase, "matched anyway")
        if any(start not in covered for start, _ in occurrences(phrase, cue.text)):
            self.note(line, "phrase occurs twice", phrase, "took the first free match")
        return Mention(tagged.id, kind_of(phrase, self.language), *span)

    def link(self, placed: _Placed) -> Step:
        actions = (replace(a, inputs=self._inputs(own, use)) for own, a, use in placed.actions)
        mentions = (
            replace(
                mention,
                antecedents=self._antecedents(tagged, use),
                is_food=tagged.is_food,
                entries=self._entries(tagged),
            )
            for tagged, mention, use in placed.mentions
        )
        in_order = tuple(sorted(mentions, key=lambda mention: mention.start))
        return replace(placed.step, mentions=in_order, actions=tuple(actions))

    def _find(self, id: str, own: _Use, line: int) -> _Use | None:
        """The nearest earlier thing with this id, or else the first."""
        others = [use for use in self.uses.get(id, ()) if use is not own]
        if not others:
            self.note(line, "link to an id that does not exist", id, "link dropped")
            return None
        return next((use for use in reversed(others) if use.order < own.order), others[0])

    def _inputs(self, predicate: Predicate, own: _Use) -> tuple[str, ...]:
        inputs: list[str] = []
        for id in predicate.inputs:
            if (use := self._find(id, own, predicate.line)) is None or not use.target.action:
                continue
            if use.order >= own.order:
                self.note(predicate.line, "input from a later action", id, "input dropped")
            elif use.target.action in inputs:
                self.note(predicate.line, "link given twice", id, "kept once")
            else:
                inputs.append(use.target.action)
        return tuple(inputs)

    def _antecedents(self, tagged: Tagged, own: _Use) -> tuple[Antecedent, ...]:
        links: dict[Antecedent, Relation | None] = {}
        for index, id in enumerate(tagged.targets):
            if (use := self._find(id, own, tagged.line)) is None:
                continue
            if use.order >= own.order:
                fault = "link forward" if self.has_actions else "link within a step or forward"
                self.note(tagged.line, fault, id, "kept and scored")
            if use.target in links:
                self.note(tagged.line, "link given twice", id, "kept once")
            codes = tagged.relations
            links[use.target] = RELATIONS.get(codes[min(index, len(codes) - 1)]) if codes else None
        return tuple(replace(target, relation=relation) for target, relation in links.items())

    def _entries(self, tagged: Tagged) -> tuple[int, ...]:
        for id in tagged.entries:
            if id not in self.entries:
                self.note(tagged.line, "entry is not in the ingredient list", id, "dropped")
        return tuple(self.entries[id] for id in dict.fromkeys(tagged.entries) if id in self.entries)


def _exact(cue: AnnotatedCue, id: str, words: str) -> Span | None:
    """Offsets count only while they still give the words: someone may have corrected those."""
    start, end, _ = cue.exact.get(id, (0, 0, None))
    is_same = untagged(cue.text[start:end]) == untagged(words)
    return (start, end) if start < end <= len(cue.text) and is_same else None
