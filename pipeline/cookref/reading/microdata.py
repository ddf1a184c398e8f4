"""A page's microdata and RDFa, in the shape of JSON-LD."""

from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement, tostring

from cookref.errors import CookrefError
from cookref.reading.lines import tidy
from cookref.reading.schema_org import term
from cookref.text.limits import MAX_CHARACTERS

MAX_PROPERTIES = 5_000  # extruct's time grows with the square of their number.

_LISTS = {"recipeinstructions", "recipeingredient", "ingredients"}
_TEXTS = {*_LISTS, "itemlistelement", "step", "text", "description", "name", "item"}
_VALUES = {"position", "inlanguage", "video", "startoffset", "endoffset"}


def read_microdata(root: HtmlElement, place: str) -> list[Any]:
    _rename_rdfa(root)
    properties = {}
    for element in root.xpath("//*[@itemprop]"):
        if terms := set(map(term, element.attrib.pop("itemprop").split())) & (_TEXTS | _VALUES):
            properties[element] = terms
    if not any(terms & _LISTS for terms in properties.values()):
        return []
    _keep_markup(properties, place)
    root.set("itemscope", "")  # For properties that a page leaves outside any item.
    from extruct.w3cmicrodata import MicrodataExtractor

    return [_as_json_ld(item) for item in MicrodataExtractor().extract_items(root, "")]


def _keep_markup(properties: dict[HtmlElement, set[str]], place: str) -> None:
    """extruct flattens lists and headings inside a property, but takes `content` as it is."""
    size = 0
    for element, terms in properties.items():
        if not element.get("content"):
            markup = tostring(element, encoding="unicode", with_tail=False)
            size += len(markup)
            # lxml refuses control characters and noncharacters in an attribute.
            text = tidy(markup if terms & _TEXTS else element.text_content())
            element.set("content", text.translate({0xFFFE: None, 0xFFFF: None}))
        if len(properties) > MAX_PROPERTIES or size > 2 * MAX_CHARACTERS:
            raise CookrefError(
                f"{place}: its microdata is over the limit of {MAX_PROPERTIES:,} properties or "
                f"{2 * MAX_CHARACTERS:,} characters. Copy its recipe into a text file."
            )
        element.set("itemprop", " ".join(sorted(terms)))
        if element.tag != "meta":
            element.tag = "span"  # Of a link, the words count and not the address.


def _rename_rdfa(root: HtmlElement) -> None:
    """RDFa Lite is microdata by other names. Read as a graph, it would lose the steps' order."""
    for element in root.xpath("//*[@typeof or @property]"):
        with suppress(ValueError):
            if "typeof" in element.attrib:
                element.attrib.update({"itemscope": "", "itemtype": element.get("typeof")})
            if "itemprop" not in element.attrib:
                element.set("itemprop", element.get("property", ""))


def _as_json_ld(item: Any) -> Any:
    if isinstance(item, list):
        return [_as_json_ld(own) for own in item]
    if not isinstance(item, dict):
        return item
    properties = {key: _as_json_ld(own) for key, own in item.get("properties", {}).items()}
    return {"@type": item.get("type"), "@value": item.get("value"), **properties}
