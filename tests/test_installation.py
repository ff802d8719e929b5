"""Each way of installing runs the demo, away from the checkout. These need a package index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")


def call(*command, cwd, ok=True, env=None):
    # An outer make would pass its own variables down.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    done = subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env=inherited | (env or {}),
        capture_output=True,
        text=True,
        timeout=1800,
    )
    output = done.stdout + done.stderr
    assert (done.returncode == 0) == ok, output
    assert "Traceback" not in output, output
    return output


@pytest.fixture
def clone(tmp_path):
    call("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
    yield tmp_path / "clone"
    shutil.rmtree(tmp_path)  # An environment takes over a gigabyte.


def assert_demo_ran(output, workspace):
    assert "simulated" in output.lower()
    assert "report.html" in output
    assert "steelcast ui" in output
    assert len(list(workspace.glob("outputs/*/*/report.html"))) == 1


def test_make_sets_itself_up_and_installed_packages_run_the_demo(clone, closed_services):
    """One environment serves all three ways, since filling one is most of the time."""
    home, python = clone.parent, f"PYTHON={sys.executable}"
    assert_demo_ran(call("make", "demo", python, cwd=clone), clone / "workspaces/demo")
    assert "--from-files" in call("make", "run", cwd=clone, env=closed_services, ok=False)
    assert call("git", "status", "--porcelain", cwd=clone) == ""

    call(UV, "build", "--wheel", "--out-dir", home, cwd=clone)
    for source in ("flows", "forecasting", "schemas"):
        shutil.rmtree(clone / source)
    programs = clone / ".venv/bin"
    environment = ("--python", programs / "python")
    for way, requirement in (("wheel", *home.glob("*.whl")), ("git", f"git+{clone.as_uri()}")):
        call(UV, "pip", "uninstall", *environment, "steelcast", cwd=home)
        pins = ("--constraints", clone / "constraints.txt")
        call(UV, "pip", "install", *environment, *pins, requirement, cwd=home)
        call(programs / "steelcast", "init", way, "--preset", "demo", cwd=home)
        assert_demo_ran(
            call(programs / "steelcast", "run", "--workspace", way, cwd=home), home / way
        )
