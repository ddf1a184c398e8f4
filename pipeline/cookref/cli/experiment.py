"""`cookref run`: `dvc exp run`, with presets.

A preset becomes plain `-S` options, so params.yaml holds the very values that the stages use.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cookref.errors import CookrefError
from cookref.runtime.extras import require_pipeline_extra
from cookref.store.files import read_text

_PRESETS = Path("presets")


def preset_settings(name: str) -> list[str]:
    """Each `param=value` of one of this project's presets."""
    known = sorted(path.name for path in _PRESETS.glob("[!.]*") if path.is_file())
    if name not in known:
        raise CookrefError(
            f"{_PRESETS} has no {name!r}. Choose among: {', '.join(known) or 'none; add a file'}."
        )
    words = read_text(_PRESETS / name).split()
    settings = words[1::2]
    if words[::2] != ["-S"] * len(settings) or not all("=" in own for own in settings):
        raise CookrefError(f"{_PRESETS / name}: write each line as -S param=value, with no spaces.")
    return settings


def run_experiment(presets: Sequence[str], arguments: Sequence[str]) -> int:
    """DVC's exit status. Of two values for one param, it takes the later."""
    require_pipeline_extra()
    if not Path("dvc.yaml").is_file():
        raise CookrefError(
            f"{Path.cwd()} has no dvc.yaml. Go to a project's folder, or make one: cookref init."
        )
    options = [f"--set-param={own}" for name in presets for own in preset_settings(name)]
    # The stages call `python`, which must be this one.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    command = [sys.executable, "-m", "dvc", "exp", "run", *options, *arguments]
    dvc = subprocess.Popen(command, env=os.environ | {"PATH": path})
    while True:
        with suppress(KeyboardInterrupt):  # DVC gets it too, and needs time to tidy up.
            return dvc.wait()
