"""Recipes with long sentences, in which only the video shows what "one of the three" is.

Each text is filmed with several answers, so a model that reads only the text has to guess.
"""

import random
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from cookref.store.files import write_text
from sample.scenes import FPS, close_up, write_video

PREFIX = "choice"
_STEP_SECONDS = 2
_NAMES = {
    "carrot": ("a carrot", "eine Karotte", "Bir havucu"),
    "cucumber": ("a cucumber", "eine Gurke", "Bir salatalığı"),
    "eggplant": ("an eggplant", "eine Aubergine", "Bir patlıcanı"),
    "onion": ("an onion", "eine Zwiebel", "Bir soğanı"),
    "pepper": ("a pepper", "eine Paprika", "Bir biberi"),
    "tomato": ("a tomato", "eine Tomate", "Bir domatesi"),
}
# The three foods of a text, and how many of its six answers are filmed.
_TEXTS = {
    "train": [(("carrot", "onion", "pepper"), 6), (("tomato", "cucumber", "eggplant"), 6)],
    "dev": [(("pepper", "tomato", "carrot"), 4)],
    "test": [(("onion", "eggplant", "cucumber"), 2)],
}
# Each step's text, its two verbs, the words for the second verb's object, and its vessel.
_STEPS = {
    "en": [
        ("Wash {} and dry it.", "Wash", "dry", "it", ""),
        ("Peel {}, then halve it.", "Peel", "halve", "it", ""),
        ("Rinse {} and trim it.", "Rinse", "trim", "it", ""),
        ("Chop {} and fry it in a pan.", "Chop", "fry", "it", "a pan"),
        ("Grate {} and put it in a bowl.", "Grate", "put", "it", "a bowl"),
    ],
    "de": [
        ("Wasche {} und trockne sie.", "Wasche", "trockne", "sie", ""),
        ("Schäle {}, dann halbiere sie.", "Schäle", "halbiere", "sie", ""),
        ("Spüle {} und putze sie.", "Spüle", "putze", "sie", ""),
        ("Hacke {} und brate sie in einer Pfanne.", "Hacke", "brate", "sie", "einer Pfanne"),
        ("Reibe {} und gib sie in eine Schüssel.", "Reibe", "gib", "sie", "eine Schüssel"),
    ],
    "tr": [
        ("{} yıkayıp kurulayın.", "yıkayıp", "kurulayın", "NULL", ""),
        ("{} soyun ve bölün.", "soyun", "bölün", "NULL", ""),
        ("{} durulayıp ayıklayın.", "durulayıp", "ayıklayın", "NULL", ""),
        ("{} doğrayıp bir tavada kızartın.", "doğrayıp", "kızartın", "NULL", "bir tavada"),
        ("{} rendeleyin ve bir kaseye koyun.", "rendeleyin", "koyun", "NULL", "bir kaseye"),
    ],
}
_VAGUE = {
    "en": ("one of the three", "another one"),
    "de": ("eine der drei", "eine weitere"),
    "tr": ("Üçünden birini", "Bir başkasını"),
}


def write_choices(folder: Path) -> None:
    for split, texts in _TEXTS.items():
        for foods, count in texts:
            answers = random.Random(split).sample(list(permutations(range(3), 2)), count)
            for chosen in answers:
                shown = [*foods, *(foods[number] for number in chosen)]
                id = "-".join([PREFIX, foods[0], *shown[3:]])
                rng = random.Random(id)
                pictures = [close_up(food, len(id), rng) for food in shown]
                frames = (own for own in pictures for _ in range(_STEP_SECONDS * FPS))
                write_video(frames, folder / "videos" / f"{id}.mp4")
                for column, language in enumerate(_STEPS):
                    names = [*(_NAMES[food][column] for food in foods), *_VAGUE[language]]
                    cues = "\n".join(["WEBVTT\n", *_cues(language, names, chosen)])
                    path = folder / "corpus" / f"{language}_{split}" / f"{id}.{language}.vtt"
                    write_text(path, cues)


def _cues(language: str, names: list[str], chosen: tuple[int, ...]) -> Iterator[str]:
    sources = [None, None, None, *(f"A{2 * step + 2}" for step in chosen)]
    steps = zip(_STEPS[language], names, sources, strict=True)
    for step, ((text, first, second, anaphor, vessel), name, source) in enumerate(steps):
        action, mention = 2 * step + 1, 3 * step + 1
        taken, link = (f"||{source}", f"||{source}||BR1") if source else ("", "")
        objects = [f"{anaphor} (E{mention + 1}||E{mention}||NI)"]
        objects += [f"{vessel} (E{mention + 2}; not food)"] if vessel else []
        start, end = (f"00:00:{own * _STEP_SECONDS:02}.000" for own in (step, step + 1))
        yield (
            f"{start} --> {end}\nANNOT: {text.format(name)}\nSTEP_ID: {step}\n"
            f"PRED: {first} (A{action}{taken})\n[OBJECTS]: {name} (E{mention}{link}; food)\n"
            f"PRED: {second} (A{action + 1}||A{action})\n[OBJECTS]: {', '.join(objects)}\n"
        )
