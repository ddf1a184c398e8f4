"""A rewritten recipe keeps its labels on the same words."""

import random

from hypothesis import given
from hypothesis import strategies as st

from cookref.corpus.loading import load_corpus
from cookref.recipe.flow import Flow
from cookref.train.excerpts import excerpt
from cookref.train.joining import joined
from cookref.train.reorder import bare
from cookref.train.splicing import spliced
from tests.support import LENTILS, SAMPLE, links, marked

ONE_VERB = [r for r in load_corpus([SAMPLE / "corpus"]).recipes if not r.id.startswith("choice")]
CAKE = marked(
    "[1 Beat] {1a eggs} with {1b flour} and [2 bake|<1|z>1].",
    "[3 Turn out|<2|z>2].",
    "[4 Ice|<3] {4a the cake|>3} and [5 slice|<4] {5a it|p|>4}.",
)


@given(st.sampled_from(ONE_VERB), st.integers())
def test_joined_steps_keep_every_action_input_and_link(recipe, seed):
    new, firsts = joined(recipe, random.Random(seed))
    before, after = Flow(recipe), Flow(new)
    assert len(firsts) == len(new.steps)
    for id, action in before.action.items():
        assert after.action[id].inputs == action.inputs
        assert after.verb(after.action[id])[:-1] == before.verb(action)[:-1]
    for id, old in before.mention.items():
        own = after.mention[id]
        assert own.kind == "zero" or after.phrase(own) == before.phrase(old)
        assert list(map(after.source_action, own.antecedents)) == list(
            map(before.source_action, old.antecedents)
        )


def test_an_excerpt_keeps_the_links_that_stay_inside_and_renumbers_them():
    assert links(excerpt(CAKE, slice(1, 3))) == [(1, "the cake", 0), (1, "it", 1)]


def test_a_bare_recipe_has_only_verbs_and_objects_and_no_link_to_what_is_gone():
    full = marked(
        "[1 Wash] {1a the rice} in {1b cold water}.",
        "[2 Cook|<1|z>1a] in {2a the water|>1b} slowly.",
    )
    short = bare(full, random.Random(0))
    assert [step.text.split() for step in short.steps] == [["Wash", "rice"], ["Cook"]]
    assert links(short) == [(1, "", "rice")]


def test_a_splice_makes_a_named_result_new_and_never_starts_at_an_unspoken_object():
    splices = [spliced(LENTILS, CAKE, random.Random(seed)) for seed in range(40)]
    assert {after.start for _, _, after in splices} == {0, 2}
    recipe = next(own for own, before, after in splices if (before.stop, after.start) == (1, 2))
    assert links(recipe) == [(0, "it", "the onion"), (1, "it", 1)]
    assert [bool(own.inputs) for _, own in recipe.actions()] == [False, True, False, True]


def test_parts_that_name_the_same_food_are_not_spliced():
    onion = marked("[1 Peel] {1a two onions}.")
    assert spliced(LENTILS, onion, random.Random(0)) is None
