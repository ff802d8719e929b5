"""`steelcast study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from steelcast_flows.cli import options
from steelcast_flows.cli.file_options import with_file_options
from steelcast_schemas.errors import SteelcastError

if TYPE_CHECKING:
    from steelcast_schemas.reading import ReadOptions


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text)


@with_file_options
def study(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="A CSV file or a workbook; else a workspace's data."),
    ] = None,
    target: Annotated[str | None, _option("--target", "COL", "The price to study.")] = None,
    drivers: options.Drivers = "",
    first: Annotated[str | None, _option("--from", "YYYY-MM", "The first month.")] = None,
    last: Annotated[str | None, _option("--to", "YYYY-MM", "The last month.")] = None,
    holdout: Annotated[int, _option("--holdout", "N", "Last months to forecast, not fit.")] = 17,
    half_holdout: Annotated[
        int | None, _option("--half-holdout", "N", "The same for each half of the sample.")
    ] = None,
    ahead: Annotated[
        int | None, _option("--ahead", "N", "Roll the origin, forecasting at most N months ahead.")
    ] = None,
    test_horizon: Annotated[
        int | None, _option("--test-horizon", "H", "The horizon in the DM and HLN tests.")
    ] = None,
    transform: options.Transform = "none",
    delay: options.Delay = None,
    order: Annotated[
        str, _option("--order", "P,D,Q", "Fix ARIMA-TF's orders; write auto for any of them.")
    ] = "auto,auto,auto",
    constant: Annotated[bool | None, typer.Option(help="Fix whether it has a constant.")] = None,
    seasonal: Annotated[
        bool | None, typer.Option(help="Fix whether it has an AR term at twelve months.")
    ] = None,
    tf_drivers: Annotated[
        str | None, _option("--tf-drivers", "A,B", "Give ARIMA-TF exactly these of the drivers.")
    ] = None,
    tf_delay: Annotated[
        list[str] | None, _option("--tf-delay", "COL=N", "Fix a driver's delay in ARIMA-TF.")
    ] = None,
    numerator: Annotated[
        list[str] | None, _option("--numerator", "COL=N", "Fix the order of its numerator.")
    ] = None,
    denominator: Annotated[
        list[str] | None, _option("--denominator", "COL=N", "Fix the order of its denominator.")
    ] = None,
    hidden: Annotated[int, _option("--hidden", "N", "Units in the network's hidden layer.")] = 4,
    wls_weights: Annotated[
        Literal["recency", "inverse_variance", "equal"],
        typer.Option(help="How the WLS regressions weight the months."),
    ] = "recency",
    half_life: Annotated[float, _option("--half-life", "N", "Of recency weights, in months.")] = 24,
    seed: Annotated[int, _option("--seed", "N", "Seed of the network's starting weights.")] = 0,
    out: options.Out = None,
    report: options.Report = None,
    workspace: Annotated[
        Path | None, _option("--workspace", "DIR", "Log the study to this workspace's MLflow.")
    ] = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Run the steel paper's procedure, with and without hindsight.

    Fits ARIMA-TF and a network, combines them by GRG and WLS, and tests the six forecasts against
    each other, on the sample and on each half. Whatever is not fixed is searched for.

    \b
    Example:
      steelcast study prices.csv --target steel --drivers iron_ore,coal --report study.html
    """
    from steelcast.paper import procedure
    from steelcast_flows.cli.file_input import parse_delays, read_prices
    from steelcast_flows.export.terminal import notice, say
    from steelcast_flows.report.study_output import print_study, write_study
    from steelcast_schemas.settings import FILE_NAME

    if not (file or workspace):
        if not Path(FILE_NAME).is_file():
            raise SteelcastError("There is nothing to study. Give a FILE, or --workspace DIR.")
        workspace = Path()
    if file and not target:
        raise SteelcastError("No price was named. Give its column with --target COL.")
    if workspace:
        from steelcast_flows import workspace_study
        from steelcast_flows.workspace import Workspace

        space = Workspace.open(workspace)
    if file and target:
        table, label = read_prices(file, reading, target, drivers), ""
    else:
        table = workspace_study.stored_prices(space, target, options.split_names(drivers))
        label = space.label(space.target(target))
        notice("The stored series are used as last revised. Publication delays need --delay.")

    transfer = {
        **_parse_order(order),
        "constant": constant,
        "seasonal": seasonal,
        "drivers": None if tf_drivers is None else options.split_names(tf_drivers),
        "delays": _parse_by_driver("--tf-delay", tf_delay),
        "numerators": _parse_by_driver("--numerator", numerator),
        "denominators": _parse_by_driver("--denominator", denominator),
    }
    result = procedure.study(
        table,
        table.columns[0],
        list(table.columns[1:]),
        first=first,
        last=last,
        delays=parse_delays(delay),
        holdout=holdout,
        half_holdout=half_holdout,
        ahead=ahead,
        test_horizon=test_horizon,
        transform=transform,
        transfer=transfer,
        hidden=hidden,
        wls_weights=wls_weights,
        half_life=half_life,
        seed=seed,
    )
    written = write_study(result, out, report, label)
    print_study(result, label)
    notice(*result.notices)
    for path in written:
        say(f"Wrote {path}")
    if workspace:
        say(f"Logged to MLflow: {workspace_study.log_to_workspace(space, result, label)}")


def _parse_order(typed: str) -> dict[str, int | None]:
    parts = typed.strip("() ").replace(" ", "").split(",")
    if len(parts) != 3 or not all(part == "auto" or part.isdecimal() for part in parts):
        raise SteelcastError(f"Cannot read --order {typed}. Write it as 1,1,0 or auto,1,auto.")
    orders = [None if part == "auto" else int(part) for part in parts]
    return dict(zip("pdq", orders, strict=True))


def _parse_by_driver(option: str, typed: list[str] | None) -> dict[str, int]:
    from steelcast_flows.cli.file_input import parse_delays

    try:
        return parse_delays(typed)
    except SteelcastError:
        raise SteelcastError(f"Cannot read {option}. Write it as COL=N, such as ore=1.") from None
