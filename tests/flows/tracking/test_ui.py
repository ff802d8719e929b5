import httpx

from tests.flows.runtime.test_servers import assert_closed_to_other_sites
from tests.support.desk import Desk
from tests.support.servers import background, free_port, program


def test_mlflow_serves_the_workspace_and_answers_no_other_site(tmp_path):
    """This also fails if the private parts of MLflow that `guarded_app` uses have moved."""
    desk, port = Desk(tmp_path / "ws"), free_port()
    with desk.workspace.tracker.connect() as client:
        client.create_experiment("steel")
    address = f"http://127.0.0.1:{port}"
    search = f"{address}/ajax-api/2.0/mlflow/experiments/search"
    command = program("steelcast"), "ui", "--workspace", desk.root, "--port", port
    with background(*command, log=tmp_path / "ui.log", ready=f"{address}/health", cwd=tmp_path):
        own = {"headers": {"Origin": address}, "timeout": 120, "trust_env": False}
        found = httpx.post(search, json={"max_results": 9}, **own).json()
        assert "steel" in {experiment["name"] for experiment in found["experiments"]}
        assert_closed_to_other_sites(search)
