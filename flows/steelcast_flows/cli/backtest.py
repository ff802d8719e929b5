"""`steelcast backtest`."""

from typing import TYPE_CHECKING

from steelcast_flows.cli.options import Out, Report
from steelcast_flows.cli.subject_options import MODEL, ORIGINS, OTHERS, UNIT, with_subject

if TYPE_CHECKING:
    from steelcast.evaluation.summary import Evaluation
    from steelcast_flows.cli.asked import Asked


@with_subject(MODEL, OTHERS, ORIGINS, UNIT)
def backtest(out: Out = None, report: Report = None, *, asked: "Asked") -> None:
    """Forecast from each past month, from the 24th on, knowing only what was known then.

    \b
    Examples:
      steelcast backtest prices.csv --target steel --drivers iron_ore,scrap --out backtest.csv
      steelcast backtest --workspace ws --first-origin 2020-01
    """
    from steelcast.evaluation.beside import beside_published, in_words
    from steelcast.evaluation.summary import Evaluation
    from steelcast_flows.export.tables import write_table
    from steelcast_flows.export.terminal import progress, say
    from steelcast_schemas.knowledge import is_users

    with progress("Backtesting") as advance:
        result = asked.subject.backtest(*asked.origins, advance)
    ours = result.table[~result.table["model"].map(is_users)]
    evaluation, origins = Evaluation(ours), ours["origin"]
    say(asked.title(f"{origins.nunique()} origins, {origins.min()} to {origins.max()}"))
    if result.table["actual"].notna().any():
        _print_accuracy(evaluation)
    say(f"\n{evaluation.skill.sentence}")
    for sentence in in_words(beside_published(result.table)):
        say(sentence)
    asked.tell((*result.notices, *asked.own_context.cautions))
    if out:
        write_table(asked.with_banner(result.table), out, result.notices)
    if report:
        from steelcast_flows.report.backtest_page import write_backtest_report

        write_backtest_report(report, result, asked.subject.history, asked.context)
    for path in filter(None, (out, report)):
        say(f"Wrote {path}")


def _print_accuracy(evaluation: "Evaluation") -> None:
    from steelcast.models.naive import OF_THE_DAY
    from steelcast_flows.export.terminal import print_table

    print_table(evaluation.by_model, "\nAll horizons (RMSE in price units, the rest in percent)")
    by_horizon = evaluation.by_horizon.set_index(["model", "horizon"])
    naive = by_horizon["mape"].unstack("model").filter(["no_change", *OF_THE_DAY])
    published = by_horizon.loc["combined"].join(naive.add_suffix("_mape"))
    print_table(published, "\ncombined, by horizon")
    print_table(evaluation.versus, "\ncombined against each model (negative: combined is better)")
