"""Run the rows of both papers' tables as DVC experiments, and print ours beside theirs.

    python -m experiments.tables --seeds 3 data.corpus=mmar data.videos=VIDEOS evaluate.split=test

A row that has been run with the same settings on the same commit is not run again.
"""

import csv
import json
import subprocess
from pathlib import Path
from statistics import mean
from typing import Annotated, Any

import dvc.api
import typer

from cookref.store.hashing import digest

_LANGUAGES = ("tr", "de", "en")
Row = dict[str, str]


def settings(row: Row) -> list[str]:
    preset = Path("presets", row["preset"]).read_text().split()[1::2]
    return [
        *preset,
        f"model.mentions={row['mentions']}",
        f"model.fusion={row['fusion']}",
        *row["settings"].split(),
    ]


def needs_video(row: Row) -> bool:
    values = dict(setting.split("=") for setting in settings(row))
    return (values["model.fusion"], values["model.localization"]) != ("none", "none")


def experiment(own: list[str]) -> dict[str, Any]:
    """The details of the run with these settings."""
    head = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, check=True).stdout
    name = f"paper-{digest((head, own))[:10]}"
    known = subprocess.run(
        ["dvc", "exp", "list", "--name-only"], capture_output=True, text=True, check=True
    )
    if name not in known.stdout.split():
        flags = [part for setting in own for part in ("-S", setting)]
        subprocess.run(
            ["dvc", "exp", "run", "--temp", "--name", name, *flags], stdout=2, check=True
        )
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
    return methods.get(measure, {}).get("accuracy")


def cells(row: Row, runs: list[dict[str, Any]]) -> list[str]:
    shown = [language for language in _LANGUAGES if row[language]] or _LANGUAGES
    own = {language: [figure(run, row["measure"], language) for run in runs] for language in shown}
    ours = {name: "not measured" if None in x else f"{mean(x):.1f}" for name, x in own.items()}
    return [f"{ours[name]} ({row[name] or 'none'})" if name in ours else "" for name in _LANGUAGES]


def main(
    overrides: Annotated[list[str] | None, typer.Argument(help="Settings for every row.")] = None,
    seeds: int = 3,
    rows: Annotated[str, typer.Option(help="all, text or video.")] = "all",
    table: Annotated[str, typer.Option(help="Only the tables whose name has this in it.")] = "",
    spanbert: Annotated[str | None, typer.Option(help="An encoder in place of SpanBERT.")] = None,
) -> None:
    print(f"Ours, with the paper's figure in brackets. Seeds: {seeds}. Settings:", *overrides or [])
    print(f"In place of SpanBERT: {spanbert}\n" if spanbert else "")
    print("| Table | System | Trained on | Mentions | Fusion | Measure | Our data | tr | de | en |")
    print("|---" * 10 + "|")
    with Path(__file__).with_name("published.csv").open() as file:
        for row in csv.DictReader(file):
            if table in row["table"] and rows in ("all", "video" if needs_video(row) else "text"):
                own = settings(row) + (overrides or [])
                own += [f"text_features.encoder={spanbert}"] * bool(
                    spanbert and row["preset"] == "find2find"
                )
                runs = [experiment([*own, f"train.seed={seed}"]) for seed in range(seeds)]
                names = [
                    row[name]
                    for name in ("table", "preset", "trained_on", "mentions", "fusion", "measure")
                ]
                names.append("{corpus}, {split}".format(**runs[0]["data"]))
                print("| " + " | ".join(names + cells(row, runs)) + " |", flush=True)


if __name__ == "__main__":
    typer.run(main)
