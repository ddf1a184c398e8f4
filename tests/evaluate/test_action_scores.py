from dataclasses import replace

from hypothesis import given

from cookref.evaluate.actions import count_edges, count_ingredients, count_verbs, sure_links
from cookref.evaluate.links import Counts
from tests.support import marked, recipes_with_actions

GOLD = marked(
    "[1 Chop] {1a a leek} and [2 fry|<1|z>1].",
    "[3 Boil] {3a rice} and [4 set aside|<3].",
    "[5 Mix|<2,4] {5a both|p|>1a,3a}.",
)


def test_a_verb_matches_by_overlap_and_a_long_edge_passes_over_a_gold_action():
    said = marked(
        "[1 Chop] a leek and [2 fry|<1].",
        "[3 Boil|<2] rice and [4 set|<3] aside.",
        "[5 Mix|<4] both.",
    )
    assert count_verbs([(GOLD, said)]) == Counts(5, 5, 5)
    assert count_edges([(GOLD, said)]) == Counts(3, 4, 4)
    assert count_edges([(GOLD, said)], long=True) == Counts(0, 0, 1)


def test_a_missed_verb_makes_the_edge_over_it_wrong_and_long():
    said = marked("[1 Chop] a leek and [2 fry|<1].", "[3 Boil] rice and set aside.", "[5 Mix|<2,3] both.")  # fmt: skip
    assert count_edges([(GOLD, said)]) == Counts(2, 3, 4)
    assert count_edges([(GOLD, said)], long=True) == Counts(1, 2, 1)


def test_an_unspoken_edge_needs_its_zero_anaphor():
    silent = replace(GOLD, steps=(replace(GOLD.steps[0], mentions=GOLD.steps[0].mentions[:1]), *GOLD.steps[1:]))  # fmt: skip
    assert count_edges([(GOLD, GOLD)], unspoken=True) == Counts(1, 1, 1)
    assert count_edges([(GOLD, silent)], unspoken=True) == Counts(0, 0, 1)


def test_ingredients_match_by_the_last_words_of_their_first_mentions():
    gold = marked("Chop {a a leek} and {b two carrots} with {c salt}.", "Fry {d them|p|>a,b}.")
    said = marked("Chop a {a leek} and {b two carrots} with {c salt}.", "Fry {d them|p|>a,c}.")
    assert count_ingredients([(gold, said)]) == Counts(1, 2, 2)


def test_only_links_scored_high_count_as_sure():
    def scored(recipe, score):
        return recipe.with_mentions(
            replace(m, antecedents=tuple(replace(link, score=score) for link in m.antecedents))
            for _, m in recipe.mentions()
        )

    said = marked("[1 Chop] {1a a leek} and [2 fry|z>1a].", "[3 Boil] {3a rice} and [4 set aside].", "[5 Mix] {5a both|p|>2}.")  # fmt: skip
    assert sure_links([(GOLD, scored(said, 0.95))]) == {"links": 2, "right": 50}
    assert sure_links([(GOLD, scored(said, 0.85))])["links"] == 0


@given(recipes_with_actions())
def test_a_recipe_has_all_of_its_own_edges_and_none_when_they_are_taken_away(recipe):
    edges = sum(len(own.inputs) for _, own in recipe.actions())
    bare = recipe.with_actions(replace(own, inputs=()) for _, own in recipe.actions())
    assert count_edges([(recipe, recipe)]) == Counts(edges, edges, edges)
    assert count_edges([(recipe, bare)]) == Counts(0, 0, edges)
    long = count_edges([(recipe, recipe)], long=True)
    assert long.correct == long.predicted == long.gold <= edges
