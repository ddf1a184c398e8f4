"""Make the narrated video, its automatic-style captions and its written recipe.

Run `python -m sample.narrate`. It needs `pip install piper-tts`, and the font Noto Color Emoji.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from cookref.recipe.times import format_time
from cookref.runtime.hub import model_folder
from cookref.store.files import write_text
from sample.scenes import FPS, scene

_HERE = Path(__file__).parent
_VOICES = "rhasspy/piper-voices@787e2bde51f316fdd6727dbe37b765f37c766413"
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RATE = 22_050  # The voice's.
_PAUSE_SECONDS, _LINE_WORDS = 0.9, 7
# What is said, and what is in view meanwhile.
SCRIPT = [
    ("Hi everyone, and welcome back to my kitchen.", ["bowl", "bread"]),
    ("Today we're making a quick tomato sauce.", ["pot", "tomato"]),
    ("So first, peel an onion.", ["onion", "bread"]),
    ("And then we're just gonna chop it up really small.", ["onion", "bowl"]),
    ("It's been such a busy week, you guys.", ["onion", "bowl"]),
    ("Okay, now melt some butter in a pan.", ["butter", "pan"]),
    ("Throw in the onion, and fry it until it's soft.", ["onion", "pan"]),
    ("My grandmother taught me this one.", ["onion", "pan"]),
    ("Next, slice the tomatoes and add them to the pan.", ["tomato", "pan"]),
    ("Let the sauce simmer for ten minutes.", ["pot", "bread"]),
    ("And that's it. Thanks for watching!", ["pot", "bowl"]),
]
_RECIPE = """Peel and finely chop an onion.
Melt butter in a pan.
Fry the onion until soft.
Slice the tomatoes and add them.
Simmer for ten minutes.
"""
Wave = NDArray[np.int16]


def speak(texts: Sequence[str]) -> list[Wave]:
    from piper import PiperVoice

    folder = model_folder(_VOICES, _VOICE, f"{_VOICE}.json")
    voice = PiperVoice.load(folder / Path(_VOICE).name)
    return [np.concatenate([own.audio_int16_array for own in voice.synthesize(t)]) for t in texts]


def write_narrated(frames: Sequence[Image], sound: Wave, path: Path) -> None:
    with av.open(str(path), "w") as file:
        file.metadata["comment"] = "Drawn pictures and synthesised speech."
        width, height = frames[0].size
        pictures = file.add_stream("libx264", FPS, {"crf": "28"}, width=width, height=height)
        track = file.add_stream("aac", RATE, layout="mono", bit_rate=32_000)
        for frame in frames:
            file.mux(pictures.encode(av.VideoFrame.from_image(frame)))
        samples = av.AudioFrame.from_ndarray(sound[None], "s16", "mono")
        samples.rate, samples.pts = RATE, 0
        file.mux([*pictures.encode(), *track.encode(samples), *track.encode()])


def timed_words(text: str, start: float, end: float) -> Iterator[tuple[float, str]]:
    """Time runs evenly over the text."""
    at = 0
    for word in text.split():
        yield start + (end - start) * at / len(text), word.strip(",.!").lower()
        at += len(word) + 1


def rolling_captions(words: Sequence[tuple[float, str]], end: float) -> str:
    """As video sites make them: no punctuation, each line shown twice, and a time for each word."""
    lines = [words[start : start + _LINE_WORDS] for start in range(0, len(words), _LINE_WORDS)]
    blocks = ["WEBVTT\nKind: captions\nLanguage: en", "NOTE Generated, for synthesised speech."]
    above = " "
    for line, until in zip(lines, [*(own[0][0] for own in lines[1:]), end], strict=True):
        (start, first), *rest = line
        tagged = first + "".join(f"<{format_time(time)}><c> {word}</c>" for time, word in rest)
        times = f"{format_time(start)} --> {format_time(until)} align:start position:0%"
        blocks.append(f"{times}\n{above}\n{tagged}")
        above = " ".join(word for _, word in line)
    return "\n\n".join(blocks) + "\n"


def main() -> None:
    frames, words, sound = [], [], np.zeros(RATE // 2, np.int16)
    for (text, foods), wave in zip(SCRIPT, speak([text for text, _ in SCRIPT]), strict=True):
        words += timed_words(text, len(sound) / RATE, (len(sound) + len(wave)) / RATE)
        sound = np.concatenate([sound, wave, np.zeros(round(_PAUSE_SECONDS * RATE), np.int16)])
        picture, _ = scene(foods, 0, random.Random(" ".join(foods)))
        frames += [picture] * (round(len(sound) / RATE * FPS) - len(frames))
    folder = _HERE / "narrated"
    write_text(folder / "sauce.txt", _RECIPE)
    write_text(folder / "sauce.en.vtt", rolling_captions(words, len(sound) / RATE))
    write_narrated(frames, sound, folder / "sauce.mp4")


if __name__ == "__main__":
    main()
