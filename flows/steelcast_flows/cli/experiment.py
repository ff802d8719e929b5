"""`steelcast experiment`."""

from typing import TYPE_CHECKING, Annotated

import typer

from steelcast_flows.cli.options import Out
from steelcast_flows.cli.subject_options import MODEL, ORIGINS, with_subject

if TYPE_CHECKING:
    from steelcast_flows.cli.asked import Asked


@with_subject(MODEL, ORIGINS, logs=True)
def experiment(
    vary: Annotated[
        list[str],
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="A value to try for members, drivers, another [model] setting, or a member's "
            "parameter such as ann.hidden. Repeatable: values of one setting are alternatives, "
            "and different settings are crossed.",
        ),
    ],
    out: Out = None,
    *,
    asked: "Asked",
) -> None:
    """Backtest changed settings against the current ones.

    With a workspace, each trial is logged to MLflow. Nothing is issued, and no setting changes.

    \b
    Examples:
      steelcast experiment prices.csv --target steel --drivers scrap --set ann.hidden=2,8
      steelcast experiment --workspace ws --set window=60,180
      steelcast experiment --workspace ws --set drivers=iron_ore,scrap --set drivers=
    """
    from steelcast.api import experiment_on
    from steelcast.experiments import parse_grid
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import notice, print_table, progress, say

    with progress("Backtesting") as advance:
        result = experiment_on(asked.subject, parse_grid(vary), *asked.origins, advance)
    origins = result.table["origin"]
    if label := asked.subject.labels.label:
        say(label)
    print_table(
        result.summary[["trial", "mape", "coverage80", "mape_ratio", "hln", "holm_p", "verdict"]],
        f"{origins.nunique()} origins, {origins.min()} to {origins.max()} "
        "(a negative hln favours the trial)",
        decimals={"mape": 2, "coverage80": 0, "mape_ratio": 3, "hln": 2, "holm_p": 3},
    )
    say(f"\n{result.conclusion}")
    notice(*result.notices)
    if out:
        write_table(asked.with_banner(result.summary), out, result.notices)
        say(f"Wrote {out}")
    if asked.workspace:
        from steelcast_flows.tracking.experiment import log_experiment

        tracker = asked.workspace.tracker
        say(f"In MLflow: {tracker.where(log_experiment(tracker, result, label).link)}")
