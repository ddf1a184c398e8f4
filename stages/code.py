"""Hash the code that each stage imports, since DVC does not follow imports."""

from pathlib import Path

from cookref.store.code import code_digest
from cookref.store.files import write_text
from stages._stage import CODE, run

_NEED_NO_HASH = ("code", "videos")


def main() -> None:
    for path in Path("stages").glob("[!._]*.py"):
        if path.stem not in _NEED_NO_HASH:
            write_text(CODE / f"{path.stem}.txt", code_digest(f"stages.{path.stem}") + "\n")


if __name__ == "__main__":
    run(main)
