"""However a run ends, the next one finishes with the same forecast and leaves nothing over."""

import json
import shutil
import subprocess
from signal import SIG_DFL, SIGINT, SIGKILL, SIGTERM
from signal import signal as set_handler
from types import SimpleNamespace

import psutil
import pytest

from steelcast_flows.runtime.environment import variables
from tests.support.desk import Desk
from tests.support.interruptions import REFUSED, exit_code, start_run
from tests.support.servers import is_alive, program, wait_for

pytestmark = pytest.mark.slow

DAY = "2024-08-12"


def state(desk):
    """What must be the same as after a run that nothing disturbed."""
    outputs = {name: data for name, data in desk.files().items() if name.startswith("outputs/")}
    return {
        "outputs": sorted(outputs),
        "tables": {name: data for name, data in outputs.items() if name.endswith(".csv")},
        "archive": desk.sql("SELECT series, period, value, known_at FROM archive ORDER BY 1, 2, 4"),
        "ledger": [(e.origin, e.forecast_checksum, bool(e.mlflow_run)) for e in desk.entries()],
        "alerts": sorted(e.key for e in desk.workspace.store.alerts.episodes() if not e.cleared),
        "runs": desk.sql("SELECT name, status FROM runs ORDER BY 1", "mlflow.db"),
        "metrics": desk.sql("SELECT count(*) FROM metrics", "mlflow.db"),
        "versions": desk.sql("SELECT version FROM model_versions ORDER BY 1", "mlflow.db"),
        "alias": desk.sql("SELECT version FROM registered_model_aliases", "mlflow.db"),
    }


def assert_nothing_is_half_written(desk, expected):
    for folder in (desk.root / "outputs/steel").iterdir():
        for name in json.loads((folder / "issue.json").read_text())["files"]:
            content = (folder / name).read_bytes()
            assert content == expected["tables"].get(f"outputs/steel/{folder.name}/{name}", content)


def heed_ctrl_c():
    """A test suite in the background hands its children SIGINT ignored."""
    set_handler(SIGINT, SIG_DFL)


def a_month_on(first_run, folder):
    desk = Desk.at(shutil.copytree(first_run, folder))
    desk.publish("2024-07")
    return desk


@pytest.fixture(scope="module")
def undisturbed(first_run, prefect_variables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    desk = a_month_on(first_run, folder / "ws")
    with variables(**prefect_variables):
        assert exit_code(start_run(desk.root, DAY, journal=folder / "journal")) == 0
    return SimpleNamespace(state=state(desk), writes=(folder / "journal").read_text().split("\n"))


@pytest.mark.parametrize(("signal", "stride"), [(SIGKILL, 1), (SIGTERM, 3)])
def test_a_kill_before_any_write(first_run, served, undisturbed, tmp_path, signal, stride):
    mlflows = [n for n, place in enumerate(undisturbed.writes) if place.startswith("ml")]
    own = [n for n in range(len(undisturbed.writes)) if n not in mlflows]
    points = sorted(own + mlflows[:: len(mlflows) // 4])[::stride]
    assert len(own) >= 8
    for at in points:
        desk = a_month_on(first_run, tmp_path / str(at))
        assert exit_code(start_run(desk.root, DAY, signal=signal, at=at)) == -signal
        assert_nothing_is_half_written(desk, undisturbed.state)
        desk.run(DAY)
        assert state(desk) == undisturbed.state, f"killed before {undisturbed.writes[at]}"


def test_kills_while_a_first_run_creates_its_databases(issued, served, tmp_path):
    desk = Desk(tmp_path / "new")
    for at in (0, 1, 2, 30):
        assert exit_code(start_run(desk.root, "2024-07-12", signal=SIGKILL, at=at)) == -SIGKILL
    desk.run()
    assert state(desk) == state(issued)


@pytest.mark.parametrize("stopped", ["steelcast.db", "mlflow.db"])
@pytest.mark.parametrize("room", [0.5, 1])
def test_a_disk_that_takes_no_more(first_run, served, undisturbed, tmp_path, stopped, room):
    """A limit on the size of files makes real writes fail, and needs no rights to set up."""
    desk = a_month_on(first_run, tmp_path / "ws")
    limit = int(room * (desk.root / stopped).stat().st_size)
    code = exit_code(start_run(desk.root, DAY, largest_file=limit))
    assert code == (0 if stopped == "mlflow.db" else REFUSED)
    assert_nothing_is_half_written(desk, undisturbed.state)
    assert not any(entry.mlflow_run for entry in desk.entries()[1:])
    desk.run(DAY)
    assert state(desk) == undisturbed.state


def test_of_two_runs_at_once_one_issues(first_run, served, undisturbed, tmp_path):
    desk = a_month_on(first_run, tmp_path / "ws")
    runs = [start_run(desk.root, DAY) for _ in range(2)]
    assert [exit_code(run) for run in runs] == [0, 0]
    assert state(desk) == undisturbed.state


def test_a_run_that_cannot_have_its_turn_says_why(issued, cli):
    issued.edit("[model]", "[schedule]\ndeadline_minutes = 0.01\n[model]")
    with issued.workspace.lock():
        done = cli(*issued.arguments(), ok=False)
    assert "Waiting for another steelcast" in done.stderr
    assert "still working" in done.stderr


def test_the_embedded_server_ends_with_the_command(first_run, undisturbed, tmp_path, cli):
    desk = a_month_on(first_run, tmp_path / "ws")
    command = [program("steelcast"), *desk.arguments(DAY)]
    # The first kill comes while the server is creating its database.
    for signal, cue in [(SIGKILL, ""), (SIGTERM, "Fetch"), (SIGINT, "Fetch"), (SIGKILL, "Archi")]:
        with (
            desk.workspace.tracker.connect(),  # Holding MLflow keeps the run from finishing.
            psutil.Popen(
                command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
            ) as process,
        ):
            if cue:
                assert any(line.startswith(cue) for line in process.stderr)
            else:
                wait_for((desk.root / ".prefect/prefect.db").exists)
            children = process.children(recursive=True)
            process.send_signal(signal)
            assert "Traceback" not in process.stderr.read()
            assert process.wait() != 0
        assert children
        wait_for(lambda children=children: not any(map(is_alive, children)), 60)
    cli(*desk.arguments(DAY))
    assert state(desk) == undisturbed.state
    ends = desk.sql("SELECT state_type FROM flow_run ORDER BY created", ".prefect/prefect.db")
    assert ends == [("CRASHED",)] * 3 + [("COMPLETED",)]
