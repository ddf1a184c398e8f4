"""Each corpus labels a part of the job, in its own way."""

from typing import Literal

Convention = Literal[
    "steps",  # MMAR and Chop&Change: one verb a step, mentions and links.
    "actions",  # Our corpus format with all its labels.
    "model_labelled",  # The same labels, on the recipes that come with cookref.
    "flow_graphs",  # Verbs, inputs, foods and tools.
    "risec",  # Verbs, foods, tools, and the actions that unspoken objects come from.
    "reciperef",  # Links between foods.
    "spoken_steps",  # Transcripts. All but the list is labelled, in the sentences that cook.
    "narrated",  # The same labels, on the narration that comes with cookref.
]
SPOKEN: tuple[Convention, ...] = ("spoken_steps", "narrated")
# A recipe of these has the id of a video.
FILMED: tuple[Convention, ...] = ("steps", "actions")
