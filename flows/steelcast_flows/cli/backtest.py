"""`steelcast backtest`."""

from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli import options
from steelcast_flows.cli.file_options import File, with_file_options
from steelcast_flows.cli.money_options import Unit

if TYPE_CHECKING:
    import pandas as pd

    from steelcast_schemas.reading import ReadOptions


@with_file_options
def backtest(
    file: File,
    target: options.Target,
    drivers: options.Drivers = "",
    horizon: options.Horizon = 12,
    models: options.Models = "",
    transform: options.Transform = "log",
    delay: options.Delay = None,
    retrain: options.Retrain = "calendar",
    first_origin: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="[default: the 24th month]")
    ] = None,
    last_origin: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="[default: the last month]")
    ] = None,
    out: options.Out = None,
    report: options.Report = None,
    unit: Unit = "",
    *,
    reading: "ReadOptions",
) -> None:
    """Forecast from each past month, knowing only what was known then.

    \b
    Example:
      steelcast backtest prices.csv --target steel --drivers iron_ore,scrap --out backtest.csv
    """
    from steelcast.data.monthly_table import parse_month
    from steelcast.engine.backtesting import run_backtest
    from steelcast_flows.cli.file_input import HINDSIGHT, model_settings, read_history
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, progress, say

    settings = model_settings(models, horizon=horizon, transform=transform, retrain=retrain)
    first, last = parse_month(first_origin), parse_month(last_origin)
    history = read_history(file, reading, target, drivers, delay)
    with progress("Backtesting") as advance:
        result = run_backtest(history, settings, first, last, progress=advance)
    _print_accuracy(result.table)
    notice(*result.notices, HINDSIGHT)
    if out:
        write_table(result.table, out)
    if report:
        from steelcast_flows.report.backtest_page import write_backtest_report
        from steelcast_flows.report.context import ReportContext

        write_backtest_report(report, result, history.prices(), ReportContext(unit=unit))
    for path in filter(None, (out, report)):
        say(f"Wrote {path}")


def _print_accuracy(table: "pd.DataFrame") -> None:
    from steelcast.evaluation.accuracy import accuracy
    from steelcast.evaluation.skill import skill, versus
    from steelcast_flows.export.terminal import print_table, say

    target, origins = table["target"].iloc[0], table["origin"]
    say(f"{target}: {origins.nunique()} origins, {origins.min()} to {origins.max()}")
    if table["actual"].notna().any():
        print_table(accuracy(table), "\nAll horizons (RMSE in price units, the rest in percent)")
        by_horizon = accuracy(table, ("model", "horizon")).set_index(["model", "horizon"])
        published = by_horizon.loc["combined"].assign(
            no_change_mape=by_horizon["mape"]["no_change"]
        )
        print_table(published, "\ncombined, by horizon")
        print_table(versus(table), "\ncombined against each model (negative: combined is better)")
    say(f"\n{skill(table).sentence}")
