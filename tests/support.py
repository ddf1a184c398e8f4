"""What many tests need: running commands, and recipes to work on."""

import os
import subprocess
import sys
from pathlib import Path

import yaml
from hypothesis import strategies as st

from cookref import Antecedent, Mention, Recipe, Segment, Step

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "sample"
DEFAULTS = yaml.safe_load((ROOT / "params.yaml").read_text())


def environment(**extra):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    author = {
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    return os.environ | author | {"PATH": path, "DVC_NO_ANALYTICS": "1"} | extra


def run(*command, cwd=None, input=None, fails=False, with_errors=False, **variables):
    """Standard output; or, of a command that must fail cleanly, all that it printed."""
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        input=input,
        env=environment(**variables),
        capture_output=True,
        text=True,
    )
    assert bool(result.returncode) == fails, result.stdout + result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result.stdout + result.stderr * (fails or with_errors)


def params(record, **changes):
    return record(**DEFAULTS[record.section] | changes)


def links(recipe):
    """Each link as (step, anaphor's words, antecedent's words or step number)."""
    words = {
        m.id: "" if m.kind == "zero" else recipe.steps[n].phrase(m) for n, m in recipe.mentions()
    }
    return [
        (n, words[m.id], words.get(a.mention, a.step))
        for n, m in recipe.mentions()
        for a in m.antecedents
    ]


SOUP = Recipe(
    "soup",
    (
        Step("Peel an onion.", (Mention("m0", "nominal", 5, 13),), Segment(0, 2), (0, 4)),
        Step(
            "Chop it.",
            (Mention("m1", "pronoun", 5, 7, (Antecedent("m0", None, "near_identity"),)),),
            Segment(2, 4),
            (0, 4),
        ),
        Step(
            "Fry in butter.",
            (
                Mention("m2", "zero", 0, 3, (Antecedent(None, 1, "bridging"),)),
                Mention("m3", "nominal", 7, 13),
            ),
            Segment(4, 6),
            (0, 3),
        ),
    ),
    "en",
)
_WORDS = [
    "it",
    "the",
    "oil",
    "Oil",
    "stir",
    ",",
    "(E1)",
    "(2 cups)",
    "NULL",
    "-->",
    "soğanı",
    "<b>",
    "||",
    "1.5",
    "[x]",
]


@st.composite
def recipes(draw):
    """Small resolved recipes, whose words repeat and look like the corpus's own syntax."""
    steps, earlier = [], []
    for number in range(draw(st.integers(1, 4))):
        words = draw(st.lists(st.sampled_from(_WORDS), min_size=1, max_size=6))
        starts = [len(" ".join([*words[:i], ""])) for i in range(len(words) + 1)]
        cuts = sorted(draw(st.sets(st.integers(0, len(words)))))
        spans = [
            (starts[a], starts[b] - 1, draw(st.sampled_from(["nominal", "pronoun"])))
            for a, b in zip(cuts[::2], cuts[1::2], strict=False)
        ]
        spans = [(0, len(words[0]), "zero")] * draw(st.booleans()) + spans
        mentions = []
        for start, end, kind in spans:
            targets = (
                draw(st.lists(st.sampled_from(earlier), unique=True, max_size=3)) if earlier else []
            )
            names = st.sampled_from(["coreference", "near_identity", "bridging"])
            own = tuple(Antecedent(*target, draw(names)) for target in targets)
            mentions.append(Mention(f"m{number}x{len(mentions)}", kind, start, end, own))
        earlier += [*((mention.id, None) for mention in mentions), (None, number)]
        steps.append(
            Step(" ".join(words), tuple(mentions), Segment(number * 1.5, number * 1.5 + 1))
        )
    return Recipe("generated", tuple(steps), "en")
