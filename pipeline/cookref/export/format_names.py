"""The output formats' names, apart from their code so that `--help` loads none of it."""

from typing import Literal

Format = Literal["terminal", "json", "text", "vtt", "conllu", "html", "mermaid", "dot", "coco"]
SUFFIXES = {
    "terminal": "txt",
    "json": "json",
    "text": "txt",
    "vtt": "vtt",
    "conllu": "conllu",
    "html": "html",
    "mermaid": "mmd",
    "dot": "dot",
    "coco": "coco.json",
}
