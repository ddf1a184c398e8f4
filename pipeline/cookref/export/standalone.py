"""Steps that can be said alone: "Fry [the chopped onion] in butter." for "Fry in butter."."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cookref.export.referents import MAX_LISTED, Noun, Rank, Referent, Referents
from cookref.export.wording import wording_for
from cookref.export.wording.any_language import Edit, MentionSite
from cookref.recipe.flow import Flow, with_one_action_a_step
from cookref.recipe.records import Mention, Recipe, Step
from cookref.runtime.progress import printable
from cookref.text.sentences import sentence_spans


def to_standalone(recipe: Recipe) -> str:
    writer = StandaloneWriter(with_one_action_a_step(recipe))
    steps = (step for step in writer.flow.recipe.steps if not step.is_talk)
    return "".join(printable(writer.rewritten(step)) + "\n" for step in steps)


@dataclass(frozen=True, slots=True)
class _Sentence:
    """The keys of the nouns that it has named so far: in any way, and in brackets."""

    spoken: set[str] = field(default_factory=set)
    bracketed: set[str] = field(default_factory=set)


class StandaloneWriter:
    def __init__(self, recipe: Recipe) -> None:
        self.flow, self.wording = Flow(recipe), wording_for(recipe.language)
        self.things = Referents(self.flow, self.wording)
        self.title = self.wording.lower(recipe.title or "")

    def rewritten(self, step: Step) -> str:
        starts = [start for start, _ in sentence_spans(step.text)]
        sentences: dict[int, _Sentence] = defaultdict(_Sentence)
        edits = []
        for mention, site in _sites(step, starts):
            sentence = sentences[bisect_right(starts, mention.start)]
            keys = [noun.key for noun in self.things.of[mention.id].nouns]
            if mention.kind == "nominal":
                edit = self._for_vague(mention, site, sentence)
            else:
                edit = self._for_anaphor(mention, site, sentence)
            if edit:
                edits.append(edit)
                sentence.bracketed.update(keys)
            if edit or mention.kind != "zero":
                sentence.spoken.update(keys)
        return self._applied(step.text, edits, set(starts))

    def _for_anaphor(self, mention: Mention, site: MentionSite, sentence: _Sentence) -> Edit | None:
        thing, wording = self.things.of[mention.id], self.wording
        if not (nouns := thing.worth_naming()):
            return None
        verb = self.flow.verb(self.flow.action[mention.action]) if mention.action else ""
        is_mixed = thing.is_mixed or wording.verb_is("mixing", verb)
        main = max(
            nouns,
            key=lambda n: (n.key in self.title, n.rank, is_mixed and n.food_class == "powder"),
        )
        mixture = wording.mixture(main.words) if main.rank > Rank.TOOL else None
        is_mixture = mixture is not None and _is_mixture(thing, main, is_mixed)
        is_whole = is_mixture or main.rank == Rank.DISH
        if mixture and is_mixture:
            names = [mixture]
        elif len(nouns) == 1:
            names = [self._described(main, verb)]
        elif len(nouns) <= MAX_LISTED:
            names = [wording.unchanged(noun.words) for noun in nouns]
        else:
            return None
        if mention.kind == "zero":
            if main.rank == Rank.TOOL and self.things.takes_up_food(mention.action):
                return None  # It may be the pan that is chilled, or only what is in it.
            is_spoken = any(n.key in sentence.spoken for n in ([main] if is_whole else thing.nouns))
            is_spoken |= main.key in wording.lower(site.after).partition(".")[0].split()
            return None if is_spoken else wording.for_zero(site, names)
        if all(noun.key in sentence.bracketed for noun in nouns):
            return None
        if wording.is_in("everything", site.words) and len(thing.nouns) > len(nouns):
            names = names if is_whole or not mixture else [mixture]
        edit = wording.for_pronoun(site, names)
        if edit is None and mixture and len(nouns) > 1:  # "until it is soft" needs a singular.
            return wording.for_pronoun(site, [mixture])
        return edit

    def _described(self, noun: Noun, verb: str) -> str:
        """With a participle if that tells anything, as it does not in "Chop the chopped onion"."""
        done, doing = self.wording.lower(noun.verb), self.wording.lower(verb)
        is_plain = noun.rank < Rank.MINOR and not self.wording.verb_is("melting", done)
        if is_plain or noun.food_class == "mixture" or done[:3] in doing:
            return noun.words
        return self.wording.changed(noun.words, done)

    def _for_vague(self, mention: Mention, site: MentionSite, sentence: _Sentence) -> Edit | None:
        if mention.is_food is False or not self.things.is_vague(mention):
            return None
        nouns = [n for n in self.things.referred_to(mention).nouns if n.rank > Rank.TOOL]
        if not 1 < len(nouns) <= MAX_LISTED or any(n.key in sentence.spoken for n in nouns):
            return None
        own = self.wording.key(self.wording.noun(site.words, None) or "?")
        if any(noun.food_class in ("group", "mixture") or noun.key == own for noun in nouns):
            return None
        if site.after.lstrip().startswith(("(", ":")):
            return None  # The recipe lists them itself.
        names = [self.wording.unchanged(noun.words) for noun in nouns]
        return Edit(site.end, site.end, self.wording.listing(names))

    def _applied(self, text: str, edits: list[Edit], starts: set[int]) -> str:
        parts, done, last = [], 0, None
        for start, end, words in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if start < done or start == last:
                continue  # Of overlapping mentions, only the first is worded.
            if start in starts and not text[start : start + 1].islower():
                words = self.wording.capitalised(words)
            bracket = f"[{words}]"
            if start == end:
                is_word_next = text[start : start + 1].isalnum()
                bracket = f"{bracket} " if is_word_next else f" {bracket}"
            parts += [text[done:start], bracket]
            done, last = end, start
        return "".join(parts) + text[done:]


def _is_mixture(thing: Referent, main: Noun, is_mixed: bool) -> bool:
    """Fried chicken with salt is still chicken, but flour with water is no longer flour."""
    named = thing.worth_naming()
    if len(named) > MAX_LISTED or (len(named) == MAX_LISTED and thing.is_mixed):
        return True
    is_alone = sum(noun.rank > Rank.TOOL for noun in thing.nouns) == 1
    if is_alone or (len(named) == 1 and len(main.covers) > 1):
        return False
    is_shapeless = main.rank <= Rank.MINOR or main.food_class == "mixture"
    return main.food_class == "powder" or (is_mixed and is_shapeless)


def _sites(step: Step, sentence_starts: list[int]) -> Iterator[tuple[Mention, MentionSite]]:
    """The mentions in the order of the text, each with the bounds of its clause."""
    spans = [(mention.start, mention.end, mention.action) for mention in step.mentions]
    spans += [(*action.verb, action.id) for action in step.actions]
    bounds = sorted({*sentence_starts, *(end for _, end, _ in spans)})
    firsts: dict[tuple[str | None, int], int] = {}
    for start, _, action in sorted(spans, key=lambda span: span[0]):
        firsts.setdefault((action, bisect_right(sentence_starts, start)), start)
    for mention in sorted(step.mentions, key=lambda mention: mention.start):
        first = firsts[mention.action, bisect_right(sentence_starts, mention.start)]
        free = bounds[bisect_right(bounds, first) - 1]
        yield mention, MentionSite(step.text, mention.start, mention.end, free, first)
