"""Run the rows of both papers' tables as DVC experiments, and print ours beside theirs.

    python -m experiments.tables --seeds 3 data.corpus=mmar data.videos=VIDEOS evaluate.split=test

A row that has been run with the same settings on the same commit is not run again, and rows share
the stages that they have in common. A row whose encoder cannot be had says so, and the rest go on.
"""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import mean
from typing import Annotated, Any, Literal

import dvc.api
import typer
import yaml

from cookref.cli.experiment import preset_settings
from cookref.errors import CookrefError
from cookref.runtime.hub import MissingModelError
from cookref.store.hashing import digest
from stages._models import fetch_models
from stages._stage import run, sections

_LANGUAGES = ("tr", "de", "en")
_LABELS = ("table", "preset", "trained_on", "mentions", "fusion", "measure")
Row = dict[str, str]


def settings(row: Row) -> list[str]:
    return [
        *preset_settings(row["preset"]),
        f"model.mentions={row['mentions']}",
        f"model.fusion={row['fusion']}",
        *row["settings"].split(),
    ]


def needs_video(row: Row) -> bool:
    values = dict(setting.split("=") for setting in settings(row))
    return (values["model.fusion"], values["model.localization"]) != ("none", "none")


def missing_model(own: list[str]) -> str | None:
    """Which model of these settings cannot be had, if any."""
    params = {section: dict(values) for section, values in sections().items()}
    for setting in own:
        name, _, value = setting.partition("=")
        section, _, param = name.partition(".")
        params.setdefault(section, {})[param] = yaml.safe_load(value)
    try:
        fetch_models(params)
    except MissingModelError as error:
        print(error, file=sys.stderr)
        return str(error).splitlines()[0]
    return None


def experiment(own: list[str]) -> dict[str, Any]:
    """The details of the run with these settings."""
    head = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, check=True).stdout
    name = f"paper-{digest((head, own))[:10]}"
    known = subprocess.run(
        ["dvc", "exp", "list", "--name-only"], capture_output=True, text=True, check=True
    )
    if name not in known.stdout.split():
        flags = [part for setting in own for part in ("-S", setting)]
        command = ["dvc", "exp", "run", "--temp", "--name", name, *flags]
        if subprocess.run(command, stdout=2, check=False).returncode:
            raise CookrefError("A row failed, as said above. Run this again to go on from it.")
    return dict(json.loads(dvc.api.read("reports/details.json", rev=name)))


def figure(details: dict[str, Any], measure: str, language: str) -> Any:
    links = {
        "f1": ("predicted_mentions", "all"),
        "f1_gold_mentions": ("gold_mentions", "all"),
        "mention_f1": ("predicted_mentions", "mentions"),
    }
    if measure in links:
        mentions, part = links[measure]
        return details["anaphora"][language][mentions][part]["f1"]
    methods = details["localization"].get(details["data"]["split"], {}).get("methods", {})
    if measure == "model_without_zeros" and "model" in methods:
        counts = (map(int, methods["model"][kind].split(" of ")) for kind in ("nominal", "pronoun"))
        right, boxes = map(sum, zip(*counts, strict=True))
        return 100 * right / boxes if boxes else None
    return methods.get(measure, {}).get("accuracy")


def cells(row: Row, runs: list[dict[str, Any]]) -> list[str]:
    shown = [language for language in _LANGUAGES if row[language]] or _LANGUAGES
    own = {language: [figure(one, row["measure"], language) for one in runs] for language in shown}
    ours = {
        name: f"{mean(x):.1f}" if x and None not in x else "not measured" for name, x in own.items()
    }
    return [f"{ours[name]} ({row[name] or 'none'})" if name in ours else "" for name in _LANGUAGES]


def main(
    overrides: Annotated[list[str] | None, typer.Argument(help="Settings for every row.")] = None,
    seeds: int = 3,
    rows: Literal["all", "text", "video"] = "all",
    table: Annotated[str, typer.Option(help="Only the tables whose name has this in it.")] = "",
    match: Annotated[str, typer.Option(help="Only the rows whose labels match this regex.")] = "",
    spanbert: Annotated[str | None, typer.Option(help="An encoder in place of SpanBERT.")] = None,
) -> None:
    print(f"Ours, with the paper's figure in brackets. Seeds: {seeds}. Settings:", *overrides or [])
    print(f"In place of SpanBERT: {spanbert}\n" if spanbert else "")
    print("| Table | System | Trained on | Mentions | Fusion | Measure | Our data | tr | de | en |")
    print("|---" * 10 + "|")
    with Path(__file__).with_name("published.csv").open() as file:
        for row in csv.DictReader(file):
            names = [row[name] for name in _LABELS]
            is_chosen = table in row["table"] and re.search(match, " ".join(names))
            if not is_chosen or rows not in ("all", "video" if needs_video(row) else "text"):
                continue
            own = settings(row) + (overrides or [])
            if spanbert and row["preset"] == "find2find":
                own.append(f"text_features.encoder={spanbert}")
            if fault := missing_model(own):
                runs, data = [], f"Not run: {fault}"
            else:
                runs = [experiment([*own, f"train.seed={seed}"]) for seed in range(seeds)]
                data = "{corpus}, {split}".format(**runs[0]["data"])
            print("| " + " | ".join([*names, data, *cells(row, runs)]) + " |", flush=True)


if __name__ == "__main__":
    run(lambda: typer.run(main))
