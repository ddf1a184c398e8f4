"""A real browser with no network, for the page and the report."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1280, "height": 800}
expect.set_options(timeout=30_000)  # A busy machine must not fail a test.
_WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


@contextmanager
def chromium():
    if (program := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )


@contextmanager
def tab(browser, path):
    """Gives a function that opens HTML from `path`. No script may fail, and nothing be fetched."""
    context = browser.new_context(offline=True, reduced_motion="reduce")
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda own: own.url.startswith(("file:", "data:")) or faults.append(own))

    def opened(html, size=DESKTOP, scheme="light"):
        path.write_text(html, "utf-8")
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        return page

    yield opened
    context.close()
    assert not faults


def wcag_faults(page):
    violations = Axe().run(page, options=_WCAG_AA).response["violations"]
    return [(own["id"], node["html"]) for own in violations for node in own["nodes"]]


def rectangles(locator):
    """Left, top, right and bottom of each, in the window."""
    return locator.evaluate_all(
        "all => all.map(own => own.getBoundingClientRect()).map(r => [r.left, r.top, r.right, r.bottom])"
    )


def within(frame, part):
    """The sides of `part`, as fractions of `frame`."""
    ((left, top, right, bottom),), (sides,) = rectangles(frame), rectangles(part)
    origins, lengths = (left, top) * 2, (right - left, bottom - top) * 2
    return [(s - o) / n for s, o, n in zip(sides, origins, lengths, strict=True)]
