"""Saved web pages: their JSON-LD, microdata or RDFa, what is known of the site, or headings."""

import html
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar

import jstyleson
from lxml.html import HtmlElement

from cookref.errors import CookrefError
from cookref.reading.html_text import parse_html
from cookref.reading.microdata import read_microdata
from cookref.reading.schema_org import read_schema_org
from cookref.reading.visible_text import read_visible
from cookref.recipe.records import Ingredient, Recipe, Step

_Item = TypeVar("_Item", Step, Ingredient)
_ENOUGH = 0.8  # Of the characters that another source has.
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
    scraped = read_schema_org(_scraped(page, root), name, place)
    # A site's scraper mends its lists, but mixes headings into its steps.
    steps = _fullest([own.steps for own in found + scraped])
    entries = _fullest([own.ingredients for own in scraped + found])
    visible = read_visible(root, [own.text for own in steps], [own.text for own in entries])
    shown = read_schema_org(visible, name, place)[0]
    steps, entries = _fullest([steps, shown.steps]), _fullest([entries, shown.ingredients])
    if not steps:
        raise CookrefError(
            f"{place}: no recipe found. The page has no readable schema.org `recipeInstructions`, "
            "no headings for its ingredients and steps, and nothing that recipe-scrapers knows. "
            "Copy its recipe into a text file."
        )
    recipe = next(own for own in [*found, *scraped, shown] if own.steps)
    return [replace(recipe, steps=steps, ingredients=entries)]


def _fullest(sources: list[tuple[_Item, ...]]) -> tuple[_Item, ...]:
    """The first source wins, unless it lacks much: some sites mark up only a step or two."""
    sizes = {items: sum(map(len, {own.text for own in items})) for items in sources}
    return next(own for own in sources if sizes[own] >= _ENOUGH * max(sizes.values()))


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
