"""The MLflow runs of an experiment."""

from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from steelcast.evaluation.summary import Evaluation
from steelcast.experiments import CURRENT, Experiment, Trial
from steelcast.version import code_version
from steelcast_flows.tracking.layout import experiment_tags
from steelcast_flows.tracking.runs import Content, markdown_text, writing_run
from steelcast_flows.tracking.scores import Scores, settings_as_params
from steelcast_flows.tracking.tracker import Logged, Tracker

_LAYOUT = experiment_tags(
    "Trials of other settings. Nothing here was issued.",
    kind="trial",
    metrics=["mape_ratio", "holm_p", "mape", "coverage80"],
    tags=["verdict", "period"],
    order_by="metrics.`mape_ratio`",
)
_GUIDE = (
    "A `mape_ratio` below 1 and a negative `hln` favour the trial over the current settings. "
    "`holm_p` allows for the number of trials."
)


def log_experiment(tracker: Tracker, result: Experiment, label: str = "") -> Logged:
    """One run for the experiment, with a child run for each trial."""
    target, origins = result.trials[0].history.target, result.table["origin"]
    span = {"first_origin": origins.min(), "last_origin": origins.max()}
    changed = dict.fromkeys(setting for trial in result.trials for setting in trial.change)
    evaluation = Evaluation(result.table)
    scores = Scores.of(evaluation)
    shared = {"target": target, "code_version": code_version()} | (
        {"label": label} if label else {}
    )
    content = Content(
        name=f"vary {' and '.join(changed)}",
        description=f"{markdown_text(result.conclusion)}\n\n{_GUIDE}",
        params={**span, "trials": len(result.trials) - 1},
        tags={"kind": "experiment", **shared},
        tables={"summary": result.summary, **evaluation.tests},
        children=[_trial(result, scores, trial, span, shared) for trial in result.trials],
    )
    with tracker.connect() as client:
        experiment_id = tracker.experiment(client, f"{target} experiments", _LAYOUT)
        with writing_run(client, experiment_id, uuid4().hex, content) as run:
            return tracker.logged(experiment_id, run.info.run_id)


def _trial(
    result: Experiment,
    scores: Scores,
    trial: Trial,
    span: Mapping[str, Any],
    tags: Mapping[str, str],
) -> Content:
    row = result.summary.set_index("trial").to_dict("index")[trial.name]
    history = trial.history
    snapshot = history.snapshot(history.origins[-1])
    return Content(
        name=trial.name,
        description="The current settings."
        if trial.name == CURRENT
        else f"Against the current settings: **{row['verdict']}**. {_GUIDE}",
        params={
            **settings_as_params(trial.settings),
            **span,
            "drivers": trial.drivers,
            "fingerprint": snapshot.fingerprint,
        },
        tags={
            "kind": "trial",
            "verdict": row["verdict"],
            "period": " to ".join(map(str, span.values())),
            **tags,
        },
        metrics={
            **scores.metrics(trial.name),
            **{name: row[name] for name in ("mape_ratio", "hln", "hln_p", "holm_p")},
        },
        curves=scores.curves(trial.name, "mape", "coverage80", "coverage95"),
        snapshot=snapshot,
    )
