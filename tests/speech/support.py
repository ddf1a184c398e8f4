"""Videos with any sound and subtitle tracks, made from the narrated sample."""

from fractions import Fraction

import av
import numpy as np

from cookref import Recipe, Segment, Step
from cookref.video.sound import RATE
from tests.support import SAMPLE

NARRATED = SAMPLE / "narrated"
SAUCE = NARRATED / "sauce.mp4"


def write_video(path, sound=None, tracks=(), seconds=2, sound_starts=0, offset=0, codec="aac"):
    """Two grey frames. A track is (language, SRT text), and every timestamp is `offset` late."""
    seconds = seconds if sound is None else sound_starts + len(sound) / RATE
    with av.open(str(path), "w") as file:
        pictures = file.add_stream("libx264", 25, {"bf": "0"}, width=64, height=64)
        voice = None if sound is None else file.add_stream(codec, RATE, layout="mono")
        subtitles = []
        for number, (language, text) in enumerate(tracks):
            (srt := path.with_name(f"track{number}")).write_text(text)
            source = av.open(str(srt), format="srt")
            stream = file.add_stream_from_template(source.streams.subtitles[0])
            stream.metadata["language"] = language
            subtitles.append((source, stream))
        for time in (offset, offset + seconds):
            frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), 128, np.uint8))
            frame.pts, frame.time_base = round(time * 25), Fraction(1, 25)
            file.mux(pictures.encode(frame))
        file.mux(pictures.encode())
        if voice:
            frame = av.AudioFrame.from_ndarray(sound.astype(np.int16)[None], "s16", "mono")
            frame.rate, frame.time_base = RATE, Fraction(1, RATE)
            frame.pts = round((offset + sound_starts) * RATE)
            file.mux([*voice.encode(frame), *voice.encode()])
        for source, stream in subtitles:
            with source:
                for packet in filter(lambda own: own.size, source.demux()):
                    packet.stream = stream
                    file.mux(packet)
    return path


def not_speech(seconds=4):
    """Silence, a tone, plucked chords with a beat, and noise."""
    time, rng = np.arange(seconds * RATE) / RATE, np.random.default_rng(0)
    roots = np.array([220, 175, 262, 196])[(time * 2).astype(int) % 4]
    notes = (
        np.sin(2 * np.pi * roots * n * k * time) / k for n in (1, 1.25, 1.5) for k in (1, 2, 3)
    )
    beat = rng.normal(size=len(time)) * np.exp(-40 * (time % 0.25))
    chords = sum(notes) * np.exp(-4 * (time % 0.5)) + beat
    tone, noise = np.sin(2 * np.pi * 440 * time), rng.normal(size=len(time))
    return np.concatenate([0 * time, 8000 * tone, 3000 * chords, 3000 * noise])


def written(*steps, language="en"):
    return Recipe("dish", tuple(map(Step, steps)), language)


def spoken(text, language="en", words_a_cue=None):
    """A line every six seconds; or, as automatic captions, in bare fragments of a few words."""
    lines = [line.strip() for line in text.strip().splitlines()]
    cues = [(6 * n, 6 * n + 6, line) for n, line in enumerate(lines)]
    if words_a_cue:
        words = [
            (start + 6 * at / len(line.split()), word.strip(",.!?").lower())
            for start, _, line in cues
            for at, word in enumerate(line.split())
        ]
        parts = [words[at : at + words_a_cue] for at in range(0, len(words), words_a_cue)]
        ends = [*(part[0][0] for part in parts[1:]), 6 * len(lines)]
        cues = [
            (part[0][0], end, " ".join(word for _, word in part))
            for part, end in zip(parts, ends, strict=True)
        ]
    steps = (Step(line, segment=Segment(start, end)) for start, end, line in cues)
    return Recipe("dish", tuple(steps), language)
