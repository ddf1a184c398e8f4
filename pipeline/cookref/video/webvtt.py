"""A video's words as WebVTT, so that one reader serves files, tracks and transcripts."""

import html
from collections.abc import Iterable
from typing import NamedTuple

from cookref.recipe.times import format_time


class TimedText(NamedTuple):
    start_seconds: float
    end_seconds: float
    text: str


def to_webvtt(lines: Iterable[TimedText], language: str | None) -> str:
    blocks = ["WEBVTT" + f"\nLanguage: {language}" * bool(language)]
    for start, end, text in lines:
        if rows := [html.escape(row, quote=False) for row in text.splitlines() if row.strip()]:
            blocks.append("\n".join([f"{format_time(start)} --> {format_time(end)}", *rows]))
    return "\n\n".join(blocks) + "\n"
