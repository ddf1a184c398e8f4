"""A page with no markup for recipes: what it shows below "Ingredients" and "Method"."""

import html
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement, tostring

from cookref.reading.fragments import UNSEEN, fragment_lines
from cookref.reading.headings import topic_of
from cookref.reading.lines import Line, tidy
from cookref.reading.lists import has_amounts

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LABELS = (*_HEADINGS, "p", "div", "span", "b", "strong", "em", "dt", "label")
_CHROME = ("head", "nav", "footer", "aside", "select", "textarea")
_CLASSED_STEPS = "//*[contains(@class, 'instructions') or contains(@class, 'directions')]/ol"
_MOST_HEADINGS = 20


def read_visible(root: HtmlElement, is_recipe: bool) -> dict[str, str]:
    """In the shape of JSON-LD. A page that may be any article needs a list with amounts."""
    page = deepcopy(root)
    etree.strip_elements(page, *UNSEEN, *_CHROME, with_tail=False)
    for link in page.xpath("//*[contains(@class, 'editsection')]"):
        link.drop_tree()  # A wiki's "[edit]".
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
    if not is_recipe:
        return {}
    for box in page.xpath(_CLASSED_STEPS)[:1]:
        found.setdefault("recipeInstructions", tostring(box, encoding="unicode", with_tail=False))
    return found | {"name": next((own.text_content() for own in page.iter("h1")), "")}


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
    box = heading
    while box.getparent() is not None and not _is_followed(box):
        box = box.getparent()
    higher = _HEADINGS[: int(heading.tag[1]) if heading.tag in _HEADINGS else 3]
    topic = topics[heading]
    parts = [html.escape(box.tail or "")]
    for sibling in box.itersiblings():
        is_next_section = any(own.text_content().strip() for own in sibling.iter(*higher))
        if is_next_section or any(topics.get(own, topic) != topic for own in sibling.iter()):
            break
        parts.append(tostring(sibling, encoding="unicode"))
        if topic == "steps" and sibling.tag == "ol" and not _goes_on(sibling):
            break
    return "".join(parts)


def _is_followed(element: HtmlElement) -> bool:
    texts = (f"{own.text_content()}{own.tail or ''}" for own in element.itersiblings())
    return bool((element.tail or "").strip()) or any(map(str.strip, texts))


def _goes_on(steps: HtmlElement) -> bool:
    """After the last numbered list come the author's farewell and the readers' comments."""
    return any(own.tag == "ol" for own in islice(steps.itersiblings(), 3))
