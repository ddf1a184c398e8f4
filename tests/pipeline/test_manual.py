"""The manual's `sh` and `python` blocks run as they stand. `bash` blocks need real data or an install.

A `text` block right below a command is what it prints.
"""

import re
import shutil

import pytest

from tests.support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8")))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name
)
def test_the_commands_run(page, project):
    shutil.copytree(ROOT / "experiments", project.root / "experiments")
    printed = run("bash", "-eo", "pipefail", "-c", blocks(page, "sh"), cwd=project.root)
    for shown in re.findall(r"(?ms)^```\n\n```text\n(.*?)^```", page.read_text("utf-8")):
        assert shown in printed
    run("python", "-c", blocks(page, "python"), cwd=project.root)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in {
                re.sub(r"[^\w-]", "", own.lower().replace(" ", "-")) for own in headings
            }
