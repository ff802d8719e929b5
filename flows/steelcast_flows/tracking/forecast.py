"""The MLflow run of an issued forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.monitoring.forecasts import weights_by_origin
from steelcast.outlook import Outlook
from steelcast_flows.alerts.messages import summary
from steelcast_flows.store.ledger import PRICE_COLUMNS, Entry
from steelcast_flows.tracking.layout import experiment_tags
from steelcast_flows.tracking.registry import publish_model
from steelcast_flows.tracking.runs import (
    Content,
    find_run,
    markdown_points,
    markdown_text,
    writing_run,
)
from steelcast_flows.tracking.scores import (
    CHART_MONTHS,
    Scores,
    by_month,
    headline_scores,
    settings_as_params,
)
from steelcast_flows.tracking.tracker import Logged, Tracker
from steelcast_schemas.alerts import Finding
from steelcast_schemas.knowledge import is_users

_HEADLINE = ("mape", "mape_vs_naive", "coverage80", "coverage95", "dm/no_change", "hln/no_change")
_GUIDE = (
    "Metrics are of the backtest; `mape`, `coverage` and `score80` are in percent. A negative "
    "`dm/` or `hln/` favours this forecast over that model. Steps are horizons in `by_horizon/`, "
    f"and months in `by_month/`, where step {CHART_MONTHS} is the origin."
)


def log_forecast(
    tracker: Tracker,
    entry: Entry,
    forecast: pd.DataFrame,
    outputs: Path,
    *,
    outlook: Outlook | None = None,
    observations: pd.DataFrame | None = None,
    label: str = "",
    alerts: Sequence[Finding] = (),
) -> Logged:
    """Log an entry once, however often this is called or interrupted.

    The files in `outputs` become artifacts. Without the `outlook`, the run has the issued numbers
    and the headline scores, but no charts of the backtest and no child runs.
    """
    files = [path for path in sorted(outputs.glob("[!.]*")) if path.is_file()]
    content = _as_issued(entry, forecast, files, label, alerts)
    if outlook:
        content = _with_backtest(content, outlook)
    weights = [name for name in content.metrics if name.startswith("weight/")]
    layout = experiment_tags(
        "Issued forecasts, with a child run for each model.",
        kind="forecast",
        metrics=[*_HEADLINE, *weights],
        tags=["skill", "alerts"],
        order_by="-tags.`origin`",
    )
    with tracker.connect() as client:
        experiment_id = tracker.experiment(client, entry.target, layout)
        begun = find_run(client, experiment_id, entry.id)
        with writing_run(client, experiment_id, entry.id, content, begun) as run:
            publish_model(client, run, entry, forecast, observations)
        return tracker.logged(experiment_id, run.info.run_id)


def _as_issued(
    entry: Entry,
    forecast: pd.DataFrame,
    files: Sequence[Path],
    label: str,
    alerts: Sequence[Finding],
) -> Content:
    published = forecast[forecast["model"] == PUBLISHED].set_index("horizon")
    tags = {
        "target": entry.target,
        "origin": str(entry.origin),
        "kind": "forecast",
        "alerts": ", ".join(sorted({alert.kind for alert in alerts})) or "none",
        "code_version": entry.code_version,
        "label": label,
        "unit": entry.unit,
        "revision": str(entry.revision),
        "reissue_reason": entry.reason,
        "made_afterwards": str(entry.made_afterwards).lower(),
    }
    return Content(
        name=f"{entry.target} {entry.origin}",
        description=_description(entry, published.iloc[-1], label, alerts),
        params={
            **entry.recipe["model"],
            "drivers": entry.recipe["drivers"],
            "as_of": entry.as_of,
            "fingerprint": entry.fingerprint,
        },
        tags={name: text for name, text in tags.items() if text},
        metrics={**(entry.scores or {}), "open_alerts": len(alerts)},
        curves={"by_horizon/forecast": published["forecast"]},
        tables={"forecast": published[["month", *PRICE_COLUMNS]]},
        files=files,
    )


def _with_backtest(content: Content, outlook: Outlook) -> Content:
    evaluation = outlook.evaluation
    scores = Scores.of(evaluation)
    rivals = [model for model in outlook.forecast["model"].unique() if model != PUBLISHED]
    rivals = [model for model in rivals if not is_users(model)]
    labels = {name: content.tags[name] for name in ("target", "origin")}
    return replace(
        content,
        params={**content.params, **settings_as_params(outlook.settings)},
        tags={**content.tags, "skill": evaluation.skill.verdict},
        metrics={**headline_scores(outlook), **content.metrics},
        curves={
            **content.curves,
            **scores.curves(PUBLISHED, "mape", "coverage80", "coverage95"),
            **_history_curves(outlook),
        },
        tables={
            **content.tables,
            "accuracy": scores.overall,
            "weights": outlook.weights,
            **evaluation.tests,
        },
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
    entry: Entry, last: "pd.Series[float]", label: str, alerts: Sequence[Finding]
) -> str:
    start = f"{entry.price_series().iloc[-1]:,.2f} {markdown_text(entry.unit or '')}".strip()
    heading = (
        f"From {start} in {entry.origin} to **{last['forecast']:,.2f}** in {last['month']} "
        f"(80% interval {last['lo80']:,.2f} to {last['hi80']:,.2f}). {entry.skill}"
    )
    points = markdown_points(entry.notices, map(summary, alerts), "`report.html` lists them.")
    return "\n\n".join(filter(None, [markdown_text(label), heading, "\n".join(points), _GUIDE]))
