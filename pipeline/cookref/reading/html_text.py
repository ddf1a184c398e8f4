"""The text of a schema.org property, into which sites put HTML, often escaped once too often."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

import lxml.html
from lxml import etree
from lxml.html import defs

from cookref.reading.lines import UNRANKED, Line, as_written, ends_in_stop, tidy

_BREAKS = (defs.block_tags | {"br", "section", "article", "figure"}) - {"td", "th", "ins", "del"}
UNSEEN = ("script", "style", "noscript", "svg", "figcaption", "button", "template", "iframe")
_TAG_START = re.compile(r"<(?![!/]|(\w[\w:-]*+)[^<>]*+>)")
_TAG = re.compile(r"<\w++\s++[\w:@.-]++=[^<>]*+>")
_ESCAPINGS = 3


def parse_html(text: str) -> lxml.html.HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # Browsers read on after </html>, and sites rely on it; lxml does not.
    root = etree.fromstring(re.sub(r"(?i)</html>", "", text).encode(errors="replace"), parser)
    return lxml.html.Element("html") if root is None else root


def fragment_lines(text: str) -> list[Line]:
    # Before entities are undone, since an attribute may hold an escaped ">".
    text = _TAG.sub(lambda tag: tag[0].replace("&", ""), text)
    for _ in range(_ESCAPINGS):
        text = html.unescape(text)
    if "<" not in text:
        return as_written(Line(own, block) for block, own in enumerate(text.splitlines()))
    root = parse_html(f"<body>{_TAG_START.sub('&lt;', text)}")
    etree.strip_elements(root, *UNSEEN, with_tail=False)
    return as_written(replace(line, block=block) for block, line in enumerate(_lines(root)))


def fragment_text(text: str) -> str:
    return " ".join(line.text for line in fragment_lines(text))


def _lines(root: lxml.html.HtmlElement) -> Iterator[Line]:
    has_blocks = next(root.iter("p", "li"), None) is not None
    pieces: list[str] = []
    bold = heading = ""
    for event, element in etree.iterwalk(root, ("start", "end")):
        if element.tag in _BREAKS or element is root:
            text = "".join(pieces)
            if heading or tidy(text).rstrip(":") == tidy(bold).rstrip(":"):
                is_label = heading or not (ends_in_stop(text) or len(text.split()) > 6)
                yield Line(text, marker="heading" if is_label else "", level=UNRANKED)
            else:
                # Beside paragraphs, a line end is only the layout of the page's source.
                yield from map(Line, [text] if has_blocks else text.splitlines())
            is_heading = event == "start" and re.fullmatch(r"h[1-6]", element.tag)
            pieces, bold, heading = [], "", element.tag if is_heading else ""
        if event == "start" and element.tag in ("b", "strong"):
            bold = element.text or ""
        is_first = len(pieces) < 99 and "".join(pieces).strip() == element.text
        if event == "end" and is_first and _is_badge(element):
            pieces.append(". ")
        pieces.append(" " if element.tag in ("td", "th") else "")
        pieces.append((element.text if event == "start" else element.tail) or "")


def _is_badge(element: lxml.html.HtmlElement) -> bool:
    """A step's number in a box of its own: `<span class="number">1</span>Heat the oven.`"""
    is_named = re.search(r"step|num|count", element.get("class", ""))
    is_number = is_named and (element.text or "").isdecimal() and (element.tail or "").strip()
    return bool(is_number) and ends_in_stop(element.getparent().text_content().strip())
