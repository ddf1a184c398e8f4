"""What each mention stands for, as the few nouns that a cook would call it by."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from cookref.export.wording.any_language import WORD, Wording
from cookref.recipe.flow import Flow
from cookref.recipe.records import Action, Antecedent, Mention

MIN_SCORE = 0.6  # A link with less is not put into words.
MAX_LISTED = 3
_MAX_KEPT = 12  # Nouns of one thing. The bound keeps a long recipe's time linear.


class Rank(IntEnum):
    """How well a noun names a whole that it is part of."""

    TOOL = 0
    SEASONING = 1
    MEDIUM = 2
    CONDIMENT = 3
    MINOR = 4
    FOOD = 5
    STAPLE = 6
    DISH = 7


_RANKS: dict[str | None, Rank] = {
    "seasoning": Rank.SEASONING,
    "medium": Rank.MEDIUM,
    "condiment": Rank.CONDIMENT,
    "minor": Rank.MINOR,
    "staple": Rank.STAPLE,
    "dish": Rank.DISH,
}


@dataclass(frozen=True, slots=True)
class Noun:
    words: str
    key: str
    food_class: str | None
    rank: Rank
    verb: str = ""  # The last that changed it.
    covers: frozenset[str] = frozenset()  # The keys of the nouns that it is a new name for.


@dataclass(frozen=True, slots=True)
class Referent:
    nouns: tuple[Noun, ...] = ()
    is_mixed: bool = False

    def worth_naming(self) -> list[Noun]:
        """Its nouns, less those that go without saying beside the others."""
        top = max((noun.rank for noun in self.nouns), default=Rank.TOOL)
        least: Rank
        if top == Rank.DISH:
            least = top
        elif any(len(noun.covers) > 1 and noun.rank >= Rank.FOOD for noun in self.nouns):
            least = Rank.FOOD
        else:
            least = Rank.MINOR if top >= Rank.MINOR else min(top, Rank.MEDIUM)
        return [noun for noun in self.nouns if noun.rank >= least]


class Referents:
    """Follows a recipe from its start, and keeps the thing of each mention and each result."""

    def __init__(self, flow: Flow, wording: Wording) -> None:
        self._flow, self._wording = flow, wording
        self._takers = Counter(id for action in flow.action.values() for id in action.inputs)
        self._results: dict[str, Referent] = {}
        self._after: dict[str, Referent] = {}  # A mention's thing once its action is done.
        self.of: dict[str, Referent] = {}
        for own in flow.in_order():
            if isinstance(own, Action):
                self._do(own)
            else:
                self.of[own.id] = self._mentioned(own)
                self._learn_name(own)

    def referred_to(self, mention: Mention) -> Referent:
        """What its links and entries lead to; nothing if any link is unsure."""
        if any(map(_is_unsure, mention.antecedents)):
            return Referent()
        entries = (self._flow.recipe.ingredients[entry] for entry in mention.entries)
        names = (entry.phrase if entry.span else entry.name or entry.text for entry in entries)
        listed = Referent(tuple(self._noun(name, name) for name in names))
        return _merged([*(self._linked(link, mention) for link in mention.antecedents), listed])

    def takes_up_food(self, action: str | None) -> bool:
        inputs = self._flow.action[action].inputs if action else ()
        return any(
            n.rank >= Rank.MINOR for id in inputs for n in self._results.get(id, Referent()).nouns
        )

    def is_vague(self, mention: Mention) -> bool:
        """Whether a noun phrase names no food of its own, as "the vegetables" does."""
        noun = self._noun(self._flow.phrase(mention))
        return self._is_empty(noun) or noun.food_class == "group" or len(mention.entries) > 1

    def _is_empty(self, noun: Noun) -> bool:
        """Whether it could be anything: "the mixture" could, "the egg mixture" could not."""
        if noun.food_class == "mixture":
            return self._wording.is_in("mixture", noun.words)
        return noun.food_class in ("part", "ingredients")

    def _noun(self, phrase: str, entry: str | None = None) -> Noun:
        return _noun_of(phrase, entry, self._wording)

    def _linked(self, link: Antecedent, mention: Mention) -> Referent:
        if link.action:
            return self._results.get(link.action, Referent())
        things = self.of if link.relation == "coreference" else self._after
        sources = (source.id for source in self._flow.sources(link))
        return _merged(things.get(id) or self.of.get(id, Referent()) for id in sources)

    def _mentioned(self, mention: Mention) -> Referent:
        source = self.referred_to(mention)
        if mention.kind != "nominal":
            return source
        entries = [self._flow.recipe.ingredients[entry] for entry in mention.entries]
        entry = entries[0].phrase if len(entries) == 1 and entries[0].span else None
        noun = self._noun(self._flow.phrase(mention), entry)
        if mention.is_food is False:
            return Referent((replace(noun, rank=Rank.TOOL),))
        if self._is_empty(noun):
            return replace(source, is_mixed=source.is_mixed or noun.food_class == "mixture")
        if self.is_vague(mention) and entries and len(source.nouns) <= MAX_LISTED:
            most = noun.rank if noun.rank < Rank.MINOR else Rank.DISH  # Of "the spices".
            return Referent(tuple(replace(own, rank=min(own.rank, most)) for own in source.nouns))
        if noun.rank < Rank.MINOR or _is_part(mention) or not mention.antecedents:
            is_bought = noun.rank == Rank.DISH and entries  # Lettuce, in "den Salat waschen".
            return Referent((replace(noun, rank=Rank.STAPLE) if is_bought else noun,))
        return Referent((_renamed(source, noun),))

    def _learn_name(self, mention: Mention) -> None:
        """A remark can name a result too: "The dough should be soft"."""
        thing = self.of[mention.id]
        is_dish = any(noun.rank == Rank.DISH for noun in thing.nouns)
        match mention.antecedents:
            case [Antecedent(action=str(id))] if is_dish and mention.action is None:
                if self.referred_to(mention).nouns:
                    self._results[id] = thing

    def _do(self, action: Action) -> None:
        verb, mentions = self._flow.verb(action), self._flow.mentions_of[action.id]
        objects = self._before("prepositions", mentions)
        changes = self._wording.verb_is("transforming", verb)
        for mention in mentions:
            thing = self.of[mention.id]
            is_changed = changes and mention in objects
            self._after[mention.id] = _changed(thing, verb) if is_changed else thing
        if self._wording.verb_is("dressing", verb):
            mentions = self._before("means", mentions)
        if self._wording.verb_is("removing", verb):  # The seeds are gone, and the squash goes on.
            gone = [m for m in objects if _is_part(m) or not (m.antecedents or m.entries)]
            mentions, objects = ([m for m in own if m not in gone] for own in (mentions, objects))
        own = (self._after[m.id] for m in mentions if m.is_food is not False or m in objects[:1])
        result = _merged([*self._taken_up(action, objects), *own])
        if self._wording.verb_is("mixing", verb) and len(result.nouns) > 1:
            result = replace(result, is_mixed=True)
        self._results[action.id] = self._dish(action, result) or result

    def _dish(self, action: Action, result: Referent) -> Referent | None:
        """What is being made is no mention, but it names the result."""
        text = self._flow.recipe.steps[self._flow.step_of_action[action.id]].text
        start, end = action.verb
        name = self._wording.made(text[max(start - 60, 0) : start], text[end : end + 80])
        return Referent((_renamed(result, self._noun(name)),)) if name else None

    def _before(self, word_class: str, mentions: Sequence[Mention]) -> list[Mention]:
        """The mentions up to the first that follows such a word, and the zero anaphors."""
        kept, is_past = [], False
        for mention in mentions:
            text = self._flow.recipe.steps[self._flow.step_of[mention.id]].text
            last = WORD.findall(text[max(mention.start - 20, 0) : mention.start])[-1:]
            if mention.kind != "zero":
                is_past = is_past or any(self._wording.is_in(word_class, word) for word in last)
            if mention.kind == "zero" or not is_past:
                kept.append(mention)
        return kept

    def _taken_up(self, action: Action, objects: Sequence[Mention]) -> Iterator[Referent]:
        """The foods of its inputs, as far as they go on into its result."""
        foods = [m for m in self._flow.mentions_of[action.id] if m.is_food is not False]
        named = {self._flow.source_action(link) for m in foods for link in m.antecedents}
        meant = {
            self._flow.source_action(link)
            for m in objects
            if m.is_food is not False and self.of[m.id].nouns
            for link in m.antecedents
        }
        # A noun phrase whose link is unsure stands for itself, and not also for what it links to.
        links = (link for m in foods if m.kind == "nominal" for link in m.antecedents)
        doubted = {self._flow.source_action(link) for link in links if _is_unsure(link)}
        for id in (id for id in action.inputs if id not in doubted):
            thing, is_divided = self._results.get(id, Referent()), self._takers[id] > 1
            verbs = map(self._flow.verb, [action, self._flow.action[id]])
            is_separated = any(self._wording.verb_is("separating", verb) for verb in verbs)
            if id in meant and (is_divided or is_separated):
                continue  # The object says how much of it goes on, as in "drain the pasta".
            # The meat that was lifted out has gone another way, and only its fat is still there.
            is_left_over = is_divided and foods and id not in named
            most = Rank.CONDIMENT if is_left_over else Rank.DISH
            yield replace(thing, nouns=tuple(n for n in thing.nouns if Rank.TOOL < n.rank <= most))


@lru_cache(maxsize=10_000)
def _noun_of(phrase: str, entry: str | None, wording: Wording) -> Noun:
    words = wording.noun(phrase, entry) or "?"
    food_class = wording.food_class(words)
    rank = _RANKS.get(food_class, Rank.FOOD)
    if food_class == "mixture" and " " in words:  # The chicken mixture is as good as chicken.
        main = _noun_of(words.rpartition(" ")[0], None, wording)
        return Noun(words, words, food_class, max(rank, main.rank))
    return Noun(words, wording.key(words), food_class, rank)


def _renamed(thing: Referent, noun: Noun) -> Noun:
    covers = {noun.key, *(old.key for old in thing.nouns)}
    rank = max(noun.rank, Rank.FOOD) if len(thing.nouns) > 1 else noun.rank
    for old in thing.nouns:
        if old.key == noun.key:
            covers, rank = covers | old.covers, max(rank, old.rank)
    return replace(noun, rank=rank, covers=frozenset(sorted(covers)[: 2 * _MAX_KEPT]))


def _is_unsure(link: Antecedent) -> bool:
    return link.score is not None and link.score < MIN_SCORE


def _is_part(mention: Mention) -> bool:
    return any(link.mention and link.relation == "bridging" for link in mention.antecedents)


def _changed(thing: Referent, verb: str) -> Referent:
    return replace(thing, nouns=tuple(replace(noun, verb=verb) for noun in thing.nouns))


def _merged(things: Iterable[Referent]) -> Referent:
    """Each food once, under its latest name."""
    nouns: dict[str, Noun] = {}
    is_mixed = False
    for thing in things:
        is_mixed = is_mixed or thing.is_mixed
        for noun in thing.nouns:
            for key in noun.covers - {noun.key}:
                nouns.pop(key, None)
            if noun.key in nouns:
                nouns[noun.key] = max(noun, nouns[noun.key], key=lambda own: own.rank)
            elif noun.covers or not any(noun.key in other.covers for other in nouns.values()):
                nouns[noun.key] = noun
    best = sorted(nouns.values(), key=lambda noun: -noun.rank)[:_MAX_KEPT]
    return Referent(tuple(noun for noun in nouns.values() if noun in best), is_mixed)
