"""Speech to timed sentences, by Whisper through transformers."""

import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from cookref.errors import CookrefError
from cookref.reading.word_times import seconds_at
from cookref.runtime.device import device, loaded_once
from cookref.runtime.hub import MissingModelError, model_folder
from cookref.runtime.progress import progress
from cookref.runtime.quiet import quiet_transformers
from cookref.speech.caption_files import LANGUAGES
from cookref.speech.voice_activity import Window
from cookref.store.files import read_text
from cookref.text.sentences import sentence_spans
from cookref.video.sound import RATE, Sound
from cookref.video.webvtt import TimedText
from cookref.vision.pretrained import load_pretrained

_FILES = "generation_config.json", "preprocessor_config.json", "tokenizer.json"
_WINDOWS_PER_BATCH = 6
_KNOWN_LOG_ODDS = 4.0  # In favour of the languages that cookref knows.
_SURE = 0.99
_LOOP_COMPRESSION = 2.4  # Whisper's own sign of a decoder that repeats itself.
_TOKENS_PER_SECOND = 12  # Faster than anyone speaks; it ends a loop early.


class Whisper:
    def __init__(self, name: str) -> None:
        from transformers import WhisperFeatureExtractor

        config = read_text(model_folder(name, "config.json") / "config.json")
        if json.loads(config).get("model_type") != "whisper":
            raise MissingModelError(
                f"{name} is no Whisper model. Give --speech-model tiny, base, small or the like."
            )
        folder = model_folder(name, *_FILES)
        self._name = name
        self._extractor = WhisperFeatureExtractor.from_pretrained(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._model = load_pretrained("WhisperForConditionalGeneration", name)
        tokens = getattr(self._model.generation_config, "lang_to_id", None) or {}
        self._languages = {number: token.strip("<|>") for token, number in tokens.items()}

    @torch.no_grad()
    def language_of(self, sound: Sound, windows: Sequence[Window]) -> str:
        """From windows all over, the middle one first: an opening may be a song."""
        if not self._languages:
            return "en"
        tokens, codes = list(self._languages), list(self._languages.values())
        start = torch.tensor([[self._model.config.decoder_start_token_id]], device=device())
        prior = torch.tensor([_KNOWN_LOG_ODDS * (code in LANGUAGES) for code in codes])
        logits = []
        for window in dict.fromkeys(windows[len(windows) * n // 6] for n in (3, 1, 5)):
            features = self._features(sound, [window])["input_features"]
            output = self._model(features, decoder_input_ids=start)
            logits.append(output.logits[0, 0, tokens].float().cpu())
            chances = (torch.stack(logits).mean(0) + prior).softmax(0)
            if chances.max() > _SURE:
                break
        return codes[int(chances.argmax())]

    def transcribe(
        self, sound: Sound, windows: Sequence[Window], language: str
    ) -> Iterator[TimedText]:
        if language not in (self._languages.values() or ["en"]):
            raise CookrefError(
                f"{self._name} does not know the language {language}. "
                "Give --captions, or another --speech-model."
            )
        size = _WINDOWS_PER_BATCH
        batches = (windows[start : start + size] for start in range(0, len(windows), size))
        heard = (lines for batch in batches for lines in self._decode(sound, batch, language))
        for lines, window in zip(progress(heard, "Listening", len(windows)), windows, strict=True):
            if _loops(lines):
                (lines,) = self._decode(sound, [window], language, no_repeat_ngram_size=4)
            for line in lines:
                yield from _sentences(line, window)

    @torch.no_grad()
    def _decode(
        self, sound: Sound, windows: Sequence[Window], language: str, **options: Any
    ) -> list[list[TimedText]]:
        """Each window's lines, on its own clock."""
        if self._languages:
            options |= {"language": language, "task": "transcribe"}
        with quiet_transformers():
            output = self._model.generate(
                **self._features(sound, windows),
                max_new_tokens=20 + round(_TOKENS_PER_SECOND * max(w.seconds for w in windows)),
                return_timestamps=True,
                return_segments=True,
                **options,
            )
        return [
            [
                TimedText(float(s["start"]), float(s["end"]), self._text(s["tokens"]))
                for s in segments
            ]
            for segments in output["segments"]
        ]

    def _features(self, sound: Sound, windows: Sequence[Window]) -> dict[str, Tensor]:
        waves = [window.cut(sound) / 2**15 for window in windows]
        own = self._extractor(
            waves, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
        )
        return dict(own.to(device(), self._model.dtype))

    def _text(self, tokens: Tensor) -> str:
        first_special = self._model.generation_config.eos_token_id
        return self._tokenizer.decode(tokens[tokens < first_special].tolist()).strip()


load_whisper = loaded_once(Whisper)


def _loops(lines: Sequence[TimedText]) -> bool:
    text = " ".join(line.text for line in lines).encode()
    return len(text) > _LOOP_COMPRESSION * len(zlib.compress(text))


def _sentences(line: TimedText, window: Window) -> Iterator[TimedText]:
    """Words after the sound's end are invented."""
    start, end = line.start_seconds, min(line.end_seconds, window.seconds)
    for span in sentence_spans(line.text) if line.text and start < end else ():
        seconds = seconds_at(span, {0: start, len(line.text): end})
        yield TimedText(*window.in_video(*seconds), line.text[slice(*span)])
