"""Where someone speaks. Whisper hears only that, for it invents words on silence and music."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from cookref.video.sound import RATE, Sound

WINDOW_SECONDS = 30  # What Whisper hears at once.
_FRAME = 512  # The detector's.
# The detector is recurrent, so stretches of half a minute are read side by side.
_LANE_FRAMES, _LANES = 1_000, 32
_PAD_MILLISECONDS, _PAUSE_MILLISECONDS = 200, 300


@dataclass(frozen=True, slots=True)
class Window:
    """Stretches of speech, in samples, that are heard end to end."""

    stretches: tuple[range, ...]

    def cut(self, sound: Sound) -> Sound:
        return np.concatenate([sound[own.start : own.stop] for own in self.stretches])

    @property
    def seconds(self) -> float:
        return sum(map(len, self.stretches)) / RATE

    def in_video(self, start_seconds: float, end_seconds: float) -> tuple[float, float]:
        """The video's times for a part of the window.

        Whisper's times are rough, and a sliver of the next stretch may lie minutes away.
        """
        parts, at = [], 0
        for own in self.stretches:
            start, end = (max(round(s * RATE) - at, 0) for s in (start_seconds, end_seconds))
            parts.append(own[start:end])
            at += len(own)
        longest = max(map(len, parts))
        kept = [
            part
            for part, own in zip(parts, self.stretches, strict=True)
            if len(part) >= min(longest, len(own) / 2, 1.5 * RATE)
        ]
        return kept[0].start / RATE, kept[-1].stop / RATE


def speech_windows(sound: Sound) -> list[Window]:
    windows: list[Window] = []
    for stretch in _stretches(sound):
        if windows and windows[-1].seconds + len(stretch) / RATE <= WINDOW_SECONDS:
            windows[-1] = Window((*windows[-1].stretches, stretch))
        else:
            windows.append(Window((stretch,)))
    return windows


@torch.no_grad()
def _stretches(sound: Sound) -> Iterator[range]:
    threads = torch.get_num_threads()
    import silero_vad  # type: ignore[import-untyped]

    torch.set_num_threads(threads)  # The import sets it to 1.
    with warnings.catch_warnings(action="ignore"):  # Of the deprecation of TorchScript.
        detector = silero_vad.load_silero_vad()
    lane, chances = _FRAME * _LANE_FRAMES, []
    for start in range(0, len(sound), lane * _LANES):
        part = sound[start : start + lane * _LANES].astype(np.float32) / 2**15
        lanes = torch.from_numpy(np.pad(part, (0, -len(part) % lane))).view(-1, lane)
        chances += detector.audio_forward(lanes, RATE).flatten().tolist()
    for own in silero_vad.get_speech_timestamps_from_probs(
        chances[: -(-len(sound) // _FRAME)],
        RATE,
        max_speech_duration_s=WINDOW_SECONDS - 1,
        min_silence_duration_ms=_PAUSE_MILLISECONDS,
        speech_pad_ms=_PAD_MILLISECONDS,
        audio_length_samples=len(sound),
    ):
        yield range(int(own["start"]), int(own["end"]))
