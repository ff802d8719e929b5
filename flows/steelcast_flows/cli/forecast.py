"""`steelcast forecast`."""

from typing import TYPE_CHECKING

from steelcast_flows.cli import options
from steelcast_flows.cli.file_options import File, with_file_options
from steelcast_flows.cli.money_options import Indexed, Price, Rate, Unit

if TYPE_CHECKING:
    from steelcast_schemas.reading import ReadOptions


@with_file_options
def forecast(
    file: File,
    target: options.Target,
    drivers: options.Drivers = "",
    horizon: options.Horizon = 12,
    models: options.Models = "",
    transform: options.Transform = "log",
    delay: options.Delay = None,
    retrain: options.Retrain = "calendar",
    out: options.Out = None,
    report: options.Report = None,
    price: Price = None,
    rate: Rate = None,
    unit: Unit = "",
    index: Indexed = False,
    *,
    reading: "ReadOptions",
) -> None:
    """Forecast a price from the last month in a file.

    \b
    Example:
      steelcast forecast prices.csv --target steel --drivers iron_ore,scrap --report report.html
    """
    from steelcast.decisions.money import Money, in_money
    from steelcast.evaluation.skill import skill
    from steelcast.outlook import make_outlook
    from steelcast_flows.cli.file_input import model_settings, read_history
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, progress, say
    from steelcast_flows.report.context import ReportContext

    settings = model_settings(models, horizon=horizon, transform=transform, retrain=retrain)
    context = ReportContext(money=Money(price, rate, unit), indexed=index)
    history = read_history(file, reading, target, drivers, delay)
    with progress("Fitting and backtesting") as advance:
        outlook = make_outlook(history, settings, progress=advance)
    latest = float(outlook.prices.iloc[-1])
    table = in_money(outlook.forecast, 100 / latest if index else context.money.factor(latest))
    published = table[table["model"] == "combined"]
    print_table(
        published[["month", "forecast", "lo80", "hi80", "lo95", "hi95"]],
        f"{outlook.target}, forecast from {outlook.origin}" + (f" ({unit})" if unit else ""),
    )
    say(skill(outlook.backtest.table).sentence)
    notice(*outlook.notices)
    if out and out.suffix.lower() == ".xlsx":
        from steelcast_flows.report.workbook import write_workbook

        write_workbook(out, outlook, context)
    elif out:
        write_table(table, out)
    if report:
        from steelcast_flows.report.page import write_report

        write_report(report, outlook, context)
    for path in filter(None, (out, report)):
        say(f"Wrote {path}")
