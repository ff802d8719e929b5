"""A study's record in a workspace's MLflow."""

from pathlib import Path
from tempfile import TemporaryDirectory

from steelcast.paper.procedure import Study
from steelcast_flows.report.study_output import write_study
from steelcast_flows.runtime.environment import prepare
from steelcast_flows.workspace.folder import Folder


def log_to_workspace(workspace: Folder, study: Study, label: str) -> str:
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
