"""What many tests need: running commands, and recipes to work on."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import yaml
from hypothesis import strategies as st

from cookref import Action, Antecedent, Ingredient, Mention, Recipe, Segment, Step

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
_MARK = re.compile(r"\[(\w+) ([^]|]+)([^]]*)\]|\{(\w+) ([^}|]+)([^}]*)\}")


def marked(*lines, language="en"):
    """A recipe from lines such as `[2 Fry|<1|z>1a] in {2a a pan|t}.`, or `- 2 {leeks}` for an entry.

    `[id verb]` is an action and `{id words}` a mention, of the action whose number begins its id.
    After bars: `<` inputs, `>` antecedents, `i` entries, `p` pronoun, `t` not food, and `z>` the
    antecedents of a zero anaphor, whose id is the action's with a z.
    """
    entries, steps, step_of = [], [], {}

    def ids(flags, prefix):
        return [id for f in flags if f.startswith(prefix) for id in f[len(prefix) :].split(",")]

    def antecedents(targets):
        return tuple(
            Antecedent(None, step_of[id], "bridging", action=id)
            if id.isdigit()
            else Antecedent(id, None, "near_identity")
            for id in targets
        )

    for line in lines:
        if line.startswith("- "):
            span = line.index("{") - 2, line.index("}") - 3
            entries.append(Ingredient(re.sub("[{}]", "", line[2:]), span=span))
            continue
        actions, mentions = [], []
        while mark := _MARK.search(line):
            id, words, flags = mark.groups()[:3] if mark[1] else mark.groups()[3:]
            span, flags = (mark.start(), mark.start() + len(words)), flags.split("|")
            line = line[: mark.start()] + words + line[mark.end() :]
            if mark[1]:
                step_of[id] = len(steps)
                actions.append(Action(id, span, tuple(ids(flags, "<"))))
                if targets := ids(flags, "z>"):
                    mentions.append(
                        Mention(id + "z", "zero", *span, antecedents(targets), action=id)
                    )
                continue
            mention = Mention(
                id,
                "pronoun" if "p" in flags else "nominal",
                *span,
                antecedents(ids(flags, ">")),
                is_food=None if "p" in flags else "t" not in flags,
                action=id[:-1] if id[0].isdigit() else None,
                entries=tuple(int(number) - 1 for number in ids(flags, "i")),
            )
            mentions.append(mention)
        verb = actions[-1].verb if actions else None
        steps.append(Step(line, tuple(mentions), None, verb, tuple(actions)))
    return Recipe("marked", tuple(steps), language, None, tuple(entries))


LENTILS = marked(
    "- 1 large {onion}, diced",
    "- 200 g {red lentils}",
    "- 1 cup {rice}",
    "[1 Dice] {1a the onion|i1} and [2 fry|<1] {2a it|p|>1a} in {2b a pan|t}.",
    "[3 Add|<2] {3a the lentils|i2}. Meanwhile, [4 boil] {4a the rice|i3}.",
    "[5 Spoon|<3,4|z>3] over {5a the rice|>4a}.",
    "Enjoy {x it|p|>5}!",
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
    "(A1)",
    "{a}",
    "\\",
    ";",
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


@st.composite
def recipes_with_actions(draw):
    """The same with an ingredient list, any number of actions a step, and links within steps."""
    texts = st.lists(st.sampled_from(_WORDS), min_size=1, max_size=4).map(" ".join)
    relations = st.sampled_from(["coreference", "near_identity", "bridging", None])

    def some(options):
        return tuple(
            draw(st.lists(st.sampled_from(options), unique=True, max_size=3)) if options else ()
        )

    entries = []
    for text in draw(st.lists(texts, max_size=3)):
        start = draw(st.integers(0, len(text) - 1))
        span = draw(st.none() | st.tuples(st.just(start), st.integers(start + 1, len(text))))
        entries.append(Ingredient(text, draw(st.none() | texts), span))
    steps, targets, done = [], [], []
    for number in range(draw(st.integers(1, 4))):
        text, actions, mentions = "", [], []
        for clause in range(draw(st.integers(1, 3))):
            id = f"a{len(done)}" if not done or draw(st.booleans()) else None
            roles = draw(st.lists(st.sampled_from(["nominal", "pronoun", "other"]), max_size=3))
            roles.insert(draw(st.integers(0, len(roles))), "verb" if id else "other")
            for role in roles:
                start = len(text)
                text += draw(texts) + " "
                span = start, len(text) - 1
                if role == "verb":
                    actions.append(Action(id, span, some(done)))
                    role = draw(st.sampled_from(["zero", "other"]))
                if role != "other":
                    mention = Mention(
                        f"m{number}x{clause}x{start}",
                        role,
                        *span,
                        tuple(replace(link, relation=draw(relations)) for link in some(targets)),
                        is_food=draw(st.none() | st.booleans()),
                        action=id,
                        entries=some(range(len(entries))),
                    )
                    mentions.append(mention)
                    targets.append(Antecedent(mention.id))
            if id:
                done.append(id)
                targets.append(Antecedent(step=number, action=id))
        targets.append(Antecedent(step=number))
        segment = draw(st.none() | st.builds(Segment, st.just(number), st.just(9.5), st.booleans()))
        verb = actions[-1].verb if actions else None
        steps.append(Step(text.strip(), tuple(mentions), segment, verb, tuple(actions)))
    return Recipe("generated", tuple(steps), "en", draw(st.none() | texts), tuple(entries))
