from dataclasses import replace

from cookref import Segment
from cookref.corpus.spoken_steps import Judgement
from cookref.evaluate.speech_scores import speech_scores
from cookref.recipe.flow import with_ingredients
from tests.support import marked

JUDGED = [Judgement(False), Judgement(True, "leek"), Judgement(True, "leek"), Judgement(None)]


def timed(lines, edges):
    recipe = with_ingredients(marked(*lines))
    steps = (replace(s, segment=Segment(*edges[n : n + 2])) for n, s in enumerate(recipe.steps))
    return replace(recipe, steps=tuple(steps))


def scores(lines, edges):
    gold = timed(["hello", "take leeks", "chop them", "bye"], range(5))
    own = speech_scores([(gold, timed(lines, edges))], {gold.id: JUDGED})
    return own["instruction_f1"], own["unnamed_objects_traced"], own["unnamed_objects"]


def test_an_unnamed_object_must_be_traced_and_an_unjudged_sentence_does_not_count():
    lines = ["hello", "[1 take] {1a leeks}", "[2 chop] {2a them|p|>1a}", "[3 bye]"]
    assert scores(lines, range(5)) == (100, 100, 1)
    assert scores([line.replace("|>1a", "") for line in lines], range(5)) == (100, 0, 1)


def test_a_step_marks_every_sentence_that_it_overlaps():
    assert scores(["hello [1 take] {1a leeks}", "chop them bye"], [0, 2, 4]) == (50, 0, 1)
