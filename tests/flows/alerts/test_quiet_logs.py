import pandas as pd

from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.steps import run_steps
from steelcast_flows.pipeline.watching import check_run, check_series
from tests.support.desk import QUICK_MODEL

SETTINGS = f"""{QUICK_MODEL}[targets.galv]
[series.galv]
source = "file"
path = "log.csv"
column = "Price"
weight = "Tonnes"
where = {{ Grade = "GALV" }}
"""


def write_log(root, other_grade_until):
    """Galvanised is last bought in May 2024."""
    rows = [
        (f"{month}-{day:02}", grade, 20, price + month.ordinal % 7 + day / 10)
        for grade, price, last in (("GALV", 1100, "2024-05"), ("CRC", 900, other_grade_until))
        for month in pd.period_range("2021-06", last, freq="M")
        for day in (3, 12, 27)
    ]
    log = pd.DataFrame(sorted(rows), columns=["Date", "Grade", "Tonnes", "Price"])
    log.to_csv(root / "log.csv", index=False)


def test_a_month_without_a_purchase_is_no_alert_but_an_abandoned_log_is(tmp_path):
    def alerts(day, other_grade_until):
        write_log(tmp_path, other_grade_until)
        run = Run(str(tmp_path), day)
        check_series(run)
        check_run(run)
        episodes = run.workspace.store.alerts.episodes()
        return {one.kind for one in episodes if not one.cleared} & {"overdue", "stale_series"}

    (tmp_path / "steelcast.toml").write_text(SETTINGS)
    write_log(tmp_path, "2024-05")
    run_steps(Run(str(tmp_path), "2024-06-05"))
    assert alerts("2024-08-19", "2024-05") == set()
    assert alerts("2024-10-05", "2024-05") == {"overdue", "stale_series"}
    assert alerts("2025-01-05", "2024-12") == set()
    assert alerts("2025-05-05", "2024-12") == {"overdue", "stale_series"}
