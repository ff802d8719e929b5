"""The MLflow run of a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from steelcast_flows.tracking.layout import experiment_tags
from steelcast_flows.tracking.runs import Content, writing_run
from steelcast_flows.tracking.tracker import Logged, Tracker

_ABOUT = "The steel paper's procedure, a run each. None of it is an issued forecast."
_COLUMNS = 6


def log_study(
    tracker: Tracker,
    name: str,
    *,
    params: Mapping[str, Any],
    metrics: Mapping[str, float],
    tables: Mapping[str, pd.DataFrame],
    files: Sequence[Path] = (),
) -> Logged:
    content = Content(name, _ABOUT, params, {"kind": "study"}, metrics, tables=tables, files=files)
    with tracker.connect() as client:
        layout = experiment_tags(_ABOUT, "study", list(metrics)[:_COLUMNS], tags=[])
        experiment_id = tracker.experiment(client, "studies", layout)
        with writing_run(client, experiment_id, uuid4().hex, content) as run:
            return tracker.logged(experiment_id, run.info.run_id)
