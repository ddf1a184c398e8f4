"""What is said in a video: from the named captions, a file beside it, its track, or its sound."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from cookref.errors import CookrefError
from cookref.reading.recipe_files import parse_captions, read_captions
from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify
from cookref.speech.caption_files import beside, likeliest_first
from cookref.text.limits import MAX_WORDS
from cookref.text.words import count_words

DEFAULT_SIZE = "small"
_SIZES = "tiny", "base", "small", "medium", "large-v3", "large-v3-turbo"


def spoken_in(
    video: Path | None,
    captions: Sequence[Path],
    speech_model: str | None,
    language: str | None,
    is_spoken_language: bool,
) -> Recipe | None:
    """As timed steps, or None if nothing is said. `language` chooses among subtitles.

    Whisper is told it only if it is known to be the one spoken, for Whisper would translate.
    """
    if captions:
        file = likeliest_first(captions, language)[0]
        if spoken := _checked(read_captions(file), file):
            notify(f"{video or file}: the words are from the captions{f' {file}' * bool(video)}.")
            return spoken
        raise CookrefError(f"{file}: it holds no timed words. Give WebVTT, SRT, SBV or ASS.")
    assert video
    heard = language if is_spoken_language else None
    for origin, own in _own_words(video, _whisper(speech_model), language, heard):
        if spoken := _checked(own, video):
            notify(f"{video}: the words are from {origin}.")
            return spoken
    return None


def _own_words(
    video: Path, model: str, language: str | None, heard: str | None
) -> Iterator[tuple[str, Recipe]]:
    for file in likeliest_first(beside(video), language):
        yield f"the subtitle file {file}", read_captions(file)
    if video.is_dir():
        return
    from cookref.video.sound import has_sound
    from cookref.video.subtitle_tracks import subtitle_tracks

    name = PurePath(f"{video} (words)".replace(".", "_"))  # Its name says nothing of a language.
    for text in subtitle_tracks(video, language):
        yield "its subtitle track", parse_captions(text, name)
    if has_sound(video):
        from cookref.speech.transcribing import transcript

        yield f"its sound, by {model}", parse_captions(transcript(video, model, heard), name)


def _whisper(model: str | None) -> str:
    model = model or DEFAULT_SIZE
    return f"openai/whisper-{model}" if model in _SIZES else model


def _checked(spoken: Recipe, source: Path) -> Recipe | None:
    if not any(step.segment for step in spoken.steps):
        return None
    if sum(count_words(step.text, MAX_WORDS + 1) for step in spoken.steps) > MAX_WORDS:
        raise CookrefError(f"{source}: it is over the limit of {MAX_WORDS:,} words. Split it.")
    return spoken
