"""Markdown as lines. Plain text is read the same way, since people mix the two."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token

from cookref.errors import CookrefError
from cookref.reading.lines import UNRANKED, Line, as_written, ends_in_stop, has_words, split_number

# The parser's time grows with a paragraph's marks times its length.
MAX_PARAGRAPH_MARKS = 2_000
_MOST_WORK = MAX_PARAGRAPH_MARKS * 10_000

_MARK = re.compile(r"[*_`\[<&\\~]")
# Comments, fences, templates, embedded files and footnotes, none of which is a recipe's text.
_FOREIGN = re.compile(
    r"<!--(?:(?!<!--)[\s\S])*?-->|^ *(?:```|~~~)[\w ]*$|\{\{[<%][^{}]*\}\}|\{%[^{}]*%\}"
    r"|!\[\[[^\[\]]*\]\]|^\[\^\w+\]:.*|\[\^\w+\]|%%[^%\n]*%%",
    re.MULTILINE,
)
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_HIGHLIGHT = re.compile(r"==(?=\w)([^=\n]*+)==")
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")
_INLINE_TAGS = {
    "a", "abbr", "b", "code", "del", "em", "font", "i", "img", "kbd", "mark", "picture", "s",
    "small", "source", "span", "strong", "sub", "sup", "u", "video",
}  # fmt: skip


def markdown_lines(text: str, name: str) -> list[Line]:
    text = _FOREIGN.sub(lambda match: "\n" * match[0].count("\n"), text)
    text = _TIMES.sub(r"\\*", _WIKI_LINK.sub(r"\1", _HIGHLIGHT.sub(r"\1", text)))
    return as_written(_raw_lines(text, name))


@cache
def _parsers() -> tuple[MarkdownIt, MarkdownIt]:
    """One for blocks and one for the text in them. In typed text, an indent is not code."""
    blocks = MarkdownIt(options_update={"maxNesting": 100}).enable("table")
    inline = MarkdownIt().enable("strikethrough")
    return blocks.disable(["code", "fence", "html_block", "inline"]), inline


def _raw_lines(text: str, name: str) -> Iterator[Line]:
    source, links = text.split("\n"), dict[str, Any]()
    blocks = list(_blocks(source))
    shape, cells = Line(""), list[str]()
    quotes = depth = 0
    for opening, token in pairwise([Token("", "", 0), *_parsers()[0].parse(text, links)]):
        if token.tag == "blockquote":
            quotes += token.nesting
        elif token.tag == "li":
            depth += token.nesting
            shape = _item(token)
        elif token.type == "tr_close":
            yield _table_row(cells, shape.block, is_header=opening.tag == "th")
            cells = []
        elif token.type == "inline" and token.map:
            first = token.map[0]
            parts = _inline(token.content, links, f"{name}:{first + 1}")
            if opening.tag in ("td", "th"):
                cells += (part.text for part in parts)
                shape = Line("", blocks[first])
                continue
            for row, part in enumerate(parts):
                is_indented = source[min(first + row, len(source) - 1)].startswith((" ", "\t"))
                line = replace(part, block=blocks[first], is_quoted=quotes > 0)
                if _is_heading(opening, parts, row):
                    yield replace(line, marker="heading", level=int(opening.tag[1]))
                elif shape.marker:
                    yield replace(line, marker=shape.marker, number=shape.number, level=depth)
                else:
                    yield replace(line, is_continued=depth > 0 and is_indented)
                shape = Line("")


def _blocks(source: list[str]) -> Iterator[int]:
    block = 0
    for line in source:
        block += not has_words(line)
        yield block


def _item(token: Token) -> Line:
    if token.nesting < 0:
        return Line("")
    number = int(token.info or 0) % 10_000
    return Line("", marker="number" if token.info else "bullet", number=number)


def _table_row(cells: list[str], block: int, is_header: bool) -> Line:
    is_numbered = cells[0].isdecimal() and ends_in_stop(cells[-1])
    text = " ".join([f"{cells[0]}." if is_numbered else cells[0], *cells[1:]])
    if is_header and not any(map(str.isdigit, text)):
        return Line(text, block, "heading", level=UNRANKED)
    return Line(text, block, "bullet")


def _is_heading(opening: Token, parts: list[Line], row: int) -> bool:
    """A rule of dashes right below some steps does not make them a heading."""
    is_underlined = row == len(parts) - 1 and not ends_in_stop(parts[row].text)
    return opening.type == "heading_open" and ("#" in opening.markup or is_underlined)


def _inline(content: str, links: dict[str, Any], place: str) -> list[Line]:
    marks = len(_MARK.findall(content))
    if not marks:
        return [Line(text) for text in content.split("\n")]
    if marks > (limit := min(MAX_PARAGRAPH_MARKS, _MOST_WORK // len(content))):
        raise CookrefError(
            f"{place}: this paragraph is over the limit of {limit:,} marks such as "
            "* and [. Split it with empty lines."
        )
    rows: list[list[Token]] = [[]]
    for token in _parsers()[1].parseInline(content, links)[0].children or ():
        if token.type in ("softbreak", "hardbreak") or _tag(token) in (*block_names, "br"):
            rows.append([])
        if token.type != "text" or token.content:
            rows[-1].append(token)
    return [_row([token for token in row if "break" not in token.type]) for row in rows]


def _row(tokens: list[Token]) -> Line:
    pieces, is_struck = [], False
    for token in tokens:
        is_struck = token.type == "s_open" or (is_struck and token.type != "s_close")
        is_tag = _tag(token) in (*block_names, *_INLINE_TAGS, "br")
        if not (is_struck or is_tag or token.type == "image"):
            pieces.append(token.content)
    text = "".join(pieces).strip()
    kinds = [token.type for token in tokens if token.nesting or token.content.strip(": ")]
    if kinds == ["strong_open", "text", "strong_close"] and not ends_in_stop(text):
        is_step = split_number(text)[0] is None and len(text.split()) > 6
        return Line(text) if is_step else Line(text, marker="heading", level=UNRANKED)
    return Line(text, is_link=kinds == ["link_open", "text", "link_close"])


def _tag(token: Token) -> str:
    name = re.match(r"</?(\w+)", token.content) if token.type == "html_inline" else None
    return name[1].lower() if name else ""
