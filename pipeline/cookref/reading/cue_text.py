"""What is said in cues: once, and without the sounds and speakers that captions add."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import regex

from cookref.reading.cues import Cue
from cookref.reading.lines import ends_in_stop, has_words
from cookref.reading.word_classes import is_word, words_of

_FLASH_SECONDS = 0.05
_SOUND = re.compile(r"\[(?!\d)[^\[\]]*\]:?|[♪♫]+[^♪♫]*[♪♫]+|[♪♫].*|(?<!\S)\*[^*\n]+\*(?!\S)")
_ASIDE = re.compile(r"\(([^()]*)\):?")
_TURN = re.compile(r"(?m)^ *[-\u2013\u2014]+ *(?!\d)|>>+")
_SPEAKER = regex.compile(r"(?m)^ *(\p{Lu}[\w.']{1,20}(?: [\p{Lu}\d][\w.']{0,20}){0,2}) ?:(?=\s|$)")


def spoken(cues: list[Cue]) -> list[Cue]:
    """Each with one line."""
    cues = list(_without_repeats(cues))
    texts = [_without_sounds("\n".join(cue.lines)) for cue in cues]
    names = Counter(name for text in texts for name in _SPEAKER.findall(text))

    def unless_speaker(label: regex.Match[str]) -> str:
        name = label[1]
        is_speaker = name.isupper() or names[name] > 1 or is_word("speaker", name.split()[0])
        return "" if is_speaker else label[0]

    lines = (" ".join(_SPEAKER.sub(unless_speaker, text).split()) for text in texts)
    return [
        replace(cue, lines=[line]) for cue, line in zip(cues, lines, strict=True) if has_words(line)
    ]


def _without_repeats(cues: list[Cue]) -> Iterator[Cue]:
    """Rolling captions show lines again above the next one, or a line again with more words."""
    yield from cues[:1]
    for above, cue in pairwise(cues):
        is_flash = cue.end_seconds - cue.start_seconds < _FLASH_SECONDS
        rolls = is_flash or len(cue.lines) > 1 or len(above.lines) > 1
        counts = range(min(len(cue.lines), len(above.lines), 4), 0, -1) if rolls else ()
        lines = cue.lines[next((n for n in counts if above.lines[-n:] == cue.lines[:n]), 0) :]
        said, text = " ".join(above.lines), " ".join(cue.lines)
        if text.startswith(f"{said} ") and cue.start_seconds - above.end_seconds < _FLASH_SECONDS:
            lines = [text[len(said) + 1 :]]
        if lines:
            yield replace(cue, lines=lines)


def _without_sounds(text: str) -> str:
    text = _TURN.sub(" ", _SOUND.sub(" ", text))

    def unless_sound(aside: re.Match[str]) -> str:
        """Within a sentence, brackets mostly hold speech: "add butter (or oil)"."""
        before = text[max(aside.start() - 20, 0) : aside.start()].strip()
        stands_alone = not before or ends_in_stop(before) or before.endswith(")")
        is_sound = aside[1].isupper() or any(is_word("sound", own) for own in words_of(aside[1]))
        is_speech = ends_in_stop(aside[1]) or any(map(str.isdigit, aside[1]))
        return " " if is_sound or (stands_alone and not is_speech) else aside[0]

    return _ASIDE.sub(unless_sound, text)
