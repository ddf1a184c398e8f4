"""Which corpora teach which task. Each labels only a part, and some label a part loosely."""

from collections.abc import Iterable
from typing import Literal

from cookref.corpus.conventions import SPOKEN, Convention

Task = Literal["verbs", "spans", "zeros", "inputs", "food", "entries"]
WHOLE: tuple[Convention, ...] = ("actions", "model_labelled")
EXACT = (*WHOLE, *SPOKEN)  # Labelled as the model is to answer.
# Those that teach a task, and those that stand in for them in a run that has none of them.
_TASK_CORPORA: dict[Task, tuple[tuple[Convention, ...], tuple[Convention, ...]]] = {
    "verbs": ((*EXACT, "steps", "flow_graphs"), ("risec",)),
    "spans": ((*EXACT, "steps"), ("flow_graphs", "risec", "reciperef")),
    "zeros": ((*EXACT, "steps", "risec"), ("flow_graphs",)),
    "inputs": ((*EXACT, "flow_graphs", "risec"), ("steps",)),
    "food": ((*EXACT, "flow_graphs", "risec", "reciperef"), ()),
    "entries": (WHOLE, ()),
}
TaskCorpora = dict[Task, set[Convention]]


def task_corpora_among(conventions: Iterable[Convention]) -> TaskCorpora:
    present = set(conventions)
    return {
        task: present.intersection(first) or present.intersection(second)
        for task, (first, second) in _TASK_CORPORA.items()
    }
