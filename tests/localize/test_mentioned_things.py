"""What the links say of things, and choosing a step's boxes together."""

from itertools import product

import torch
from hypothesis import given, settings

from cookref.localize.mentioned_things import rows_of, things_of
from cookref.localize.voting import choose_together
from tests.support import marked, recipes_with_actions

STEW = marked(
    "[1 Dice] {1a an onion}.",
    "[2 Fry|<1] {2a it|p|>1a} and {2b garlic} in {2c a pan|t}.",
    "[3 Stir|<2] {3a the onion|>2a}, {3b the garlic|>2b} and {3c rice} in {3d the pan|t|>2c}.",
    "[4 Salt|<3|z>3] well.",
)
THINGS = dict(zip(rows_of(STEW), things_of(STEW), strict=True))


def test_only_foods_that_have_been_mixed_may_share_a_box():
    def share(a, b):
        return THINGS[a].may_share_a_box(THINGS[b])

    assert share("3a", "3b") and share("4z", "3c")
    assert not any([share("2a", "2b"), share("3a", "3c"), share("3a", "3d"), share("4z", "3d")])


def test_a_thing_knows_that_it_is_in_a_vessel_and_what_it_is_made_of():
    rows, salted = rows_of(STEW), THINGS["4z"]
    assert salted.sources == [rows[id] for id in ("3a", "3b", "3c")]
    assert [THINGS[id].is_in_vessel for id in ("4z", "1a", "2c")] == [True, False, False]


@settings(max_examples=50)
@given(recipes_with_actions())
def test_sharing_goes_both_ways_in_any_recipe(recipe):
    things = things_of(recipe)
    assert len(things) == len(list(recipe.mentions()))
    assert all(a.may_share_a_box(b) == b.may_share_a_box(a) for a, b in product(things, things))


def test_of_two_things_that_want_one_box_the_one_with_a_good_alternative_yields():
    boxes = torch.tensor([[0, 0, 0.4, 0.4], [0.6, 0.6, 1, 1]]).expand(2, -1, -1)
    worth, apart = torch.tensor([[0.55, 0.45], [0.5, 0.01]]), ~torch.eye(2, dtype=torch.bool)
    assert choose_together(boxes, worth, apart).tolist() == [1, 0]
    assert choose_together(boxes, worth, apart & False).tolist() == [0, 0]
