"""The MLflow run of an issued forecast."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.matrices import comparison_matrices
from steelcast.evaluation.skill import skill
from steelcast.models.registry import member_names
from steelcast.monitoring.forecasts import weights_by_origin
from steelcast.outlook import Outlook
from steelcast.version import code_version
from steelcast_flows.alerts.messages import summary
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.tracking.layout import experiment_tags
from steelcast_flows.tracking.model import ForecastModel
from steelcast_flows.tracking.registry import publish_model
from steelcast_flows.tracking.runs import Content, find_run, markdown_text, writing_run
from steelcast_flows.tracking.scores import CHART_MONTHS, Scores, by_month
from steelcast_flows.tracking.tracker import Logged, Tracker
from steelcast_schemas.alerts import Finding

_LAYOUT = experiment_tags(
    "Issued forecasts, with a child run for each model.",
    kind="forecast",
    metrics=["mape", "mape_vs_naive", "coverage80", "coverage95"],
    tags=["skill", "alerts"],
)
_GUIDE = (
    "Metrics are of the backtest; `mape`, `coverage` and `score80` are in percent. A negative "
    "`dm/` or `hln/` favours this forecast over that model. Steps are horizons in `by_horizon/`, "
    f"and months in `by_month/`, where step {CHART_MONTHS} is the origin."
)


def log_forecast(
    tracker: Tracker,
    outlook: Outlook,
    inputs: ArchiveInputs,
    *,
    issue_id: str,
    outputs: Path,
    tags: Mapping[str, str] | None = None,
    alerts: Sequence[Finding] = (),
) -> Logged:
    """Log a forecast once, however often this is called or interrupted.

    `issue_id` is the ledger entry's UUID, and the files in `outputs` become artifacts.
    """
    files = [path for path in sorted(outputs.glob("[!.]*")) if path.is_file()]
    content = _content(outlook, inputs, files, tags or {}, alerts)
    with tracker.connect() as client:
        experiment_id = tracker.experiment(client, outlook.target, _LAYOUT)
        run = find_run(client, experiment_id, issue_id)
        if run is None or run.info.status != "FINISHED":
            with writing_run(client, experiment_id, issue_id, content, begun=run) as run:
                model = ForecastModel(inputs, outlook.settings)
                publish_model(client, run, model, outlook.target, outlook.origin)
        return tracker.logged(experiment_id, run.info.run_id)


def _content(
    outlook: Outlook,
    inputs: ArchiveInputs,
    files: Sequence[Path],
    tags: Mapping[str, str],
    alerts: Sequence[Finding],
) -> Content:
    table, origin = outlook.backtest.table, outlook.origin
    scores, tests, verdict = Scores.of(table), comparison_matrices(table), skill(table)
    published = outlook.forecast[outlook.forecast["model"] == PUBLISHED].set_index("horizon")
    rivals = [model for model in outlook.forecast["model"].unique() if model != PUBLISHED]
    labels = {"target": outlook.target, "origin": str(origin)}
    return Content(
        name=f"{outlook.target} {origin}",
        description=_description(outlook, published.iloc[-1], verdict.sentence, alerts),
        params={
            **outlook.settings.model_dump(),
            "members": member_names(outlook.settings.members),
            "drivers": inputs.drivers,
            "as_of": inputs.as_of,
            "fingerprint": outlook.snapshot.fingerprint,
        },
        tags={
            **labels,
            "kind": "forecast",
            "skill": verdict.verdict,
            "alerts": ", ".join(sorted({alert.kind for alert in alerts})) or "none",
            "code_version": code_version(),
            **tags,
        },
        metrics={
            **scores.metrics(PUBLISHED),
            "mape_vs_naive": verdict.ratio,
            "open_alerts": len(alerts),
            **{f"weight/{member}": weight for member, weight in outlook.weights.mean().items()},
            **{
                f"{test}/{model}": statistic
                for test in ("dm", "hln")
                for model, statistic in tests[test].loc[PUBLISHED].drop(PUBLISHED).items()
            },
        },
        curves={
            "by_horizon/forecast": published["forecast"],
            **scores.curves(PUBLISHED, "mape", "coverage80", "coverage95"),
            **_history_curves(outlook),
        },
        tables={
            "forecast": published[["month", "forecast", "lo80", "hi80", "lo95", "hi95"]],
            "accuracy": scores.overall,
            "weights": outlook.weights,
            **tests,
        },
        files=files,
        snapshot=outlook.snapshot,
        children=[_child(outlook, scores, model, labels) for model in rivals],
    )


def _child(outlook: Outlook, scores: Scores, model: str, labels: Mapping[str, str]) -> Content:
    own = outlook.forecast[outlook.forecast["model"] == model].set_index("horizon")
    kind = "member" if model in outlook.fitted else "combination"
    return Content(
        name=model,
        description=f"The {kind} `{model}` from {outlook.origin}, and its backtest.",
        tags={**labels, "kind": kind},
        metrics=scores.metrics(model),
        curves={"by_horizon/forecast": own["forecast"], **scores.curves(model, "mape")},
    )


def _history_curves(outlook: Outlook) -> dict[str, "pd.Series[float]"]:
    table = outlook.backtest.table
    nearest = table[(table["model"] == PUBLISHED) & (table["horizon"] == 1)].set_index("month")
    weights = weights_by_origin(outlook.backtest.weights).add_prefix("weight_")
    error = 100 * (nearest["actual"] - nearest["forecast"]) / nearest["actual"].abs()
    return {
        f"by_month/{name}": by_month(values, outlook.origin)
        for name, values in [("error", error), *weights.items()]
    }


def _description(
    outlook: Outlook, last: "pd.Series[float]", verdict: str, alerts: Sequence[Finding]
) -> str:
    heading = (
        f"From {outlook.prices.iloc[-1]:,.2f} in {outlook.origin} to **{last['forecast']:,.2f}** "
        f"in {last['month']} (80% interval {last['lo80']:,.2f} to {last['hi80']:,.2f}). {verdict}"
    )
    points = [f"- **Alert:** {markdown_text(summary(alert))}" for alert in alerts]
    points += [f"- {markdown_text(notice)}" for notice in outlook.notices]
    return "\n\n".join(filter(None, [heading, "\n".join(points), _GUIDE]))
