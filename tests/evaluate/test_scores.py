from dataclasses import replace

import pytest
from hypothesis import given

from cookref import Antecedent, CookrefError
from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.anaphora import comparison, link_scores
from cookref.evaluate.box_scores import box_scores
from cookref.evaluate.links import Counts, count_links, pair_up
from cookref.evaluate.same_foods import count_same_foods
from tests.support import SOUP, recipes

ONION, IT, ZERO, BUTTER = (mention for _, mention in SOUP.mentions())


def counts(*changed):
    return count_links([(SOUP, SOUP.with_mentions(changed))])


def test_a_span_must_match_exactly_and_a_zero_anaphor_only_by_its_step():
    assert counts(replace(ONION, start=8)) == Counts(1, 2, 2)
    assert counts(replace(ZERO, start=4, end=6)) == Counts(2, 2, 2)


def test_each_antecedent_is_a_pair_of_its_own():
    own = counts(
        replace(ZERO, antecedents=(Antecedent(step=0), Antecedent(step=1), Antecedent("m1")))
    )
    assert (own.precision, own.recall, own.f1) == (50, 100, 66.67)


def test_a_link_said_twice_is_right_once():
    assert counts(replace(IT, antecedents=IT.antecedents * 2)) == Counts(2, 3, 2)


def test_a_recipe_left_out_counts_as_missed():
    assert count_links(pair_up([SOUP, replace(SOUP, id="other")], [SOUP])) == Counts(2, 2, 4)


def test_predictions_on_other_text_are_refused():
    with pytest.raises(CookrefError, match="differ from the gold"):
        pair_up([SOUP], [replace(SOUP, steps=SOUP.steps[:2])])


@given(recipes(), recipes())
def test_the_scorer_is_symmetric_and_its_kinds_add_up(a, b):
    forward, backward = count_links([(a, b)]), count_links([(b, a)])
    assert forward == Counts(backward.correct, backward.gold, backward.predicted)
    assert count_links([(a, a)]) == Counts(*[sum(len(m.antecedents) for _, m in a.mentions())] * 3)
    assert (
        count_links([(a, b)], lambda link: link.kind == "zero")
        + count_links([(a, b)], lambda link: link.kind != "zero")
        == forward
    )


def test_relations_are_scored_on_correct_links_between_mentions():
    renamed = SOUP.with_mentions(
        [replace(IT, antecedents=(Antecedent("m0", None, "coreference"),))]
    )
    relations = link_scores([(SOUP, SOUP), (SOUP, renamed)])["relations"]
    assert (relations["links"], relations["f1"]["near_identity"], relations["macro_f1"]) == (
        2,
        66.67,
        22.22,
    )


def test_the_paired_test_tells_a_steady_gain_from_none():
    gold = [replace(SOUP, id=str(number)) for number in range(30)]
    worse = [recipe.with_mentions([replace(IT, antecedents=())]) for recipe in gold]
    assert comparison(gold, gold, gold)["en"] == {"difference": 0, "interval": [0, 0], "p": 1}
    assert comparison(gold, gold, worse)["en"] == {
        "difference": 33.33,
        "interval": [33.33, 33.33],
        "p": 0.001,
    }


def test_a_box_needs_more_than_half_overlap_and_no_answer_is_wrong():
    boxes = [
        GoldBox("finding-it", "v", track, "E1", "", 1.0, [0, 0, 1, 1], "visible")
        for track in range(3)
    ]
    said = {
        (track, 1.0): {"xyxy": [0, 0, 1, height], "shown": True}
        for track, height in enumerate([0.51, 0.5])
    }
    scores = box_scores(boxes, {("v", "E1"): "zero"}, {"model": said})["methods"]["model"]
    assert (scores["accuracy"], scores["zero"]) == (33.33, "1 of 3")


def test_a_link_to_the_same_foods_is_right_in_the_lenient_score():
    def lenient(*antecedents):
        said = SOUP.with_mentions([replace(ZERO, antecedents=antecedents)])
        return link_scores([(SOUP, said)])["same_foods"]["f1"]

    assert lenient(Antecedent("m1")) == lenient(Antecedent("m0"), Antecedent(step=1)) == 100
    assert lenient(Antecedent("m3")) == 50


@given(recipes(), recipes())
def test_the_lenient_score_is_perfect_for_the_gold_links_and_bounded_for_others(gold, other):
    own = count_same_foods([(gold, gold)])
    assert own.correct == own.predicted == own.gold == count_links([(gold, gold)]).gold
    own, strict = count_same_foods([(gold, other)]), count_links([(gold, other)])
    assert strict.correct <= own.correct <= min(own.predicted, own.gold)
