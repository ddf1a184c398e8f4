import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from playwright.sync_api import expect

from cookref import Recipe, Step
from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.actions import action_scores, count_edges
from cookref.evaluate.anaphora import link_scores
from cookref.evaluate.box_scores import box_scores
from cookref.evaluate.links import count_links
from cookref.evaluate.mistakes import mistakes
from cookref.evaluate.published import BEST
from cookref.evaluate.report import ScoredFrames, report_page
from cookref.evaluate.rule_baselines import each_feeds_the_next, nearest_alike
from cookref.video.pictures import to_jpeg
from cookref.video.store import FRAMES
from tests.browser import DESKTOP, PHONE, chromium, tab, wcag_faults, within
from tests.support import LENTILS, ROOT, SOUP, marked, recipes_with_actions

GOLD = marked(
    "[1 Dice] {1a an onion} and {1b a leek}.",
    "[2 Fry|<1] {2a it|p|>1a} in {2b oil}.",
    "[3 Boil] {3a rice} in {3b water}, then [4 rest|<3].",
    "[5 Mix|<2,4] {5a the rice|>3a} with {5b the onion|>2a} and {5c the leek|>1b}.",
)
SAID = marked(
    "[1 Dice] {1a an onion} and {1b a leek}.",
    "[2 Fry|<1] {2a it|p|>1b} in {2b oil|>1a}.",
    "[3 Boil|<2] {3a rice} in water, [6 then] rest.",
    "[5 Mix|<2] {5a the rice|>3a} {5d with} {5b the onion} and {5c the leek|>1b}.",
)
_RICE = SAID.steps[3].mentions[0]
SAID = SAID.with_mentions(
    [replace(_RICE, antecedents=(replace(_RICE.antecedents[0], relation="coreference"),))]
)
POT = marked("Peel {a an onion}.", "Chop {b it|p|>a}.")
PAIRS = [
    (replace(LENTILS, id="perfect"), LENTILS),
    (replace(POT, id="pot"), marked("Peel {a an onion}.", "Chop {b it|p}.")),
    (GOLD, SAID),
]
CONVENTIONS = {"perfect": "actions", "pot": "reciperef", "marked": "actions"}
RIGHT, WRONG = (0.1, 0.2, 0.4, 0.6), (0.5, 0.5, 0.9, 1.0)
BOXES = [
    GoldBox("finding-it", "marked", track, mention, "", 1.0, RIGHT, state)
    for track, (mention, state) in enumerate(
        [("1a", "visible"), ("1b", "visible"), ("2b", "visible"), ("3a", "outside")]
    )
]
ANSWERS = {
    method: {(n, 1.0): {"xyxy": xyxy, "shown": True} for n, xyxy in answers.items()}
    for method, answers in {
        "model": {0: RIGHT, 1: WRONG, 3: WRONG},
        "central_box": {0: RIGHT, 1: RIGHT},
    }.items()
}
ERRORS = {
    "wrong antecedent": 1, "missed link": 1, "extra link": 1, "wrong relation": 1,
    "missed mention": 1, "extra mention": 1, "missed action": 1, "extra action": 1,
    "missed edge": 2, "extra edge": 1, "wrong ingredients": 1,
    "wrong box": 1, "missed box": 1, "extra box": 1,
}  # fmt: skip


@pytest.fixture(scope="module")
def details():
    filmed = [PAIRS[0], PAIRS[2]]
    kinds = {("marked", m.id): m.kind for _, m in GOLD.mentions()}
    links = {"gold_mentions": link_scores(filmed[:1]), "predicted_mentions": link_scores(filmed)}
    return {
        "data": {"corpus": "sample", "split": "dev", "video_coverage": 50.0},
        "anaphora": {"en": {"split": "dev"} | links},
        "actions": {"actions": {"en": {"split": "dev"} | action_scores(filmed, "actions")}},
        "localization": {"dev": box_scores(BOXES, kinds, ANSWERS)},
    }


@pytest.fixture(scope="module")
def report(details, tmp_path_factory):
    frames = tmp_path_factory.mktemp("frames") / "marked.parquet"
    jpeg = to_jpeg(np.zeros((360, 640, 3), np.uint8))
    frame = {"time_seconds": 1.0, "width": 640, "height": 360, "scoring_only": False, "jpeg": jpeg}
    FRAMES.write_rows(frames, [frame])
    return report_page(
        details, PAIRS, CONVENTIONS, ScoredFrames(BOXES, ANSWERS, {"marked": frames})
    )


@pytest.fixture(scope="module")
def browser():
    with chromium() as own:
        yield own


@pytest.fixture
def opened(browser, tmp_path):
    with tab(browser, tmp_path / "report.html") as own:
        yield own


def cells(page, measure):
    row = page.get_by_role("rowheader", name=measure, exact=True).first.locator("..")
    return [" ".join(text.split()) for text in row.locator("td:not(.scale)").all_inner_texts()]


def test_it_opens_with_scores_beside_baselines_and_the_papers(opened, report, details):
    page = opened(report)
    expect(page.locator("header")).to_contain_text("the dev split of sample")
    expect(page.locator("header")).to_contain_text("generated data")
    links = details["anaphora"]["en"]["predicted_mentions"]["all"]
    score = "{:.1f} {:.1f} to {:.1f}".format(links["f1"], *links["interval"])
    assert cells(page, "Link F1") == [score, "53.3", "59.2 Find2Find"]  # 4 right of 7, for 8.
    assert cells(page, "Edge F1")[1] == "75.0"
    assert cells(page, "Accuracy") == ["33.3 33.3 to 33.3", "66.7", "22.4 Find2Find"]


def test_every_kind_of_error_is_counted_and_the_worst_recipe_is_first(opened, report):
    page = opened(report)
    totals = page.locator('.matrix [data-distance=""]').evaluate_all(
        "all => all.map(cell => [cell.dataset.kind, Number(cell.textContent)])"
    )
    assert dict(totals) == ERRORS | {"": 15}
    expect(page.locator(".recipe > summary b")).to_have_text(["marked", "pot", "perfect"])
    page.locator(".recipe > summary").nth(1).click()
    expect(page.locator(".kind:visible")).to_have_count(15)
    page.locator('.matrix [data-kind=""][data-distance="2"]').click()
    expect(page.locator(".kind:visible")).to_have_text(["missed link"])


def test_gold_stands_beside_predicted(opened, report):
    page = opened(report)
    for kind, marks in {
        "wrong antecedent": ["it", "an onion", "a leek"],
        "missed edge": ["Mix", "Fry", "rest", "Fry"],
    }.items():
        own = page.locator(f'.mistake[data-kind="{kind}"]').last
        expect(own.locator("mark")).to_have_text(marks)
        gold, predicted = (own.locator(side).bounding_box() for side in (".gold", ".predicted"))
        assert gold["y"] == predicted["y"] and gold["x"] < predicted["x"]
    own = page.locator('.mistake[data-kind="wrong box"]')
    own.scroll_into_view_if_needed()
    expect(own.locator("img")).to_have_js_property("complete", True)
    for side, xyxy in ((".box.gold", RIGHT), (".box.predicted", WRONG)):
        assert within(own.locator("img"), own.locator(side)) == pytest.approx(xyxy, abs=0.01)


def test_a_filter_shows_its_count_and_is_right_after_going_back(opened, report, tmp_path):
    page = opened(report)

    def shows(kind, count):
        expect(page.get_by_label("Kind")).to_have_value(kind)
        expect(page.locator("output")).to_have_text(f"{count} of 15 errors, in 1 of 3 recipes")
        expect(page.locator(".kind:visible")).to_have_text([kind] * count)
        expect(page.locator(".recipe:visible")).to_have_count(1)

    page.get_by_label("Kind").select_option("missed edge")
    shows("missed edge", 2)
    page.get_by_label("Kind").select_option("wrong ingredients")
    (tmp_path / "other.html").write_text("Elsewhere")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    shows("wrong ingredients", 1)
    page.go_back()
    shows("missed edge", 2)
    page.go_back()
    expect(page.locator("output")).to_have_text("15 of 15 errors, in 2 of 3 recipes")


@pytest.mark.parametrize(("size", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_the_report_meets_wcag_aa(opened, report, size, scheme):
    assert wcag_faults(opened(report, size, scheme)) == []


def test_sections_may_be_absent_or_new_and_markup_stays_text(opened, details):
    markup = "</script><img src=x onerror='document.title=1'>{{ 7*7 }}"
    bare = {
        "data": details["data"] | {"corpus": markup},
        "anaphora": {},
        "actions": {},
        "localization": {},
        "timing": {"on_time": {"share": 61.5, "interval": [55.0, 68.0]}},
    }
    recipe = Recipe(markup, (Step(markup),))
    page = opened(
        report_page(bare, [(recipe, recipe)], {markup: "steps"}, ScoredFrames([], {}, {}))
    )
    page.locator(".further summary").click()
    assert cells(page, "On time: Share") == ["61.5 55.0 to 68.0"]
    expect(page.locator(".scores").first).to_contain_text("not measured")
    expect(page.locator("output")).to_have_text("0 of 0 errors, in 0 of 1 recipe")
    assert page.locator(".whole li").text_content() == markup and not page.locator("img").count()


def test_only_what_a_corpus_labels_is_an_error():
    def kinds(convention):
        return {own.kind.split()[1] for own in mistakes(GOLD, SAID, convention)}

    assert kinds("steps") == {"antecedent", "link", "relation", "mention"}
    assert kinds("flow_graphs") == {"action", "edge"}
    assert kinds("risec") == {"action"}


@settings(max_examples=40)
@given(recipes_with_actions())
def test_the_errors_agree_with_the_scores(gold):
    said = each_feeds_the_next(gold)
    kinds = Counter(own.kind for own in mistakes(gold, said, "flow_graphs"))
    edges = count_edges([(gold, said)])
    assert kinds["missed edge"] == edges.gold - edges.correct
    assert kinds["extra edge"] == edges.predicted - edges.correct
    assert mistakes(gold, gold, "actions") == []


def test_the_link_rule_finds_the_last_alike():
    counts = count_links([(SOUP, nearest_alike(SOUP)), (GOLD, nearest_alike(GOLD))])
    assert (counts.correct, counts.predicted, counts.gold) == (4, 6, 6)


def test_the_papers_figures_are_their_best_published_ones():
    with (ROOT / "experiments" / "published.csv").open() as file:
        rows = list(csv.DictReader(file))
    for (measure, language), published in BEST.items():
        own = (row for row in rows if row["measure"] == measure and row[language])
        assert published == max((float(row[language]), row["table"].split()[0]) for row in own)
