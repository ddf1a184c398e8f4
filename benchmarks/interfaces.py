"""Commands and features, as users call them. The ratio is the time allowed over the time taken."""

import html
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

import cookref
from benchmarks.harness import DATA, ROOT, Row, race
from cookref import Recipe
from cookref.corpus.loading import load_corpus
from cookref.corpus.spoken_steps import video_of
from cookref.export.format_names import Format
from cookref.resolve.resolver import Resolver
from cookref.video.webvtt import TimedText, to_webvtt

_BIN = Path(sys.executable).parent
_YOUCOOK2 = DATA / "youcook2-annotations" / "youcookii_annotations_trainval.json"
_RECIPES, _VIDEOS = 50, 3
_SHARE = 0.2  # Of resolving a recipe, that reading or writing it may take.
# A child inherits its parent's peak, so a small process stands between.
_REPORT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def call(*command: object, cwd: Path = ROOT) -> float:
    """Run a command of this environment, and return its peak memory in gigabytes."""
    variables = os.environ | {"PATH": f"{_BIN}{os.pathsep}{os.environ['PATH']}"}
    arguments = [sys.executable, "-S", "-c", _REPORT_PEAK, *map(str, command)]
    result = subprocess.run(arguments, cwd=cwd, env=variables, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command} failed:\n{result.stderr}")
    return round(int(result.stdout) / (1e9 if sys.platform == "darwin" else 1e6), 2)


def budget(name: str, allowed: float, seconds: float, **facts: object) -> Row:
    figures = {"allowed_seconds": round(allowed, 2), "seconds": seconds}
    return {"name": name, "ratio": round(allowed / seconds, 2), "target": 1, **figures, **facts}


def commands() -> Iterator[Row]:
    yield from _starting()
    resolver = cookref.load()
    with tempfile.TemporaryDirectory() as scratch:
        yield from _written(resolver, Path(scratch))
        yield from _spoken(resolver, Path(scratch))


def _starting() -> Iterator[Row]:
    recipe = ROOT / "sample" / "onion.txt"
    seconds, peaks = race(
        {
            "help": lambda _: call("cookref", "--help"),
            "imports": lambda _: call("python", "-c", "import torch, transformers"),
            "resolve": lambda _: call("cookref", "resolve", recipe),
        },
        rounds=3,
    )
    yield budget("cookref --help", 0.3, seconds["help"])
    yield budget(
        "one recipe through the CLI",
        seconds["imports"] + 1.5,
        seconds["resolve"],
        peak_gigabytes=max(peaks["resolve"]),
    )


def _written(resolver: Resolver, scratch: Path) -> Iterator[Row]:
    """Open recipes in Markdown, and the same ones rewritten as the other kinds of file."""
    for language in ("en", "de"):
        shutil.unpack_archive(DATA / "open-recipes" / f"{language}.zip", scratch / language)
    files, folder = sorted(scratch.rglob("*.md")), scratch / "md"
    folder.mkdir()
    for file in files[:: len(files) // _RECIPES][:_RECIPES]:
        shutil.copy(file, folder)
    recipes = cookref.read(folder)
    resolver.resolve_batch([recipes[0], recipes[-1]])
    resolving, results = _timed(resolver.resolve_batch, recipes)
    starting, _ = _timed(call, "cookref", "resolve", ROOT / "sample" / "onion.txt")
    seconds, peak = _timed(call, "cookref", "resolve", folder)
    allowed = starting + (1 + 2 * _SHARE) * resolving
    yield budget(f"{_RECIPES} recipes through the CLI", allowed, seconds, peak_gigabytes=peak)

    for suffix, write in {"json": _json_ld, "html": _page, "cook": _cooklang}.items():
        (scratch / suffix).mkdir()
        for number, recipe in enumerate(recipes):
            (scratch / suffix / f"{number}.{suffix}").write_text(write(recipe), "utf-8")
    sources = {suffix: scratch / suffix for suffix in ("md", "json", "html", "cook")}
    sources |= {"YouCook2": _YOUCOOK2, "MMAR": DATA / "mmar" / "datasets.zip"}
    for kind, source in sources.items():
        seconds, read = _timed(cookref.read, source)
        allowed = _SHARE * resolving * len(read) / _RECIPES
        yield budget(f"read {len(read):,} recipes: {kind}", allowed, seconds)
    for format in get_args(Format):
        results[-1].export(format)  # It loads what the format needs.
        seconds, _ = _timed(lambda name: [own.export(name) for own in results], format)
        yield budget(f"write {_RECIPES} recipes: {format}", _SHARE * resolving, seconds)


def _spoken(resolver: Resolver, scratch: Path) -> Iterator[Row]:
    """Real transcripts as captions. Each use may take a hundredth of the videos' length."""
    written = {recipe.id: recipe for recipe in cookref.read(_YOUCOOK2)}
    transcripts = load_corpus([DATA / "spoken-steps"]).split("dev")
    spoken = [own for own in transcripts if video_of(own.id) in written][:_VIDEOS]
    steps = [[step.text for step in written[video_of(own.id)].steps] for own in spoken]
    captions = [scratch / f"{own.id}.en.vtt" for own in spoken]
    for own, path in zip(spoken, captions, strict=True):
        path.write_text(_automatic_captions(own), "utf-8")
    allowed = sum(own.steps[-1].segment.end_seconds for own in spoken) / 100
    seconds, _ = _timed(resolver.resolve_batch, captions)
    yield budget(f"cut and resolve {_VIDEOS} videos' captions", allowed, seconds)
    resolver.resolve(steps[0], captions=captions[0])  # It loads the encoder for placing.
    seconds, _ = _timed(resolver.resolve_batch, steps, captions=captions)
    yield budget(f"resolve {_VIDEOS} recipes and place them in captions", allowed, seconds)


def _timed(work: Callable[..., Any], *arguments: object, **options: object) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return round(time.perf_counter() - start, 4), result


def _json_ld(recipe: Recipe) -> str:
    steps = [{"@type": "HowToStep", "text": step.text} for step in recipe.steps]
    entries = [entry.text for entry in recipe.ingredients]
    return json.dumps({"@type": "Recipe", "recipeIngredient": entries, "recipeInstructions": steps})


def _page(recipe: Recipe) -> str:
    lists = {"recipeIngredient": recipe.ingredients, "recipeInstructions": recipe.steps}
    items = (f"<p itemprop={key}>{html.escape(own.text)}" for key in lists for own in lists[key])
    return "<div itemscope itemtype=https://schema.org/Recipe>" + "".join(items)


def _cooklang(recipe: Recipe) -> str:
    return "\n\n".join(step.text.translate(dict.fromkeys(b"@#~")) for step in recipe.steps)


def _automatic_captions(spoken: Recipe) -> str:
    """In lower case, and without punctuation."""
    texts = (step.text.lower().translate(dict.fromkeys(b".,?!")) for step in spoken.steps)
    times = ((step.segment.start_seconds, step.segment.end_seconds) for step in spoken.steps)
    return to_webvtt([TimedText(*own, text) for own, text in zip(times, texts, strict=True)], "en")
