"""Several targets in one workspace: in turn, on local workers, and on a scheduler's."""

import subprocess
import sys
from contextlib import ExitStack

import dask
import pandas as pd
import psutil
import pytest
from distributed import Client

from steelcast_flows.runtime.cluster import worker_count
from steelcast_schemas.errors import SteelcastError
from tests.support.desk import MARKET, Desk
from tests.support.servers import background, free_port, is_alive, program, wait_for

TARGETS = {
    "steel": ["iron_ore", "scrap"],
    "scrap": ["iron_ore"],
    "coal": [],
    "production": ["steel"],
}
# Without `if __name__ == "__main__"`, as people write them.
SCRIPT = """
from steelcast_flows import api
print("started", flush=True)
api.run(".", as_of="2024-07-12", from_files=".")
"""


def desk_with(folder, compute):
    desk = Desk(folder, TARGETS, f"[compute]\n{compute}\n")
    desk.edit('"damped_trend"', '"damped_trend", "arima_tf"')
    return desk


def results(desk):
    tables = {name: data for name, data in desk.files().items() if name.startswith("outputs/")}
    assert [bool(entry.mlflow_run) for entry in desk.entries()] == [True] * len(TARGETS)
    return {name: data if name.endswith(".csv") else None for name, data in tables.items()}


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    desk = desk_with(tmp_path_factory.mktemp("serial"), "workers = 1")
    desk.run()
    return desk


@pytest.mark.parametrize(
    ("wanted", "targets", "cores", "gigabytes", "count"),
    [
        (None, 7, 8, 64, 1),
        (None, 12, 8, 64, 3),
        (None, 100, 8, 64, 8),
        (None, 100, 8, 4, 4),
        (3, 100, 8, 64, 3),
        (3, 2, 8, 64, 2),
    ],
)
def test_workers_fit_the_work_and_the_machine(
    monkeypatch, wanted, targets, cores, gigabytes, count
):
    monkeypatch.setattr("dask.system.CPU_COUNT", cores)
    monkeypatch.setattr("distributed.system.MEMORY_LIMIT", gigabytes * 2**30)
    assert worker_count(wanted, targets) == count


@pytest.mark.slow
@pytest.mark.pictures
def test_one_bad_target_stops_no_other(served, tmp_path, cli):
    desk = Desk(tmp_path, {"steel": ["iron_ore"], "coal": []})
    MARKET[["coal"]].loc["2024-01":"2024-06"].to_csv(tmp_path / "coal.csv")
    done = cli(*desk.arguments(), "--out", tmp_path / "all.csv", ok=False)
    assert "No forecast for coal" in done.stderr.splitlines()[-1]
    assert set(pd.read_csv(tmp_path / "all.csv")["target"]) == {"steel"}
    page = desk.workspace.overview.read_text()
    assert "steel/2024-06/report.html" in page
    assert "too short" in page


@pytest.mark.slow
def test_local_workers_from_a_script_survive_a_kill_and_equal_serial(serial, tmp_path):
    desk = desk_with(tmp_path, "workers = 2")
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "script.py"]
    with psutil.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: process.poll() is not None or (tmp_path / "outputs/steel").exists())
        family = [process, *process.children(recursive=True)]
        sockets = [found for member in family for found in member.net_connections()]
        process.kill()
    assert len(family) >= 4
    assert {found.laddr.ip for found in sockets if found.status == "LISTEN"} == {"127.0.0.1"}
    wait_for(lambda: not any(map(is_alive, family)), 120)

    desk.sql("UPDATE ledger SET mlflow_run = NULL")  # Leaves work for both workers.
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout, done.stderr) == (0, "started\n", "")
    assert results(desk) == results(serial)


@pytest.mark.slow
@pytest.mark.parametrize("prefect", ["served", "embedded"])
def test_a_schedulers_worker_is_killed_part_way(serial, tmp_path, request, prefect):
    if prefect == "served":
        request.getfixturevalue("served")
    address = f"tcp://127.0.0.1:{free_port()}"
    desk = desk_with(tmp_path / "ws", f'scheduler = "{address}"')
    loopback = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host")
    with ExitStack() as running:

        def start(name, *command):
            (home := tmp_path / name).mkdir()
            return running.enter_context(background(*command, log=home / "log", cwd=home))

        start("scheduler", program("dask"), "scheduler", *loopback, address)
        alone = ("--nthreads", 1, "--no-nanny")
        worker = (program("dask"), "worker", address, *loopback, "127.0.0.1", *alone)
        victim = start("victim", *worker, "--name", "victim")
        start("survivor", *worker)
        client = running.enter_context(Client(address, timeout=300, set_as_default=False))
        client.wait_for_workers(2, timeout=300)
        workers = client.scheduler_info()["workers"]
        (place,) = (place for place, about in workers.items() if about["name"] == "victim")

        run = start("run", program("steelcast"), *desk.arguments())
        wait_for(lambda: run.poll() is not None or client.processing()[place])
        assert run.poll() is None, (tmp_path / "run/log").read_text()
        victim.kill()
        assert run.wait(600) == 0, (tmp_path / "run/log").read_text()
    assert results(desk) == results(serial)
    assert [path.name for path in (tmp_path / "survivor").iterdir()] == ["log"]


@pytest.mark.slow
def test_a_scheduler_that_is_down_is_named(tmp_path):
    desk = desk_with(tmp_path, f'scheduler = "tcp://127.0.0.1:{free_port()}"')
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        pytest.raises(SteelcastError, match="scheduler does not answer"),
    ):
        desk.run()
