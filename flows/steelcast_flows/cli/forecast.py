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
    from steelcast.decisions.money import Money
    from steelcast.outlook import make_outlook
    from steelcast_flows.cli.file_input import HINDSIGHT, model_settings, read_history
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, progress, say
    from steelcast_flows.report.context import ReportContext, notes_of_file
    from steelcast_flows.report.view import View

    settings = model_settings(models, horizon=horizon, transform=transform, retrain=retrain)
    money = Money(price, rate, unit)
    history = read_history(file, reading, target, drivers, delay)
    context = ReportContext(money=money, indexed=index, series=notes_of_file(history, file.name))
    with progress("Fitting and backtesting") as advance:
        outlook = make_outlook(history, settings, progress=advance)
    view = View.of_outlook(outlook, context)
    table = view.every_model
    published = table[table["model"] == "combined"]
    print_table(
        published[["month", "forecast", "lo80", "hi80", "lo95", "hi95"]],
        f"{outlook.target}, forecast from {outlook.origin}"
        + (f" ({view.unit})" if view.unit else ""),
    )
    say(view.skill.sentence)
    notice(*view.notes(outlook.notices).all, HINDSIGHT)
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
