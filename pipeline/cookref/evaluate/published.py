"""The papers' best figures, by the names in metrics.json. A test holds them to published.csv."""

from typing import NamedTuple


class Published(NamedTuple):
    score: float
    paper: str


# By measure and language.
BEST = {
    ("f1", "en"): Published(59.16, "Find2Find"),
    ("f1", "de"): Published(47.05, "MMAR"),
    ("f1", "tr"): Published(41.51, "MMAR"),
    ("f1_gold_mentions", "en"): Published(63.39, "Find2Find"),
    ("f1_gold_mentions", "de"): Published(60.34, "MMAR"),
    ("f1_gold_mentions", "tr"): Published(54.72, "MMAR"),
    ("mention_f1", "en"): Published(82.02, "MMAR"),
    ("mention_f1", "de"): Published(79.08, "MMAR"),
    ("mention_f1", "tr"): Published(79.61, "MMAR"),
    ("model", "en"): Published(22.36, "Find2Find"),
}
