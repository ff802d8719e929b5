"""One logged model and one registered version for each issued forecast."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd

from steelcast_flows.store.ledger import Entry, Ledger
from steelcast_flows.tracking.model import DATA_FOLDER, ForecastModel
from steelcast_flows.tracking.runs import NOTE_TAG, markdown_text
from steelcast_flows.tracking.tracker import Tracker

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import LoggedModel, Run
    from mlflow.entities.model_registry import ModelVersion

ALIAS = "current"

_STANDS = "issued"
_PAGES = ("report.html", "forecast.xlsx")


def model_name(target: str, taken: Mapping[str, str]) -> str:
    """`taken` holds each target's name so far. Of two that would share one, the first keeps it."""
    name = "steelcast-" + re.sub(r"[^\w\-]", "_", target)
    if name in taken.values():
        name += "-" + hashlib.sha256(target.encode()).hexdigest()[:6]
    return taken.get(target, name)


def publish_model(
    client: "MlflowClient",
    run: "Run",
    entry: Entry,
    forecast: pd.DataFrame,
    observations: pd.DataFrame | None,
) -> None:
    """Each step is skipped if an earlier attempt got that far."""
    from mlflow.exceptions import MlflowException

    logged, name = _log(client, run, entry, forecast, observations), str(entry.model_name)
    try:
        about = f"Issued forecasts of {markdown_text(entry.target)}, a version each."
        client.create_registered_model(name, description=about)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    version = _versions(client, entry).get(run.info.run_id) or client.create_model_version(
        name,
        logged.artifact_location,
        run.info.run_id,
        tags={"origin": str(entry.origin), "unit": entry.unit or "", "state": _STANDS},
        description=f"The forecast from {entry.origin}.",
        model_id=logged.model_id,
    )
    # What the UI reads to show a logged model as registered.
    listed = json.dumps([{"name": name, "version": int(version.version)}])
    client.set_logged_model_tags(logged.model_id, {"mlflow.modelVersions": listed})


def unregistered(tracker: Tracker, entries: Sequence[Entry]) -> set[str]:
    """The ids of the entries that have no version in MLflow, or one whose files are gone."""
    lacking = set()
    with tracker.connect() as client:
        for _, group in groupby(entries, lambda entry: entry.model_name):
            own = list(group)
            whole = {run for run, one in _versions(client, own[0]).items() if _has_files(one)}
            lacking |= {entry.id for entry in own if entry.mlflow_run not in whole}
    return lacking


def align_registry(
    tracker: Tracker,
    ledger: Ledger,
    target: str,
    folder_of: Callable[[Entry], Path],
    hide_prices: bool,
) -> None:
    """Make a target's versions, their runs and the alias say what the ledger says."""
    if not (entries := ledger.entries(target)):
        return
    name, current = str(entries[0].model_name), None
    with tracker.connect() as client:
        if not (versions := _versions(client, entries[0])):
            return
        for entry in entries:
            if not (version := versions.get(entry.mlflow_run or "")):
                continue
            if "state" not in version.tags:
                _add_numbers(client, version, ledger.forecast(entry))
            wanted = {"state": entry.state or _STANDS, "pages": "indexed" if hide_prices else ""}
            if wanted != {tag: version.tags.get(tag, "") for tag in wanted}:
                if entry.state or hide_prices or version.tags.get("pages"):
                    _show_again(client, version, entry, folder_of(entry))
                for tag, value in wanted.items():
                    client.set_model_version_tag(name, version.version, tag, value)
            if not entry.state:
                current = str(version.version)
        held = client.get_registered_model(name).aliases.get(ALIAS)
        if current and current != str(held):
            client.set_registered_model_alias(name, ALIAS, current)
        elif held and not current:
            client.delete_registered_model_alias(name, ALIAS)


def _versions(client: "MlflowClient", entry: Entry) -> dict[str, "ModelVersion"]:
    """Those of the entry's registered model, by run."""
    found = client.search_model_versions(f"name = '{entry.model_name}'")
    return {str(version.run_id): version for version in found}


def _has_files(version: "ModelVersion") -> bool:
    place = urlsplit(str(version.source))
    return place.scheme != "file" or Path(url2pathname(place.path), "MLmodel").exists()


def _add_numbers(client: "MlflowClient", version: "ModelVersion", forecast: pd.DataFrame) -> None:
    """The first release logged only a model's inputs."""
    experiment_id = client.get_run(str(version.run_id)).info.experiment_id
    logged = _logged_by(client, experiment_id, str(version.run_id))
    with TemporaryDirectory() as temporary:
        ForecastModel.of(forecast).save_numbers(Path(temporary, DATA_FOLDER))
        for model in logged:
            client.log_model_artifacts(model.model_id, temporary)


def _show_again(
    client: "MlflowClient", version: "ModelVersion", entry: Entry, folder: Path
) -> None:
    """Give a run today's pages, and the warning if its forecast no longer stands."""
    run = client.get_run(str(version.run_id))
    if run.info.lifecycle_stage != "active":
        return
    run_id = run.info.run_id
    for page in filter(Path.exists, (folder / name for name in _PAGES)):
        client.log_artifact(run_id, str(page))
    if entry.warning and run.data.tags.get("state") != entry.state:
        warning = f"**{markdown_text(entry.warning)}**"
        client.update_model_version(version.name, version.version, warning)
        client.update_run(run_id, name=f"{entry.target} {entry.origin} ({entry.state})")
        client.set_tag(run_id, NOTE_TAG, f"{warning}\n\n{run.data.tags.get(NOTE_TAG, '')}")
        client.set_tag(run_id, "state", entry.state)


def _logged_by(client: "MlflowClient", experiment_id: str, run_id: str) -> list["LoggedModel"]:
    return client.search_logged_models([experiment_id], f"source_run_id = '{run_id}'")


def _log(
    client: "MlflowClient",
    run: "Run",
    entry: Entry,
    forecast: pd.DataFrame,
    observations: pd.DataFrame | None,
) -> "LoggedModel":
    from mlflow.entities import LoggedModelOutput

    run_id, experiment_id = run.info.run_id, run.info.experiment_id
    earlier = _logged_by(client, experiment_id, run_id)
    logged = next(iter(earlier), None) or client.create_logged_model(
        experiment_id, f"forecast-{entry.origin}", run_id, model_type="forecast"
    )
    behind = {"as_of": str(entry.as_of), "code_version": entry.code_version, "unit": entry.unit}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary, "model")
        ForecastModel.of(forecast).save(folder, entry.recipe | behind, observations)
        client.log_model_artifacts(logged.model_id, str(folder))
    client.finalize_logged_model(logged.model_id, "READY")
    outputs = client.get_run(run_id).outputs
    if not (outputs and outputs.model_outputs):
        client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])
    return logged
