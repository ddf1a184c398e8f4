"""A coloured view: each step, its actions, and what their mentions refer to."""

from rich.text import Text

from cookref.export.labels import few, referents
from cookref.recipe.flow import Flow
from cookref.recipe.records import Action, Mention, Recipe
from cookref.runtime.progress import printable

_COLOURS = {"nominal": "cyan", "pronoun": "magenta", "zero": "yellow"}


def to_terminal(recipe: Recipe) -> Text:
    flow, view = Flow(recipe), Text()
    view.append(printable(recipe.title or recipe.id) + "\n", "bold")
    for entry in recipe.ingredients:
        line = Text(printable(entry.text))
        line.stylize("green", *entry.span or ())
        view.append("   - ", "dim").append(line).append("\n")
    for number, step in enumerate(recipe.steps, start=1):
        line = Text(printable(step.text), "dim" * bool(step.is_talk))
        for action in step.actions:
            line.stylize("underline", *action.verb)
        for mention in step.mentions:
            if mention.kind != "zero":
                style = _COLOURS[mention.kind] + " bold" * bool(mention.antecedents)
                line.stylize(style, mention.start, mention.end)
        view.append(f"{number:3}. ", "dim").append(line)
        if segment := step.segment:
            about = "about " * segment.estimated
            view.append(f"  {about}{segment.start_seconds:g} to {segment.end_seconds:g} s", "dim")
        view.append("\n")
        for action in step.actions:
            view.append(_taken_up(action, flow))
            for mention in flow.mentions_of[action.id]:
                view.append(_explained(mention, flow, indent=9))
        for mention in step.mentions:
            if mention.action is None:
                view.append(_explained(mention, flow, indent=7))
    return view


def _taken_up(action: Action, flow: Flow) -> Text:
    line = Text(" " * 7).append(printable(flow.verb(action)), "underline")
    inputs = [
        f"{flow.verb(flow.action[id])} (step {flow.step_of_action[id] + 1})" for id in action.inputs
    ]
    return line.append(printable(f" ← {few(inputs)}") if inputs else "", "dim").append("\n")


def _explained(mention: Mention, flow: Flow, indent: int) -> Text:
    if not (mention.antecedents or mention.entries or mention.box):
        return Text()
    phrase = "(unspoken object)" if mention.kind == "zero" else flow.phrase(mention)
    line = Text(" " * indent).append(printable(phrase), _COLOURS[mention.kind])
    for index, (label, relation) in enumerate(referents(mention, flow)):
        line.append((" + " if index else " → ") + printable(label))
        if relation:
            line.append(f" {relation}", "dim")
    if mention.antecedents and mention.ingredients:
        line.append(printable(f"  [{few(mention.ingredients)}]"), "green")
    if box := mention.box:
        line.append(f"  box {box.xyxy} at {box.time_seconds:g} s", "dim")
    return line.append("\n")
