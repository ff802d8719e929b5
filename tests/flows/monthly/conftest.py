import shutil

import pytest

from steelcast_flows.runtime.environment import NO_TELEMETRY, variables
from tests.support.desk import Desk
from tests.support.servers import background, free_port, program


@pytest.fixture(scope="session")
def prefect_variables(tmp_path_factory):
    """One real Prefect server, which spares each run the start of its own."""
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    url = f"http://127.0.0.1:{port}/api"
    env = {**NO_TELEMETRY, "PREFECT_HOME": str(home), "PREFECT_API_URL": url}
    command = program("prefect"), "server", "start", "--no-ui", "--host", "127.0.0.1"
    with background(*command, "--port", port, log=home / "log", ready=f"{url}/health", env=env):
        yield env


@pytest.fixture
def served(prefect_variables, monkeypatch):
    for name, value in prefect_variables.items():
        monkeypatch.setenv(name, value)
    return prefect_variables["PREFECT_API_URL"]


@pytest.fixture(scope="session")
def first_run(prefect_variables, tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("issued"))
    with variables(**prefect_variables):
        desk.run()
    return desk.root


@pytest.fixture
def issued(first_run, served, tmp_path):
    """A workspace that has issued its forecast from 2024-06."""
    return Desk.at(shutil.copytree(first_run, tmp_path / "ws"))
