"""What a page shows of its recipe, where its markup has none or only the beginning."""

import html
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import Any

from lxml import etree
from lxml.html import HtmlElement, tostring

from cookref.reading.headings import topic_of
from cookref.reading.html_text import UNSEEN, fragment_lines, fragment_text
from cookref.reading.ingredient_lists import has_amounts
from cookref.reading.lines import Line, ends_in_stop, tidy

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LABELS = (*_HEADINGS, "p", "div", "span", "b", "strong", "em", "dt", "label")
_CHROME = ("head", "nav", "footer", "aside", "select", "textarea")
_CLASSED_STEPS = "//*[contains(@class, 'instructions') or contains(@class, 'directions')]/ol"
# A wiki's "[edit]", and "Add to shopping list".
_CONTROLS = "//*[contains(@class, 'editsection')] | //a[@href='#'][contains(@class, 'list')]"
_FOLLOWED = "ancestor-or-self::*[following-sibling::node()[translate(., ' \t\r\n\xa0', '')]][1]"
_IS_LAST_LIST = "self::ol and not(following-sibling::*[position() < 4][self::ol])"
_MOST_HEADINGS = 20
_TITLES = 150  # In characters.


def read_visible(root: HtmlElement, steps: list[str], entries: list[str]) -> dict[str, Any]:
    """What the page adds to the steps and entries that are known, in the shape of JSON-LD."""
    page = deepcopy(root)
    etree.strip_elements(page, *UNSEEN, *_CHROME, with_tail=False)
    for link in page.xpath(_CONTROLS):
        link.drop_tree()
    # Some sites mark up only their steps' titles.
    is_told = any(map(ends_in_stop, steps)) or sum(map(len, steps)) > _TITLES
    found: dict[str, Any] = {}
    if not (is_told and entries):
        found = _below_headings(page, bool(steps or entries))
    if is_told:
        found["recipeInstructions"] = _whole_list(page, steps)
    if entries:
        found["recipeIngredient"] = list(map(fragment_text, _whole_list(page, entries)))
    return found | {"name": next((own.text_content() for own in page.iter("h1")), "")}


def _whole_list(page: HtmlElement, known: list[str]) -> list[str]:
    """The items of a list that begins with the known ones, and goes on."""
    first, last = ("".join(text.split())[:40] for text in (known[0], known[-1]))
    for box in page.xpath("(//ol | //ul)[li[$n]][not(ancestor::li)]", n=len(known) + 1):
        texts = ["".join(own.text_content().split()) for own in box.findall("li")]
        if first in texts[0] and last in texts[len(known) - 1]:
            return list(map(_markup, box.findall("li")))
    return []


def _below_headings(page: HtmlElement, is_recipe: bool) -> dict[str, str]:
    """A page that may be any article needs a list with amounts."""
    topics = dict(_topics(page))
    found: dict[str, str] = {}
    for heading, topic in islice(topics.items(), _MOST_HEADINGS):
        section = _section(heading, topics)
        lines = [line for line in fragment_lines(section) if line.marker != "heading"]
        is_recipe |= topic == "ingredients" and sum(line.has_amount for line in lines) > 1
        if topic == "ingredients" and lines and has_amounts(lines):
            found.setdefault("recipeIngredient", section)
        elif topic == "steps" and 2 * sum(line.is_sentence for line in lines) >= len(lines) > 0:
            found.setdefault("recipeInstructions", section)
    for box in page.xpath(_CLASSED_STEPS)[:1]:
        found.setdefault("recipeInstructions", _markup(box))
    return found if is_recipe else {}


def _markup(element: HtmlElement) -> str:
    return str(tostring(element, encoding="unicode", with_tail=False))


def _topics(page: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    for element in page.iter(*_LABELS):
        is_short = len(list(islice(element.iter(), 5))) < 5
        if is_short and (text := tidy(element.text_content())):
            topic = topic_of(Line(text, marker="heading" if element.tag in _HEADINGS else ""))
            is_in_link = next(element.iterancestors("a"), None) is not None
            if topic and not is_in_link and element.find("a[@href]") is None:
                yield element, topic


def _section(heading: HtmlElement, topics: dict[HtmlElement, str]) -> str:
    """What follows it in the nearest box that holds more, up to a heading that is as high."""
    box = next(iter(heading.xpath(_FOLLOWED)), heading)
    higher = _HEADINGS[: int(heading.tag[1]) if heading.tag in _HEADINGS else 3]
    topic = topics[heading]
    parts = [html.escape(box.tail or "")]
    for sibling in box.itersiblings():
        is_next_section = any(own.text_content().strip() for own in sibling.iter(*higher))
        if is_next_section or any(topics.get(own, topic) != topic for own in sibling.iter()):
            break
        parts.append(tostring(sibling, encoding="unicode"))
        # After the last numbered list come the author's farewell and the readers' comments.
        if topic == "steps" and sibling.xpath(_IS_LAST_LIST):
            break
    return "".join(parts)
