"""Cooklang, whose steps mark their own ingredients: `Slice the @leeks{2}.`"""

import re
from typing import TYPE_CHECKING

from cookref.errors import CookrefError
from cookref.reading.language import declared
from cookref.reading.lines import has_words, split_number, tidy
from cookref.recipe.records import Ingredient, Recipe, Step

if TYPE_CHECKING:
    import cooklang

# Common extensions that the parser leaves in the text: `@?thyme`, `@&flour`, `@white wine|wine{}`.
_MODIFIERS = re.compile(r"(?<=[@#])[?+@-]{1,3}(?=[\w&])|(?<=[@#]&)\([~=\d]{1,6}\)")
_ALIAS = re.compile(r"(?<=[@#])([^@#~{}|\n]{1,80})\|[^@#~{}|\n]{1,80}(?=\{)")


def read_cooklang(text: str, name: str, place: str) -> Recipe:
    parsed = _parse(_ALIAS.sub(r"\1", _MODIFIERS.sub("", text)), place)
    texts = (re.sub(r"(?<!\S)&(?=\w)", "", tidy(step)) for step in parsed.method)
    # An ingredient named again, with no amount, is the same one.
    names: set[str] = set()
    entries = []
    for own in parsed.ingredients:
        if not own.name.startswith("&") and (own.quantity or own.name.casefold() not in names):
            entries.append(Ingredient(_entry(own)))
        names.add(own.name.casefold())
    codes = (declared(parsed.metadata.get(key)) for key in ("locale", "lang", "language"))
    return Recipe(
        name,
        tuple(map(Step, filter(has_words, (split_number(step)[1] for step in texts)))),
        next(filter(None, codes), None),
        parsed.title,
        tuple(entries),
    )


def _parse(text: str, place: str) -> "cooklang.Recipe":
    try:
        import cooklang
    except ImportError:
        raise CookrefError(
            f"{place}: Cooklang needs the package cooklang-bindings, which is built for Linux and "
            "for macOS on ARM. Install it, or convert the recipe to Markdown."
        ) from None
    try:
        return cooklang.parse(text)
    except cooklang.ParseError as error:
        line = text.encode().count(b"\n", 0, error.span[0] if error.span else 0) + 1
        raise CookrefError(
            f"{place}:{line}: not valid Cooklang: {error.message}. Correct it."
        ) from None


def _entry(ingredient: "cooklang.Ingredient") -> str:
    amount = ingredient.quantity.text if ingredient.quantity else ""
    return tidy(", ".join(filter(None, [f"{amount} {ingredient.name}", ingredient.note])))
