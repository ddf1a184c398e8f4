"""Compare Whisper's sizes on the sample's recipes, as espeak-ng says them.

Run `python -m experiments.transcribing tiny base small`. The voice is a robot's, so the figures
rank the sizes, and say little about real cooks.
"""

import io
import subprocess
import time
from pathlib import Path

import av
import numpy as np
import typer

from cookref.corpus.loading import load_corpus
from cookref.speech.voice_activity import speech_windows
from cookref.speech.whisper import load_whisper
from cookref.text.words import split_words
from cookref.video.sound import RATE, Sound

_CORPUS = Path(__file__).parents[1] / "sample" / "corpus"
_STEPS = 30


def say(text: str, language: str) -> Sound:
    command = ["espeak-ng", "-v", language, "-s", "150", "--stdout", "--stdin"]
    wave = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    resampler = av.AudioResampler("s16", "mono", RATE)
    with av.open(io.BytesIO(wave)) as file:
        frames = [own for frame in file.decode(audio=0) for own in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def word_error_rate(said: str, heard: str) -> float:
    true, own = (
        [word.form for word in words if word.form[0].isalnum()]
        for words in split_words([said, heard])
    )
    costs = list(range(len(own) + 1))
    for word in true:
        above, costs = costs, [costs[0] + 1]
        for at, other in enumerate(own):
            costs.append(min(above[at] + (word != other), above[at + 1] + 1, costs[-1] + 1))
    return 100 * costs[-1] / len(true)


def main(sizes: list[str]) -> None:
    recipes = [own for own in load_corpus([_CORPUS]).recipes if not own.id.startswith("choice")]
    for language in ("en", "de", "tr"):
        steps = [step.text for own in recipes if own.language == language for step in own.steps]
        said = " ".join(step.rstrip(" .").capitalize() + "." for step in steps[:_STEPS])
        windows = speech_windows(sound := say(said, language))
        for size in sizes:
            whisper, start = load_whisper(f"openai/whisper-{size}"), time.process_time()
            detected = whisper.language_of(sound, windows)
            heard = " ".join(line.text for line in whisper.transcribe(sound, windows, language))
            print(
                f"{language} {size}: {word_error_rate(said, heard):.0f}% of {len(said.split())} "
                f"words wrong, taken for {detected}, {time.process_time() - start:.0f} CPU-seconds "
                f"for {len(sound) / RATE:.0f} s\n    {heard[:200]}"
            )


if __name__ == "__main__":
    typer.run(main)
