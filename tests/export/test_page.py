import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from cookref import Box, Mention, Recipe, Step
from cookref.export.page import Note, Sheet, to_html
from cookref.recipe.flow import with_ingredients
from cookref.video.pictures import to_jpeg
from cookref.video.still import Still
from tests.support import LENTILS, SOUP


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open sheets on a phone with no network."""
    page = browser.new_context(viewport={"width": 360, "height": 700}, offline=True).new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:")) or faults.append(request),
    )

    def show(*sheets):
        (tmp_path / "page.html").write_text(to_html(sheets), "utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    yield show
    assert not faults


def test_the_keyboard_highlights_each_antecedent(show):
    page = show(Sheet(with_ingredients(SOUP)))
    lit = []
    for _ in range(3):
        page.keyboard.press("Tab")
        lit.append([text.splitlines()[0] for text in page.locator(".antecedent").all_inner_texts()])
    assert lit == [[], ["an onion"], ["Chop it."]]
    assert page.locator(".flow .ingredient").all_text_contents() == ["an onion", "butter"]


def test_a_link_highlights_its_action_or_its_entry(show):
    page = show(Sheet(with_ingredients(LENTILS)))
    verbs = ["1. Dice", "1. fry", "2. Add", "2. boil", "3. Spoon"]
    assert page.locator(".flow .action").all_text_contents() == verbs
    page.get_by_label("unspoken object").focus()
    assert page.locator(".antecedent").all_text_contents() == ["Add", "2. Add"]
    page.get_by_role("button", name="the lentils").focus()
    assert page.locator(".antecedent").all_text_contents() == ["200 g red lentils"]


def test_a_box_lies_on_its_frame_in_the_videos_pixels(show):
    boxed = replace(SOUP.steps[0].mentions[0], box=Box(1.0, (320, 180, 960, 720), 0.5))
    still = Still(to_jpeg(np.zeros((90, 160, 3), np.uint8)), 1280, 720)
    page = show(Sheet(SOUP.with_mentions([boxed]), {1.0: still}))
    frame, box = page.locator("img").bounding_box(), page.locator(".box").bounding_box()
    place = (
        (box["x"] - frame["x"]) / frame["width"],
        box["width"] / frame["width"],
        box["height"] / frame["height"],
    )
    assert place == pytest.approx((0.25, 0.5, 0.75), abs=0.01)


def test_markup_stays_text(show):
    markup = "</p><img src=x onerror='document.title=1'>{{ 7*7 }}=SUM(A1)"
    page = show(
        Sheet(
            with_ingredients(Recipe(markup, (Step(markup, (Mention(markup, "nominal", 0, 45),)),)))
        )
    )
    assert page.title() == page.locator(".text").text_content() == markup
    assert page.locator("img").count() == 0


def test_the_report_filters_by_kind_of_error(show):
    notes = {0: [Note("missed link", "a"), Note("extra link", "b")]}
    page = show(Sheet(SOUP, notes=notes), Sheet(SOUP))
    page.select_option("#filter", "missed link")
    assert page.locator("article:visible").count() == 1
    assert page.locator(".note:visible").all_inner_texts() == ["missed link a"]
