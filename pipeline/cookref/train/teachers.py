"""Which corpora teach which task. Each labels only a part, and some label a part loosely."""

from collections.abc import Iterable
from typing import Literal

from cookref.corpus.conventions import Convention

Task = Literal["verbs", "spans", "zeros", "inputs", "food", "entries"]
WHOLE: tuple[Convention, ...] = ("actions", "model_labelled")
# Those that teach a task, and those that stand in for them in a run that has none of them.
_TEACHERS: dict[Task, tuple[tuple[Convention, ...], tuple[Convention, ...]]] = {
    "verbs": ((*WHOLE, "steps", "flow_graphs"), ("risec",)),
    "spans": ((*WHOLE, "steps"), ("flow_graphs", "risec", "reciperef")),
    "zeros": ((*WHOLE, "steps", "risec"), ("flow_graphs",)),
    "inputs": ((*WHOLE, "flow_graphs", "risec"), ("steps",)),
    "food": ((*WHOLE, "flow_graphs", "risec", "reciperef"), ()),
    "entries": (WHOLE, ()),
}
Teachers = dict[Task, set[Convention]]


def teachers_among(conventions: Iterable[Convention]) -> Teachers:
    present = set(conventions)
    return {
        task: present.intersection(first) or present.intersection(second)
        for task, (first, second) in _TEACHERS.items()
    }
