import os
from pathlib import Path
from subprocess import check_call

import httpx
import psutil
import pytest
import yaml

from steelcast_flows.runtime.environment import NO_TELEMETRY
from steelcast_flows.schedule import RETRIES
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.schedule import ScheduleSettings
from tests.support.desk import Desk
from tests.support.servers import background, free_port, program, wait_for

DEPLOYMENTS = Path(__file__).parents[2] / "prefect.yaml"
SCHEDULED = {"state": {"type": {"any_": ["SCHEDULED"]}}}


def test_the_work_pool_and_serve_share_one_schedule():
    (deployment,) = yaml.safe_load(DEPLOYMENTS.read_text())["deployments"]
    default = ScheduleSettings()
    assert deployment["schedules"] == [{"cron": default.cron, "timezone": default.timezone}]
    assert RETRIES.items() <= deployment["work_pool"]["job_variables"]["env"].items()


@pytest.mark.parametrize(
    ("given", "message"),
    [({"timezone": "Europe/Istambul"}, "Europe/Istanbul"), ({"days": [31]}, "28")],
)
def test_a_schedule_that_would_not_fire_is_refused(given, message):
    with pytest.raises(SteelcastError, match=message):
        ScheduleSettings.parse(given)


def ask(api, path, **body):
    response = httpx.post(f"{api}/{path}", json=body, timeout=120, trust_env=False)
    return response.raise_for_status().json()


def completed_run(api, log):
    """The first flow run to stop running, which must have succeeded."""

    def stopped():
        waiting = ("Scheduled", "Late", "Pending", "Submitting", "InfrastructurePending", "Running")
        return [run for run in ask(api, "flow_runs/filter") if run["state_name"] not in waiting]

    (run,) = wait_for(stopped, seconds=600)
    assert run["state_name"] == "Completed", log.read_text()
    return run


@pytest.mark.slow
def test_a_worker_runs_the_deployment_and_issues_the_forecast(tmp_path):
    desk, port, prefect = Desk(tmp_path / "ws"), free_port(), program("prefect")
    api = f"http://127.0.0.1:{port}/api"
    env = {**NO_TELEMETRY, "PREFECT_HOME": str(tmp_path / "home"), "PREFECT_API_URL": api}

    def command(*arguments):
        check_call(
            [prefect, "--no-prompt", *arguments], env=os.environ | env, cwd=DEPLOYMENTS.parent
        )

    with background(
        *(prefect, "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"),
        log=tmp_path / "server.log",
        ready=f"{api}/health",
        env=env,
    ):
        command("work-pool", "create", "steelcast", "--type", "process")
        command("deploy", "--all")
        (deployment,) = ask(api, "deployments/filter")
        assert str(DEPLOYMENTS.parent) not in str(deployment)
        assert deployment["global_concurrency_limit"]["limit"] == 1
        assert deployment["schedules"][0]["active"]

        parameters = {"as_of": "2024-07-12", "from_files": "."}
        ask(api, f"deployments/{deployment['id']}/create_flow_run", parameters=parameters)
        with background(
            *(prefect, "worker", "start", "--pool", "steelcast"),
            log=tmp_path / "worker.log",
            env={**env, "STEELCAST_WORKSPACE": str(desk.root)},
            cwd=tmp_path,
        ):
            run = completed_run(api, tmp_path / "worker.log")
            wait_for(lambda: "Send alerts" in {t["name"] for t in ask(api, "task_runs/filter")})
        (summary,) = ask(api, "artifacts/filter")

    assert run["empirical_policy"]["retries"] == 2
    assert "2024-07" in summary["data"]
    (entry,) = desk.entries()
    assert entry.mlflow_run
    assert (desk.root / "outputs/steel/2024-06/report.html").is_file()


@pytest.mark.slow
def test_serve_runs_at_once_schedules_the_rest_and_stops_cleanly(tmp_path):
    extra = '[schedule]\ndays = [12]\nhour = 9\ntimezone = "Europe/Istanbul"\n'
    desk, port, log = Desk(tmp_path / "my ws", extra=extra), free_port(), tmp_path / "serve.log"
    api = f"http://127.0.0.1:{port}/api"
    with background(
        *(program("steelcast"), "serve", "--workspace", desk.root, "--from-files", desk.root),
        *("--port", port),
        log=log,
        ready=f"{api}/health",
        cwd=tmp_path,
    ) as process:
        run = completed_run(api, log)
        planned = wait_for(lambda: ask(api, "flow_runs/filter", flow_runs=SCHEDULED))
        assert "<html" in httpx.get(api.removesuffix("api"), follow_redirects=True).text
        children = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        assert process.wait(120) == 0
        assert not psutil.wait_procs(children, timeout=60)[1]

    assert run["empirical_policy"]["retries"] == 2
    assert all("-12T06:00:00" in run["expected_start_time"] for run in planned)
    assert [str(entry.origin) for entry in desk.entries()] == ["2024-06"]
    assert "Traceback" not in log.read_text()
