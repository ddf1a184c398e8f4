"""On PYTHONPATH, this notes every module that a stage loads and every file that it opens."""

import atexit
import json
import sys
from pathlib import Path

opened = set()


def listen(event, arguments):
    if event == "open" and not str(arguments[0]).endswith((".py", ".pyc")):
        opened.add(str(arguments[0]))


def report():
    loaded = [m for name, m in sys.modules.items() if name.startswith(("cookref.", "stages."))]
    used = sorted({sys.argv[0], *opened, *(module.__file__ for module in loaded)})
    own = [Path(name).relative_to(Path.cwd()) for name in used if name.startswith(str(Path.cwd()))]
    note = {"files": list(map(str, own)), "has_torch": "torch" in sys.modules}
    Path(".cache/spy").mkdir(parents=True, exist_ok=True)
    Path(".cache/spy", Path(sys.argv[0]).stem).write_text(json.dumps(note))


if sys.orig_argv[-1].startswith("stages."):
    sys.addaudithook(listen)
    atexit.register(report)
