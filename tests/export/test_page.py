from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect

from cookref import Antecedent, Box, Mention, Recipe, Segment, Step
from cookref.export.page import Exportable, to_html
from cookref.recipe.flow import with_ingredients
from cookref.resolve.resolution import Resolution
from cookref.video.pictures import to_jpeg
from cookref.video.still import Still
from tests.browser import DESKTOP, PHONE, chromium, rectangles, tab, wcag_faults, within
from tests.support import LENTILS, SOUP, marked
from tests.video.clips import FPS, write_clip

sizes = pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
STILL = Still(to_jpeg(np.zeros((90, 160, 3), np.uint8)), 320, 180)  # Smaller than its video.
ONION, IT, UNSPOKEN, BUTTER = (mention for _, mention in SOUP.mentions())


def tracked(mention, *lefts_by_time, best=0, score=0.9):
    track = tuple(Box(time, (left, 45, left + 80, 135), score) for time, left in lefts_by_time)
    return replace(mention, box=track[best], track=track)


def timed(recipe, *segments):
    steps = (replace(s, segment=own) for s, own in zip(recipe.steps, segments, strict=True))
    return replace(recipe, steps=tuple(steps))


FILMED = with_ingredients(
    timed(SOUP, Segment(0, 10), Segment(10, 20), Segment(20, 30, estimated=True)).with_mentions(
        [
            tracked(ONION, (1, 0), (2, 40), (5, 80), (6, 240)),  # A glide, a gap and a jump.
            tracked(IT, (14, 80), (15, 80), (16, 80), best=1),
            tracked(UNSPOKEN, (22, 100), score=0.2),
            tracked(BUTTER, (22, 104)),
        ]
    )
)
STILLS = {1: STILL, 15: STILL, 22: STILL}


@pytest.fixture(scope="module")
def browser():
    with chromium() as own:
        yield own


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("videos") / "c:a #1 50%?" / "çorba.mp4"
    return write_clip(path, range(30 * FPS), preset="ultrafast")


@pytest.fixture
def opened(browser, tmp_path):
    with tab(browser, tmp_path / "page.html") as own:
        yield own


@pytest.fixture
def show(opened, tmp_path):
    return lambda *exportables, **how: opened(to_html(exportables, folder=tmp_path), **how)


def phrase(page, words):
    return page.locator(".text").get_by_role("button", name=words, exact=True).first


def lit(page, kind):
    return [" ".join(text.split()) for text in page.locator(f"main {kind}.lit").all_text_contents()]


def playing_from(page, act):
    """Where the video is sent by `act`, after which it must play."""
    page.wait_for_function("document.querySelector('video').readyState")
    page.locator("video").evaluate(
        "video => { video.pause(); video.playbackRate = 0.1; window.sent = new Promise(done => video.addEventListener('seeking', () => done([video.currentTime, video.paused]))) }"
    )
    act()
    time, is_paused = page.evaluate("sent")
    assert not is_paused
    return pytest.approx(time, abs=0.5)


def scrub_to(page, time):
    page.wait_for_function("document.querySelector('video').readyState")
    page.get_by_label("Time", exact=True).fill(str(time))


def apart(a, b):
    return a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


@sizes
def test_a_step_or_a_mention_plays_from_its_moment(show, video, size):
    page = show(Exportable(FILMED, STILLS, video=video), size=size)
    assert page.locator("video").get_attribute("src").startswith("../")
    assert playing_from(page, page.get_by_title("Show step 3").click) == 20
    assert playing_from(page, phrase(page, "it").click) == 14
    expect(page.locator("video")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".problem")).to_be_empty()


def test_the_current_step_and_the_boxes_follow_the_video(show, video):
    page = show(Exportable(FILMED, STILLS, video=video))
    scrub_to(page, 9.8)
    expect(page.locator(".step[aria-current] .text")).to_have_text("Peel an onion.")
    page.get_by_label("Play", exact=True).click()
    expect(page.locator(".step[aria-current] .text")).to_have_text("Chop it.")
    expect(page.locator(".node.current .verb")).to_have_text("Chop")
    page.locator("video").evaluate("video => video.playbackRate = 0.25")
    scrub_to(page, 13.4)  # Just before "it" comes into view.
    expect(page.locator(".label:visible")).to_have_text(["it (an onion)"])


def test_a_box_glides_but_not_across_a_gap_or_a_jump(show, video):
    page = show(Exportable(FILMED, STILLS, video=video))
    for time, left in {1.5: 20, 2.25: 40, 3.5: None, 5.25: 80, 5.75: 240, 7: None}.items():
        scrub_to(page, time)
        box = page.locator(".box:visible")
        expect(box).to_have_count(int(left is not None))
        if left is not None:
            sides = [left / 320, 0.25, (left + 80) / 320, 0.75]
            assert within(page.locator("video"), box) == pytest.approx(sides, abs=0.01)


@pytest.mark.parametrize(
    ("name", "why"),
    [("gone.mp4", "is missing from gone.mp4"), ("old.avi", "cannot play old.avi"), ("sound.mp4", "cannot play sound.mp4"), ("", "folder of frames")],
)  # fmt: skip
def test_stills_take_over_and_the_page_says_why(show, tmp_path, name, why):
    write_clip(tmp_path / "old.avi", range(5), "mpeg4")
    write_clip(tmp_path / "sound.mp4", range(25), "mpeg4", sound="mp3")
    page = show(Exportable(FILMED, STILLS, video=tmp_path / name))
    expect(page.locator(".problem")).to_contain_text(why)
    phrase(page, "it").click()
    frame = page.get_by_alt_text("The video at 0:15")
    sides = within(frame, page.locator(".box:visible"))
    assert sides == pytest.approx([0.25, 0.25, 0.5, 0.75], abs=0.01)
    page.get_by_label("Next frame").click()
    expect(page.locator(".step[aria-current] .text")).to_contain_text("Fry")


@sizes
def test_the_picture_is_large_and_labels_cover_nothing(show, size):
    words = "a very finely chopped yellow onion"
    mentions = [Mention(f"m{n}", "nominal", 0, len(words)) for n in range(5)]
    crowd = Recipe("crowd", (Step(words, tuple(tracked(m, (1, 100)) for m in mentions)),))
    page, widths = show(Exportable(crowd, {1: STILL}), size=size), []
    for _ in ("small", "enlarged"):
        labels, boxes = (rectangles(page.locator(f"{own}:visible")) for own in (".label", ".box"))
        assert len(labels) == len(boxes) == page.locator(".leaders line").count() == 5
        assert all(apart(a, b) for a, b in combinations(labels, 2))
        assert all(apart(label, box) for label in labels for box in boxes)
        widths.append(page.locator("img").bounding_box()["width"])
        page.get_by_label("Enlarge", exact=True).click()
    assert widths[0] >= min(0.9 * size["width"], 500) and widths[1] >= 0.9 * size["width"]


@sizes
def test_an_ingredient_lights_up_its_whole_way(show, size):
    page = show(Exportable(with_ingredients(LENTILS)), size=size)
    page.get_by_role("button", name="1 cup rice").click()
    assert lit(page, ".node") == ["2 boil rice", "3 Spoon the rice"]
    assert lit(page, ".mention") == ["the rice", "the rice", "it"]
    assert (len(lit(page, ".step")), len(lit(page, ".edge"))) == (3, 1)
    expect(page.locator(".answer")).to_contain_text("steps 2 to 4")
    expect(page.locator(".node.lit").first).to_be_in_viewport(ratio=0.99)


def test_foods_can_be_picked_in_a_recipe_with_no_list(show):
    page = show(Exportable(SOUP))
    page.locator(".food").first.click()
    assert page.locator(".food").all_text_contents() == ["an onion", "butter"]
    assert lit(page, ".mention") == ["an onion", "it", "∅"]


def arrivals_if_legible(page, size):
    """How many edges end on each node. No node may be cut, covered, crossed or off the side."""
    nodes = page.locator(".node")
    expect(nodes.first).to_be_visible()
    assert nodes.evaluate_all(
        "all => all.every(node => node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight)"
    )
    places = rectangles(nodes)
    assert all(apart(a, b) for a, b in combinations(places, 2))
    assert all(left >= 0 and right <= size["width"] for left, _, right, _ in places)
    edges = page.locator(".edge").evaluate_all(
        "all => all.map(edge => [...Array(21).keys()].map(n => edge.getPointAtLength(n / 20 * edge.getTotalLength()).matrixTransform(edge.getScreenCTM())).map(p => [p.x, p.y]))"
    )
    points = [point for edge in edges for point in edge]
    assert not any(r[0] < x < r[2] and r[1] + 2 < y < r[3] - 2 for r in places for x, y in points)
    ends = [edge[-1] for edge in edges]
    return [sum(r[0] < x < r[2] and abs(y - r[1]) < 2 for x, y in ends) for r in places]


@sizes
def test_many_long_branches_meet_within_the_window(show, size):
    prepared = [f"[{n} Chop] {{{n}a a big bunch of flat parsley}}." for n in range(10)]
    added = [f"[{n + 10} Add|<{n}{f',{n + 9}' * (n > 0)}]." for n in range(10)]
    page = show(Exportable(marked(*prepared, *added)), size=size)
    page.locator(".food").click()
    assert arrivals_if_legible(page, size) == [0] * 10 + [1] + [2] * 9


@sizes
def test_sixty_actions_are_legible_and_stay_in_sight(show, size):
    food = "a generous handful of Donaudampfschifffahrtskapitänskräutermischung"
    lines = (
        f"[{n} Chop] {{{n}a {food}}}, [{n + 1} boil] {{{n + 1}a water}} and [{n + 2} combine|<{n},{n + 1}{f',{n - 1}' * (n > 0)}]."
        for n in range(0, 60, 3)
    )
    page = show(Exportable(marked(*lines)), size=size)
    page.locator(".food").first.click()
    nodes = page.locator(".node")
    expect(nodes.first).to_have_text(f"1 Chop {food}")
    assert arrivals_if_legible(page, size) == [0, 0, 2] + [0, 0, 3] * 19
    page.mouse.move(5, 5)
    page.locator(".step").nth(12).evaluate(
        "step => scrollBy(0, step.getBoundingClientRect().top - 0.33 * innerHeight)"
    )
    expect(nodes.nth(36)).to_be_in_viewport()


def test_a_selection_stays_until_it_is_cleared(show):
    page = show(Exportable(with_ingredients(LENTILS)))
    phrase(page, "the lentils").hover()
    assert lit(page, ".food") == ["200 g red lentils"]
    for clear in (page.get_by_role("button", name="Clear").click, phrase(page, "it").click):
        phrase(page, "it").click()
        phrase(page, "the lentils").hover()
        assert (lit(page, ".mention"), lit(page, ".food")) == (["the onion"], [])
        expect(page.locator(".answer")).to_contain_text("it → the onion (step 1) near-identity")
        clear()
        page.mouse.move(0, 0)
        expect(page.locator(".lit, .chosen")).to_have_count(0)


def test_a_preview_does_not_push_the_dock_over_the_text(show):
    page = show(Exportable(FILMED, STILLS), size=PHONE)
    before = page.locator("aside").bounding_box()["height"]
    phrase(page, "it").hover()
    assert lit(page, ".mention") == ["an onion"]
    assert page.locator("aside").bounding_box()["height"] == before


def test_the_keyboard_alone_does_it_all(show, video):
    page = show(Exportable(FILMED, STILLS, video=video))

    def tab_to(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("own => own === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {target}")

    tab_to(phrase(page, "it"))
    assert lit(page, ".mention") == ["an onion"]
    assert playing_from(page, lambda: page.keyboard.press("Enter")) == 14
    tab_to(page.get_by_title("Show step 3"))
    assert lit(page, ".mention") == ["an onion"]
    assert playing_from(page, lambda: page.keyboard.press("Space")) == 20
    tab_to(page.get_by_label("Enlarge", exact=True))
    page.keyboard.press("Enter")
    expect(page.locator("dialog video")).to_be_visible()
    expect(page.locator("dialog .now")).to_have_text("Fry [the chopped onion] in butter.")
    assert not page.locator("video").evaluate("video => video.paused")
    page.keyboard.press("Escape")
    expect(page.locator("aside > .player video")).to_be_visible()
    expect(phrase(page, "it")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    tab_to(page.locator(".node").last)
    assert lit(page, ".verb") == ["Chop"]


@pytest.mark.parametrize(
    ("size", "scheme"), [(PHONE, "dark"), (DESKTOP, "dark"), (DESKTOP, "light")]
)
def test_the_page_meets_wcag_aa(show, size, scheme):
    page = show(Exportable(FILMED, STILLS), size=size, scheme=scheme)
    page.get_by_title("Show step 3").click()
    page.locator(".food").first.click()
    assert wcag_faults(page) == []


def test_what_is_unsure_looks_as_the_legend_says(show):
    unsure = replace(FILMED.steps[1].mentions[0], antecedents=(Antecedent("m0", score=0.55),))
    page = show(Exportable(FILMED.with_mentions([unsure]), {22: STILL}))
    expect(page.locator(".legend").get_by_text("dashed is unsure")).to_be_visible()
    expect(phrase(page, "it (unsure)")).to_have_css("text-decoration-style", "dashed")
    expect(phrase(page, "unspoken object")).to_have_css("text-decoration-style", "solid")
    expect(page.locator(".edge").first).not_to_have_css("stroke-dasharray", "none")
    expect(page.locator(".edge").last).to_have_css("stroke-dasharray", "none")
    expect(page.locator(".box.zero")).to_have_css("border-style", "dashed")
    expect(page.locator(".box.nominal:visible")).to_have_css("border-style", "solid")
    expect(page.locator(".number").last).to_have_text("3 ≈0:20")


def test_a_toggle_shows_the_steps_as_they_stand_alone(show):
    page = show(Exportable(with_ingredients(SOUP)))
    for last in ("Fry [the chopped onion] in butter.", "Fry ∅ in butter."):
        page.get_by_role("button", name="Stand-alone steps").click()
        expect(page.locator(".step p:visible").last).to_have_text(last)


def test_runs_of_talk_are_folded_away(show):
    spoken = marked("Hi all.", "What a week.", "[1 Chop] {1a a leek}.", "Lovely.", "Enjoy!")
    steps = timed(spoken, *(Segment(n, n + 1) for n in range(5))).steps
    steps = [replace(step, is_talk=n in (0, 1, 3)) for n, step in enumerate(steps)]
    page = show(Exportable(replace(spoken, steps=tuple(steps))))
    expect(page.locator(".text:visible")).to_have_text(["Chop a leek.", "Enjoy!"])
    page.get_by_text("2 sentences of talk").click()
    expect(page.get_by_text("What a week.").first).to_be_visible()


def test_each_of_several_recipes_has_its_own_selection(show):
    page = show(*[Exportable(replace(SOUP, id=f"soup {n}")) for n in range(12)])
    page.get_by_label("Go to a recipe").select_option("soup 11")
    last = page.locator("article").last
    expect(last.locator(".node").first).to_be_in_viewport()
    phrase(last, "it").click()
    assert lit(page, ".mention") == last.locator(".mention.lit").all_text_contents() == ["an onion"]


def test_the_page_works_in_a_notebooks_sandbox(opened):
    result = Resolution(FILMED.id, FILMED.steps, "en", stills=STILLS)
    frame = opened(result._repr_html_()).frame_locator("iframe")
    phrase(frame, "it").click()
    frame.get_by_label("Enlarge", exact=True).click()
    expect(frame.locator("dialog").get_by_alt_text("The video at 0:15")).to_be_visible()


def test_markup_stays_text(show, tmp_path):
    markup = "</script></p><img src=x onerror='document.title=1'>{{ 7*7 }}=SUM(A1)"
    mention = tracked(Mention(markup, "nominal", 0, len(markup)), (1, 0))
    recipe = with_ingredients(Recipe(markup, (Step(markup, (mention,)),)))
    page = show(Exportable(recipe, {1: STILL}, video=tmp_path / "<img src=x>.mp4"))
    page.locator(".text .mention").click()
    expect(page.locator(".problem")).to_contain_text("<img src=x>.mp4")
    for own in (".text", ".label", ".answer b", ".food"):
        assert page.locator(own).text_content() == markup
    assert page.title() == markup and page.locator("img").count() == 1
