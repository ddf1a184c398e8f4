"""Clock times such as 1:02:03.500, as subtitles and the corpus write them."""

import re

_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,3})(?:[.,](\d{1,9}))?", re.ASCII)


def parse_time(text: str) -> float:
    """Seconds for `[hours:]minutes:seconds[.fraction]`; the fraction may follow a comma."""
    match = _CLOCK.fullmatch(text.strip())
    if match is None or int(match[3]) >= 60 or (match[1] and int(match[2]) >= 60):
        raise ValueError(f"{text.strip()!r:.40} is not a time such as 00:01:39.000")
    hours, minutes, seconds, fraction = match.groups("0")
    return float(f"{int(hours) * 3600 + int(minutes) * 60 + int(seconds)}.{fraction}")


def format_time(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
