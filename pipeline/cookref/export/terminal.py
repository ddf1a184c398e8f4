"""A coloured view: each step, and what its mentions refer to."""

from rich.text import Text

from cookref.recipe.flow import Flow
from cookref.recipe.records import Mention, Recipe
from cookref.runtime.progress import printable

_COLOURS = {"nominal": "cyan", "pronoun": "magenta", "zero": "yellow"}


def to_terminal(recipe: Recipe) -> Text:
    flow, view = Flow(recipe), Text()
    view.append(printable(recipe.title or recipe.id) + "\n", "bold")
    for number, step in enumerate(recipe.steps, start=1):
        line = Text(printable(step.text))
        for mention in step.mentions:
            if mention.kind != "zero":
                style = _COLOURS[mention.kind] + " bold" * bool(mention.antecedents)
                line.stylize(style, mention.start, mention.end)
        view.append(f"{number:3}. ", "dim").append(line)
        if segment := step.segment:
            about = "about " * segment.estimated
            view.append(f"  {about}{segment.start_seconds:g} to {segment.end_seconds:g} s", "dim")
        view.append("\n")
        for mention in step.mentions:
            if mention.antecedents or mention.box:
                view.append(_explained(mention, flow))
    return view


def _explained(mention: Mention, flow: Flow) -> Text:
    phrase = "(unspoken object)" if mention.kind == "zero" else flow.phrase(mention)
    line = Text("       ").append(printable(phrase), _COLOURS[mention.kind])
    for index, link in enumerate(mention.antecedents):
        line.append((" + " if index else " → ") + printable(flow.label(link)))
        if link.relation and link.step is None:
            line.append(f" {link.relation.replace('_', '-')}", "dim")
    if mention.antecedents and mention.ingredients:
        line.append(printable(f"  [{', '.join(mention.ingredients)}]"), "green")
    if box := mention.box:
        line.append(f"  box {box.xyxy} at {box.time_seconds:g} s", "dim")
    return line.append("\n")
