"""One logged model and one registered version for each issued forecast."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd

from steelcast_flows.tracking.model import ForecastModel
from steelcast_flows.tracking.runs import markdown_text

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import LoggedModel, Run

ALIAS = "current"


def model_name(target: str) -> str:
    return "steelcast-" + re.sub(r"[^\w\-]", "_", target)


def publish_model(
    client: "MlflowClient", run: "Run", model: ForecastModel, target: str, origin: pd.Period
) -> None:
    """Each step is skipped if an earlier attempt got that far."""
    from mlflow.exceptions import MlflowException

    logged = _log(client, run, model, origin)
    name = model_name(target)
    try:
        client.create_registered_model(
            name, description=f"Issued forecasts of {markdown_text(target)}, a version each."
        )
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    earlier = client.search_model_versions(f"run_id = '{run.info.run_id}'")
    version = next(iter(earlier), None) or client.create_model_version(
        name,
        logged.artifact_location,
        run.info.run_id,
        tags={"origin": str(origin)},
        description=f"The forecast from {origin}.",
        model_id=logged.model_id,
    )
    # A forecast that is made or logged late must not displace a newer one.
    current = client.get_registered_model(name).aliases.get(ALIAS)
    if not current or client.get_model_version(name, current).tags.get("origin", "") <= str(origin):
        client.set_registered_model_alias(name, ALIAS, version.version)


def _log(
    client: "MlflowClient", run: "Run", model: ForecastModel, origin: pd.Period
) -> "LoggedModel":
    from mlflow.entities import LoggedModelOutput

    run_id, experiment_id = run.info.run_id, run.info.experiment_id
    earlier = client.search_logged_models([experiment_id], f"source_run_id = '{run_id}'")
    logged = next(iter(earlier), None) or client.create_logged_model(
        experiment_id, f"forecast-{origin}", run_id, model_type="forecast"
    )
    with TemporaryDirectory() as temporary:
        model.save(folder := Path(temporary, "model"))
        client.log_model_artifacts(logged.model_id, str(folder))
    client.finalize_logged_model(logged.model_id, "READY")
    outputs = client.get_run(run_id).outputs
    if not (outputs and outputs.model_outputs):
        client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])
    return logged
