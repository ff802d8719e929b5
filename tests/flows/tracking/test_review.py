"""What a forecaster does: try settings on a workspace, then look at them in MLflow."""

import re
import shutil
import socket

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from steelcast_flows.workspace_experiment import experiment_on_workspace
from tests.support.desk import Desk
from tests.support.servers import background, free_port, program, wait_for

pytestmark = pytest.mark.slow
PATIENCE = 180_000


@pytest.fixture(scope="module")
def desk(tmp_path_factory, cli):
    desk = Desk(tmp_path_factory.mktemp("review") / "ws")
    cli(*desk.arguments())
    return desk


@pytest.fixture(scope="module")
def tried(desk, cli):
    """The summary of an experiment that has left everything but MLflow as it was."""

    def ours():
        return {name: held for name, held in desk.files().items() if "ml" not in name[:3]}

    before, out = ours(), desk.root.parent / "summary.csv"
    changes = "--set", "members=no_change", "--set", "members=damped_trend", "--set", "drivers="
    cli("experiment", "--workspace", desk.root, *changes, "--out", out)
    assert ours() == before
    return pd.read_csv(out, index_col="trial")


def test_each_trial_is_a_child_run_with_the_figures_of_the_python_function(desk, tried):
    vary = {"members": [["no_change"], ["damped_trend"]], "drivers": [[]]}
    summary = experiment_on_workspace(desk.root, vary).summary.set_index("trial")
    pd.testing.assert_frame_equal(tried, summary)
    with desk.workspace.tracker.connect() as client:
        experiment = client.get_experiment_by_name("steel experiments").experiment_id
        runs = {run.info.run_name: run for run in client.search_runs([experiment])}
    parent = runs.pop("vary members and drivers")
    assert {name: run.data.metrics["mape"] for name, run in runs.items()} == pytest.approx(
        summary["mape"].to_dict()
    )
    assert {run.data.tags["mlflow.parentRunId"] for run in runs.values()} == {parent.info.run_id}
    assert [runs[name].data.params["drivers"] for name in summary.index] == ["iron_ore", "", ""]


@pytest.mark.parametrize(
    ("change", "message"), [("window", "NAME=VALUE"), ("drivers=iron", "no driver 'iron'")]
)
def test_a_bad_change_is_refused(desk, cli, change, message):
    assert message in cli("experiment", "--workspace", desk.root, "--set", change, ok=False).stderr


def test_the_current_settings_score_as_the_issued_forecast_did(desk, tried):
    with desk.workspace.tracker.connect() as client:
        issued = client.get_model_version_by_alias("steelcast-steel", "current").run_id
        assert tried["mape"]["current"] == pytest.approx(
            client.get_run(issued).data.metrics["mape"]
        )


def test_a_port_in_use_is_refused(desk, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in cli("ui", "--workspace", desk.root, "--port", port, ok=False).stderr


@pytest.fixture(scope="module")
def ui(desk, tried):
    """The address of a running `steelcast ui`, and the links that it printed."""
    port, log = free_port(), desk.root.parent / "ui.log"
    address = f"http://127.0.0.1:{port}"
    command = program("steelcast"), "ui", "--workspace", desk.root, "--port", port
    with background(*command, log=log, ready=f"{address}/health") as process:
        yield address, dict(re.findall(r"^  (.+): (http\S+)$", log.read_text(), re.MULTILINE))
        process.terminate()
        process.wait(120)
        wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", port)), seconds=60)


@pytest.fixture
def page(ui):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1900, "height": 1400})
        page.set_default_timeout(PATIENCE)
        page.route(lambda url: not url.startswith(ui[0]), lambda route: route.abort())
        yield page
        browser.close()


def see(scope, text):
    expect(scope.get_by_text(text).first).to_be_visible(timeout=PATIENCE)


def test_the_ui_shows_figures_charts_tables_the_report_and_the_model(desk, tried, ui, page):
    address, links = ui
    crashes = []
    page.on("pageerror", crashes.append)
    page.goto(links["steel experiments"])
    see(page, "members=no_change drivers=none")
    see(page, re.compile(rf"^{str(tried['mape']['current'])[:4]}"))

    page.goto(links["steel"])
    see(page, "mape_vs_naive")
    page.get_by_role("link", name="steel 2024-06").click()
    for text in ("80% interval", "snapshot 2020-07 to 2024-06", "steelcast-steel", "fingerprint"):
        see(page, text)

    page.get_by_role("tab", name="Model metrics").click()
    for curve in ("by_month/error", "by_horizon/mape"):
        page.get_by_placeholder("Search metric charts").fill(curve)
        see(page, f"({curve})")  # Only a line's legend names the metric; a bar's names the run.
        line = page.locator(".js-plotly-plot .scatterlayer path.js-line").first
        expect(line).to_be_attached(timeout=PATIENCE)

    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("report.html").first.click()
    expect(page.frame_locator("iframe").locator("svg:visible").first).to_be_visible(
        timeout=PATIENCE
    )
    page.get_by_text("tables", exact=True).click()
    page.get_by_text("hln.json").first.click()
    see(page.get_by_role("columnheader"), "damped_trend")

    page.goto(f"{address}/#/models/steelcast-steel/versions/1")
    for text in ("current", "Inputs (1)", "Outputs (6)"):
        see(page, text)
    assert not crashes
