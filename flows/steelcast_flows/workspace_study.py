"""A study of a workspace's own series, and its record in that workspace's MLflow."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from steelcast.data.vintages import as_known
from steelcast.paper.procedure import Study
from steelcast_flows.report.study_output import write_study
from steelcast_flows.runtime.environment import prepare
from steelcast_flows.workspace import Workspace
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve


def stored_prices(workspace: Workspace, target: str | None, drivers: Sequence[str]) -> pd.DataFrame:
    """The target's series and then the drivers', by default its own, as last revised."""
    inputs = workspace.inputs(workspace.target(target))
    table = as_known(inputs.observations, inputs.as_of)
    if inputs.target not in table:
        raise SteelcastError(f"No value of '{inputs.target}' is stored. Do `steelcast run` first.")
    chosen = [resolve(name, inputs.drivers, "driver") for name in drivers]
    stored = [name for name in inputs.drivers if name in table]
    return table.reindex(columns=[inputs.target, *(chosen or stored)])


def log_to_workspace(workspace: Workspace, study: Study, label: str) -> str:
    """Log the settings, results, tables and page as one run, and say where to see it."""
    prepare()
    from steelcast_flows.tracking.study import log_study

    metrics = {
        f"{row['segment']}/{row['protocol']}/{measure}/{row['model']}": row[measure]
        for row in study.tables["accuracy"].to_dict("records")
        for measure in ("mape", "rmse")
    }
    params = {
        "target": study.target,
        "drivers": ", ".join(study.series.columns[1:]),
        "first": str(study.series.index[0]),
        "last": str(study.series.index[-1]),
        **study.settings.model_dump(),
    }
    with TemporaryDirectory() as folder, workspace.lock():
        files = write_study(study, Path(folder, "study.xlsx"), Path(folder, "study.html"), label)
        name = f"{study.target} {params['first']} to {params['last']}"
        logged = log_study(
            workspace.tracker,
            name,
            params=params,
            metrics=metrics,
            tables=study.tables,
            files=files,
        )
    return workspace.tracker.where(logged.link)
