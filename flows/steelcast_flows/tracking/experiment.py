"""Experiments on a workspace, and their MLflow runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from steelcast.backtesting import Progress
from steelcast.experiments import CURRENT, Experiment, Trial, run_experiment
from steelcast.history import History
from steelcast.monthly_table import parse_month
from steelcast.version import code_version
from steelcast_flows.tracking.layout import experiment_tags
from steelcast_flows.tracking.runs import Content, markdown_text, writing_run
from steelcast_flows.tracking.scores import Scores, pairwise_tests
from steelcast_flows.tracking.tracker import Logged, Tracker
from steelcast_flows.workspace import Workspace
from steelcast_schemas.names import resolve

_LAYOUT = experiment_tags(
    "Changed settings, backtested against the current ones. Nothing here was issued.",
    kind="trial",
    metrics=["mape", "mape_ratio", "coverage80", "holm_p"],
    tags=["verdict"],
)
_GUIDE = (
    "A `mape_ratio` below 1 and a negative `hln` favour the trial over the current settings. "
    "`holm_p` allows for the number of trials."
)


def experiment_on_workspace(
    workspace: str | Path,
    vary: Mapping[str, Sequence[Any]],
    *,
    target: str | None = None,
    first_origin: pd.Period | str | None = None,
    last_origin: pd.Period | str | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """`steelcast.experiment` on a workspace's archive and settings. It stores nothing."""
    opened = Workspace.open(workspace)
    name = opened.target(target)
    settings, block = opened.settings, opened.settings.targets[name]

    def history_with(drivers: Sequence[str]) -> History:
        others = [series for series in settings.series if series != block.series]
        chosen = dict.fromkeys(resolve(driver, others, "driver") for driver in drivers)
        targets = {name: block.model_copy(update={"drivers": tuple(chosen)})}
        return Workspace(opened.root, settings.model_copy(update={"targets": targets})).history(
            name
        )

    return run_experiment(
        history_with,
        block.drivers,
        settings.model,
        vary,
        parse_month(first_origin),
        parse_month(last_origin),
        opened.cache(name),
        progress,
    )


def log_experiment(tracker: Tracker, result: Experiment) -> Logged:
    """One run for the experiment, with a child run for each trial."""
    target, origins = result.trials[0].history.target, result.table["origin"]
    span = {"first_origin": origins.min(), "last_origin": origins.max()}
    changed = dict.fromkeys(setting for trial in result.trials for setting in trial.change)
    scores = Scores.of(result.table)
    content = Content(
        name=f"vary {' and '.join(changed)}",
        description=f"{markdown_text(result.conclusion)}\n\n{_GUIDE}",
        params={**span, "trials": len(result.trials) - 1},
        tags={"kind": "experiment", "target": target, "code_version": code_version()},
        tables={"summary": result.summary, **pairwise_tests(result.table)},
        children=[_trial(result, scores, trial, span) for trial in result.trials],
    )
    with tracker.connect() as client:
        experiment_id = tracker.experiment(client, f"{target} experiments", _LAYOUT)
        with writing_run(client, experiment_id, uuid4().hex, content) as run:
            return tracker.logged(experiment_id, run.info.run_id)


def _trial(result: Experiment, scores: Scores, trial: Trial, span: Mapping[str, Any]) -> Content:
    row = result.summary.set_index("trial").to_dict("index")[trial.name]
    history = trial.history
    snapshot = history.snapshot(history.origins[-1])
    return Content(
        name=trial.name,
        description="The current settings."
        if trial.name == CURRENT
        else f"Against the current settings: **{row['verdict']}**. {_GUIDE}",
        params={
            **trial.settings.model_dump(),
            **span,
            "drivers": trial.drivers,
            "fingerprint": snapshot.fingerprint,
        },
        tags={"kind": "trial", "target": history.target, "verdict": row["verdict"]},
        metrics={
            **scores.metrics(trial.name),
            **{name: row[name] for name in ("mape_ratio", "hln", "hln_p", "holm_p")},
        },
        curves=scores.curves(trial.name, "mape", "coverage80", "coverage95"),
        snapshot=snapshot,
    )
