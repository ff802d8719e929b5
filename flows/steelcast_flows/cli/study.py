"""`steelcast study`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from steelcast_flows.cli.options import Out, Report, split_names
from steelcast_flows.cli.subject_options import Delay, with_subject
from steelcast_schemas.errors import SteelcastError

if TYPE_CHECKING:
    from steelcast_flows.cli.asked import Asked


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text)


@with_subject(logs=True)
def study(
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
    transform: Annotated[
        str, _option("--transform", "log|none", "Model the log, or the price.")
    ] = "none",
    delay: Delay = None,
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
    out: Out = None,
    report: Report = None,
    *,
    asked: "Asked",
) -> None:
    """Run the steel paper's procedure, with and without hindsight.

    Fits ARIMA-TF and a network, combines them by GRG and WLS, and tests the six forecasts against
    each other, on the sample and on each half. Whatever is not fixed is searched for. With a
    workspace, the study is logged to its MLflow.

    \b
    Example:
      steelcast study prices.csv --target steel --drivers iron_ore,coal --report study.html
    """
    from steelcast.api import study_of
    from steelcast_flows.cli.asked import parse_by_driver
    from steelcast_flows.export.terminal import notice, say
    from steelcast_flows.report.study_output import print_study, write_study

    if report and asked.context.indexed:
        raise SteelcastError(
            "The target has hide_prices, and a study's page shows prices. Leave out --report."
        )
    transfer = {
        **_parse_order(order),
        "constant": constant,
        "seasonal": seasonal,
        "drivers": None if tf_drivers is None else split_names(tf_drivers),
        "delays": parse_by_driver("--tf-delay", tf_delay),
        "numerators": parse_by_driver("--numerator", numerator),
        "denominators": parse_by_driver("--denominator", denominator),
    }
    settings = {
        "delays": parse_by_driver("--delay", delay, "MONTHS"),
        "holdout": holdout,
        "half_holdout": half_holdout,
        "ahead": ahead,
        "test_horizon": test_horizon,
        "transform": transform,
        "transfer": transfer,
        "hidden": hidden,
        "wls_weights": wls_weights,
        "half_life": half_life,
        "seed": seed,
    }
    result, label = study_of(asked.subject, first, last, settings), asked.subject.labels.label
    written = write_study(result, out, report, label)
    print_study(result, label)
    notice(*result.notices)
    for path in written:
        say(f"Wrote {path}")
    if asked.workspace:
        from steelcast_flows.workspace.study import log_to_workspace

        say(f"Logged to MLflow: {log_to_workspace(asked.workspace, result, label)}")


def _parse_order(typed: str) -> dict[str, int | None]:
    parts = typed.strip("() ").replace(" ", "").split(",")
    if len(parts) != 3 or not all(part == "auto" or part.isdecimal() for part in parts):
        raise SteelcastError(f"Cannot read --order {typed}. Write it as 1,1,0 or auto,1,auto.")
    orders = [None if part == "auto" else int(part) for part in parts]
    return dict(zip("pdq", orders, strict=True))
