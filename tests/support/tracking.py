"""Forecasts of the simulated market to log, and a census of what MLflow then holds."""

from dataclasses import replace
from datetime import date, datetime
from functools import cache

import pandas as pd

from steelcast.data.simulation import simulated_market
from steelcast.outlook import make_outlook
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.ledger import Entry
from steelcast_flows.store.store import Store
from steelcast_flows.tracking.forecast import log_forecast
from steelcast_flows.tracking.registry import align_registry, model_name
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import by_severity

SETTINGS = ModelSettings(members=("no_change", "damped_trend"), horizon=6, window=24)


@cache
def issue(month=12, target="steel", months=60):
    """The outlook and inputs of a run on the 20th of that month of 2024."""
    market = simulated_market("2024-12", months).rename(columns={"steel": target})
    rows = market.rename_axis("period").reset_index().melt("period", var_name="series")
    released = rows["period"].dt.end_time.dt.normalize() + pd.Timedelta(days=14)
    rows = rows.assign(known_at=released.astype("datetime64[ns]"), assumed=True)
    inputs = ArchiveInputs(rows, target, ["iron_ore"], date(2024, month, 20), [5, 19], {})
    return make_outlook(inputs.history(), SETTINGS), inputs


def log(tracker, issue_id="first", alerts=(), **which):
    outputs = tracker.root / "outputs"
    outputs.mkdir(parents=True, exist_ok=True)
    (outputs / "forecast.csv").write_text("synthetic")
    outlook, inputs = issue(**which)
    entry = Entry(
        **dict.fromkeys(("reason", "code_version", "archive_checksum", "forecast_checksum"), ""),
        id=issue_id,
        target=outlook.target,
        origin=outlook.origin,
        revision=0,
        as_of=inputs.as_of,
        issued_at=datetime(2025, 1, 1),
        backdated=True,
        made_afterwards=False,
        recipe={"model": SETTINGS.model_dump(mode="json"), "drivers": inputs.drivers},
        archive_state=1,
        fingerprint=outlook.snapshot.fingerprint,
        prices={str(outlook.origin): outlook.prices.iloc[-1]},
        skill=outlook.evaluation.skill.sentence,
        notices=by_severity(outlook.notices),
        model_name=model_name(outlook.target, {}),
    )
    details = {"outlook": outlook, "observations": inputs.visible(), "alerts": alerts}
    logged = log_forecast(tracker, entry, outlook.forecast, outputs, **details)
    ledger = Store.empty().ledger
    ledger.append(replace(entry, mlflow_run=logged.run_id), outlook.forecast)
    align_registry(tracker, ledger, entry.target, lambda _: outputs, hide_prices=False)
    return logged


def census(client, target="steel"):
    """Counts that a duplicate, or anything left unfinished, would change."""
    experiment = [client.get_experiment_by_name(target).experiment_id]
    runs = client.search_runs(experiment, run_view_type=3)
    (parent,) = (run for run in runs if run.data.tags.get("kind") == "forecast")
    parent = client.get_run(parent.info.run_id)
    name = f"steelcast-{target}"
    return {
        "runs": sorted((run.info.run_name, run.info.status) for run in runs),
        "points": len(client.get_metric_history(parent.info.run_id, "by_horizon/mape")),
        "links": (len(parent.inputs.dataset_inputs), len(parent.outputs.model_outputs)),
        "tables": len(client.list_artifacts(parent.info.run_id, "tables")),
        "models": [str(model.status) for model in client.search_logged_models(experiment)],
        "versions": len(client.search_model_versions(f"name = '{name}'")),
        "alias": str(client.get_model_version_by_alias(name, "current").version),
    }
