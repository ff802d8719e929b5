"""`steelcast compare`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from steelcast_flows.cli import options
from steelcast_flows.cli.file_options import File, with_plain_file_options

if TYPE_CHECKING:
    import pandas as pd

    from steelcast_schemas.reading import ReadOptions


@with_plain_file_options
def compare(
    file: File,
    actual: Annotated[str, typer.Option(metavar="COL", help="The column of outcomes.")],
    horizon: Annotated[int, typer.Option(help="How many steps ahead the forecasts were.")] = 1,
    loss: Annotated[
        Literal["squared", "absolute", "percentage"],
        typer.Option(help="The loss behind DM, HLN and the confidence set."),
    ] = "squared",
    models: Annotated[
        str, typer.Option(metavar="A,B", help="The forecasts to compare. [default: all]")
    ] = "",
    confidence_set: Annotated[
        bool, typer.Option("--confidence-set", help="Also find the model confidence set.")
    ] = False,
    level: Annotated[float, typer.Option(help="The confidence set's level.")] = 0.9,
    out: options.Out = None,
    *,
    reading: "ReadOptions",
) -> None:
    """Test whether forecasts differ in accuracy, pair by pair.

    FILE has a column of outcomes and one for each forecast, or is the output of `backtest`.

    \b
    Example:
      steelcast compare forecasts.csv --actual actual --horizon 3 --confidence-set
    """
    from steelcast.evaluation import model_confidence, pairwise
    from steelcast_flows.export.tables import write_tables
    from steelcast_flows.export.terminal import notice, print_table, say
    from steelcast_flows.files.reader import holds_forecasts, read_forecasts, read_plain
    from steelcast_schemas.notices import Notice

    notices: list[str] = []
    if holds_forecasts(file, reading):
        table = read_forecasts(file, reading)
    else:
        plain = read_plain(file, reading)
        table = plain.table
        notices += plain.notices
    names = options.split_names(models)
    results = {"pairs": pairwise.compare(table, actual, horizon, loss=loss, models=names)}
    if confidence_set:
        results["confidence_set"] = model_confidence.confidence_set(
            table, actual, horizon, loss=loss, models=names, level=level
        )
    written = write_tables(results, out) if out else []

    _print_pairs(results["pairs"], f"Equal accuracy at horizon {horizon}, by {loss} error")
    if confidence_set:
        say()
        print_table(results["confidence_set"], f"The {100 * level:g}% model confidence set")
    if horizon > 1:
        words = "Wilcoxon's test assumes independent errors, so beyond horizon 1 rely on HLN."
        notices.append(Notice("wilcoxon_overlaps", words))
    notice(*notices)
    for path in written:
        say(f"Wrote {path}")


def _print_pairs(pairs: "pd.DataFrame", title: str) -> None:
    from steelcast_flows.export.terminal import print_table, say

    pairs = pairs.set_index(["model_a", "model_b"])
    shown = ["n", "dm", "dm_p", "hln", "hln_p", "wilcoxon_z", "wilcoxon_p"]
    if pairs["note"].any():
        shown.append("note")
    print_table(pairs[shown], f"{title}; negative means a is better", decimals=3)
    say()
    print_table(
        pairs.filter(regex="holm$|encompasses_._p$"),
        "Holm-adjusted p-values, and encompassing (a small p: the other forecast adds something)",
        decimals=3,
    )
