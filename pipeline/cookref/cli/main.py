"""The commands and their options. Each imports its work only when run, so `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from cookref.errors import CookrefError
from cookref.export.format_names import Format

app = typer.Typer(
    help="Work out what each phrase of a recipe refers to, and where it is in the video.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command()
def resolve(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(help="Recipes, videos or folders; - or none for standard input."),
    ] = None,
    video: Annotated[
        Path | None, typer.Option(help="The video, or a folder of videos named like the recipes.")
    ] = None,
    captions: Annotated[
        Path | None, typer.Option(help="What is said: a subtitle file, or a folder of them.")
    ] = None,
    speech_model: Annotated[
        str | None,
        typer.Option(help="Whisper's size (default: small), a name on the hub, or a folder."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="A model folder, in place of the shipped one.")
    ] = None,
    format: Annotated[Format, typer.Option(help="What to print.")] = "terminal",
    output: Annotated[
        Path | None, typer.Option(help="A file to write, or a folder for a file per recipe.")
    ] = None,
    mentions: Annotated[
        Literal["predicted", "gold"], typer.Option(help="gold keeps a corpus file's own.")
    ] = "predicted",
    language: Annotated[
        str | None, typer.Option(help="Such as en; otherwise the file says, or it is identified.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="A local folder with the model's text encoder.")
    ] = None,
    executor: Annotated[Literal["local", "ray"], typer.Option(help="Where to run.")] = "local",
    address: Annotated[
        str | None, typer.Option(help="Of a Ray cluster; otherwise a local one starts.")
    ] = None,
) -> None:
    """Resolve videos or recipes: text, Markdown, web pages, Cooklang, subtitles or corpus files."""
    from cookref.cli import resolving
    from cookref.resolve.jobs import ModelChoice
    from cookref.runtime.executor import RunParams
    from cookref.runtime.memory import tune_memory

    tune_memory()
    run = RunParams(executor=executor, address=address)
    batch = resolving.InputBatch(inputs or [], mentions, language, video, captions)
    batch.resolve(ModelChoice(model, encoder, speech_model), run, format, output)


@app.command()
def init(directory: Path) -> None:
    """Make a DVC project that trains and scores models."""
    from cookref.cli.project import create_project
    from cookref.runtime.extras import INSTALL_PIPELINE

    create_project(directory)
    print(f"Made a project in {directory}. Go there and run: dvc repro")
    print(f"That needs the `pipeline` extra: {INSTALL_PIPELINE}.")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    preset: Annotated[
        list[str] | None, typer.Option(help="A file in presets/, such as mmar. May be repeated.")
    ] = None,
) -> None:
    """Run `dvc exp run` with a preset. Other options go to DVC, and -S wins over the preset."""
    from cookref.cli.experiment import run_experiment

    raise typer.Exit(run_experiment(preset or [], context.args))


@app.command()
def check(corpus: list[Path]) -> None:
    """Audit a corpus. The exit status is 1 if any line had to be repaired or dropped."""
    from cookref.cli.check_and_score import check_corpus

    raise typer.Exit(0 if check_corpus(corpus) else 1)


@app.command()
def score(
    gold: Annotated[Path, typer.Argument(help="A corpus: a zip, a folder or a file.")],
    predictions: Annotated[
        Path, typer.Argument(help="JSON lines, or files in the corpus's format.")
    ],
    split: Annotated[
        Literal["train", "dev", "test"] | None,
        typer.Option(help="Otherwise, the splits predicted."),
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="Other predictions, for a paired test.")
    ] = None,
) -> None:
    """Score anyone's predictions, and print the figures as JSON."""
    from cookref.cli.check_and_score import score_predictions

    score_predictions(gold, predictions, split, against)


@app.command()
def prune() -> None:
    """Delete this project's cached shards that nothing uses."""
    from cookref.store.shards import prune_shards

    count, size = prune_shards(Path("features"))
    print(f"Deleted {count} unused shards, {size / 1e6:.1f} MB.")


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except (CookrefError, OSError) as error:
        from cookref.runtime.progress import notify

        notify(f"Error: {error}")
        sys.exit(1)
