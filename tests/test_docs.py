"""The manual is current: its examples run, its links lead somewhere, its reference is whole."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs import write_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Blocks marked sh or py are for show: they need a key, a server or the network.
EXAMPLE = re.compile(r"^```(bash|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNER = """
import json, subprocess, sys
names = {}
for language, code in json.loads(sys.argv[1]):
    if language == "bash":
        subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True)
    else:
        exec(code, names)
"""


def programs():
    """Each page's examples, and those of the released manual wherever they differ."""
    released = (ROOT / "tests/released/manual.md").read_text("utf-8").split("\n## ")[1:]
    texts = {page.stem: page.read_text("utf-8") for page in PAGES}
    texts |= {f"released {section.split()[0]}": section for section in released}
    distinct = {}
    for name, text in texts.items():
        distinct.setdefault(tuple(EXAMPLE.findall(text)), name)
    return [pytest.param(blocks, id=name) for blocks, name in distinct.items() if blocks]


@pytest.mark.slow
@pytest.mark.parametrize("blocks", programs())
def test_the_examples_run_in_an_empty_folder(
    blocks, tmp_path, closed_services, warm_steelcast, prefect_variables
):
    folders = [warm_steelcast.parent, Path(sys.executable).parent, os.environ["PATH"]]
    path = os.pathsep.join(map(str, folders))
    done = subprocess.run(
        [sys.executable, "-c", RUNNER, json.dumps(blocks)],
        cwd=tmp_path,
        env={**os.environ, **prefect_variables, **closed_services, "PATH": path},
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_settings_reference_is_current():
    assert write_settings.PAGE.read_text("utf-8") == write_settings.page()
