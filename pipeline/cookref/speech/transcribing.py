"""A video's sound as WebVTT, kept by the video's content so that it is heard once."""

from contextlib import suppress
from pathlib import Path

from cookref.errors import CookrefError
from cookref.runtime.hub import local_folder, pinned
from cookref.runtime.progress import notify
from cookref.speech.voice_activity import speech_windows
from cookref.speech.whisper import load_whisper
from cookref.store.files import cache_folder, read_text, write_text
from cookref.store.hashing import digest, file_digest, tree_digest
from cookref.video.sound import read_sound
from cookref.video.webvtt import to_webvtt

_VERSION = 1  # Of the way from sound to text.


def transcript(video: Path, model: str, language: str | None = None) -> str:
    """With no cues if nobody speaks. Without a `language`, it is detected."""
    folder = local_folder(model)
    weights = tree_digest(folder) if folder else pinned(model)
    key = digest((_VERSION, file_digest(video), weights, language))
    path = cache_folder() / "transcripts" / f"{key}.vtt"
    with suppress(OSError, CookrefError):
        if (text := read_text(path)).startswith("WEBVTT"):
            return text
    text = _listen(video, model, language)
    try:
        write_text(path, text)
    except OSError as error:
        notify(f"{path.parent}: cannot keep the transcript ({error.strerror}). Set COOKREF_CACHE.")
    return text


def _listen(video: Path, model: str, language: str | None) -> str:
    sound = read_sound(video, language)
    if not (windows := speech_windows(sound)):
        return to_webvtt([], None)
    notify(f"{video}: listening to {sum(own.seconds for own in windows):.0f} s of speech.")
    whisper = load_whisper(model)
    if language is None:
        language = whisper.language_of(sound, windows)
        notify(f"{video}: the language sounds like {language}.")
    return to_webvtt(whisper.transcribe(sound, windows, language), language)
