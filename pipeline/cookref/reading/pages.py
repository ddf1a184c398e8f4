"""Saved web pages: their JSON-LD, microdata or RDFa, what is known of the site, or headings."""

import html
import json
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import jstyleson
from lxml.html import HtmlElement

from cookref.errors import CookrefError
from cookref.reading.fragments import parse_html
from cookref.reading.microdata import read_microdata
from cookref.reading.schema_org import read_schema_org
from cookref.reading.visible import read_visible
from cookref.recipe.records import Ingredient, Recipe, Step

_TEASER = 0.6  # Of the characters that another source has.
_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|\burl: )(https?://\S+)")
_ADDRESSES = (
    "//link[@rel='canonical']/@href | //meta[@property='og:url' or @name='twitter:url']/@content"
    " | //base/@href"
)


def read_page(page: str, name: str, place: str) -> list[Recipe]:
    root = parse_html(page)
    found: list[Recipe] = []
    for content in (list(_json_ld(root)), read_microdata(deepcopy(root), place)):
        recipes = read_schema_org(content, name, place)
        if len(recipes) > 1 and not any(own.steps for own in found):
            return recipes
        found += recipes if len(recipes) == 1 else []
    found += read_schema_org(_scraped(page, root), name, place)
    found += list(_missing(found, root, name, place))
    if not any(own.steps for own in found):
        raise CookrefError(
            f"{place}: no recipe found. The page has no readable schema.org `recipeInstructions`, "
            "no headings for its ingredients and steps, and nothing that recipe-scrapers knows. "
            "Copy its recipe into a text file."
        )
    return [
        replace(
            _fullest(found, lambda own: own.steps),
            ingredients=_fullest(found, lambda own: own.ingredients).ingredients,
        )
    ]


def _missing(found: list[Recipe], root: HtmlElement, name: str, place: str) -> Iterator[Recipe]:
    """The steps or the list that the page shows, where the other sources have none."""
    has_steps = any(own.steps for own in found)
    has_list = any(own.ingredients for own in found)
    if has_steps and has_list:
        return
    for shown in read_schema_org(read_visible(root, has_steps or has_list), name, place):
        yield replace(
            shown,
            steps=() if has_steps else shown.steps,
            ingredients=() if has_list else shown.ingredients,
        )


def _fullest(found: list[Recipe], part: Callable[[Recipe], Sequence[Step | Ingredient]]) -> Recipe:
    """The first source wins, unless it is a teaser: some sites mark up only a step or two."""
    sizes = [sum(map(len, {item.text for item in part(own)})) for own in found]
    return next(own for own, size in zip(found, sizes, strict=True) if size >= _TEASER * max(sizes))


def _json_ld(root: HtmlElement) -> Iterator[Any]:
    """Block by block, since one that is broken must not cost the others."""
    for script in root.iter("script"):
        if "ld+json" not in script.get("type", "").lower():
            continue
        # Around the JSON may stand CDATA marks, a comment or a semicolon.
        text = (script.text or "").replace("<![CDATA[", "").replace("]]>", "")
        text = text if '"' in text else html.unescape(text)  # Some templates escape it all.
        start = re.search(r"[\[{]", text)
        text = text[start.start() if start else 0 : max(text.rfind("}"), text.rfind("]")) + 1]
        for loads, own in ((json.loads, text), (jstyleson.loads, f"[{text}]")):
            with suppress(ValueError, RecursionError, IndexError):
                yield loads(own, strict=False)
                break


def _scraped(page: str, root: HtmlElement) -> dict[str, Any]:
    """The page's own address picks the scraper. Nothing is fetched."""
    addresses = [*root.xpath(_ADDRESSES)[:10], *_SAVED_FROM.findall(page[:2000])]
    if not addresses:
        return {}
    from recipe_scrapers import scrape_html

    methods = {
        "recipeInstructions": "instructions_list",
        "recipeIngredient": "ingredients",
        "name": "title",
    }
    node: dict[str, Any] = {}
    # A scraper that meets a changed page fails in any way at all.
    with warnings.catch_warnings(action="ignore"):
        for address in addresses:
            with suppress(Exception):
                scraper = scrape_html(page, str(address), online=False)
                for key, method in methods.items():
                    with suppress(Exception):
                        node[key] = getattr(scraper, method)()
                break
    return node
