"""Writing a run and its children so that a second attempt completes the first."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from steelcast_flows.tracking.tracker import ID_TAG
from steelcast_schemas.digest import Digest

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import DatasetInput, Metric, Run

    from steelcast.data.snapshot import Snapshot

NOTE_TAG = "mlflow.note.content"
_PARENT_TAG = "mlflow.parentRunId"


@dataclass(frozen=True)
class Content:
    """What a run shows. `description` is Markdown, and a curve's index holds its steps."""

    name: str
    description: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, float] = field(default_factory=dict)
    curves: Mapping[str, "pd.Series[float]"] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    files: Sequence[Path] = ()
    snapshot: "Snapshot | None" = None
    children: Sequence["Content"] = ()


def find_run(client: "MlflowClient", experiment_id: str, key: str) -> "Run | None":
    found = client.search_runs([experiment_id], f"tags.`{ID_TAG}` = '{key}'", max_results=1)
    return found[0] if found else None


@contextmanager
def writing_run(
    client: "MlflowClient",
    experiment_id: str,
    key: str,
    content: Content,
    begun: "Run | None" = None,
) -> Iterator["Run"]:
    """Write a run under `key`, or complete the one that an earlier attempt had `begun`.

    It is marked finished last, after the caller's additions.
    """
    run = _write(client, experiment_id, content, {ID_TAG: key}, begun)
    run_id = run.info.run_id
    earlier = (
        client.search_runs([experiment_id], f"tags.`{_PARENT_TAG}` = '{run_id}'") if begun else ()
    )
    by_key = {child.data.tags.get(ID_TAG): child for child in earlier}
    for number, child in enumerate(content.children):
        place = {ID_TAG: f"{key}/{number}", _PARENT_TAG: run_id}
        written = _write(client, experiment_id, child, place, by_key.get(place[ID_TAG]))
        client.set_terminated(written.info.run_id)
    yield run
    client.set_terminated(run_id)


def markdown_text(text: str) -> str:
    """A user's words, kept from being read as Markdown or HTML."""
    return re.sub(r"([\\`*\[\]<>&|~#!]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def markdown_points(notices: Iterable[str], alerts: Iterable[str], unfold: str) -> list[str]:
    """Warnings, then alerts, then notes. `unfold` says where the routine ones are in full."""
    digest = Digest.of(notices)
    return [
        *(f"- **Warning:** {markdown_text(notice)}" for notice in digest.serious),
        *(f"- **Alert:** {markdown_text(alert)}" for alert in alerts),
        *(f"- {markdown_text(note)}" for note in digest.notes(unfold)),
    ]


def _write(
    client: "MlflowClient",
    experiment_id: str,
    content: Content,
    place: Mapping[str, str],
    begun: "Run | None",
) -> "Run":
    """Every kind of thing in a batch costs a transaction, so only what the run lacks is sent."""
    from mlflow.entities import Param, RunTag

    paths = {name: f"tables/{_key(name)}.json" for name in content.tables}
    tags = {_key(name): value for name, value in content.tags.items()}
    tags |= {**place, "mlflow.source.name": "steelcast", NOTE_TAG: content.description}
    if paths:
        # What `log_table` sets for the UI's table view; that call would append on a second attempt.
        listed = [{"path": path, "type": "table"} for path in paths.values()]
        tags["mlflow.loggedArtifacts"] = json.dumps(listed)
    run = begun or client.create_run(experiment_id, tags=tags, run_name=content.name)
    run_id = run.info.run_id
    params = {_key(name): _shown(value) for name, value in content.params.items()}
    client.log_batch(
        run_id,
        # MLflow drops a repeated point only if its time is the same too.
        metrics=_points(content, run.info.start_time),
        params=[Param(*pair) for pair in params.items() if pair[0] not in run.data.params],
        tags=[RunTag(*pair) for pair in tags.items() if pair not in run.data.tags.items()],
    )
    if content.snapshot:
        client.log_inputs(run_id, [_dataset(content.snapshot)])
    for name, table in content.tables.items():
        client.log_text(run_id, _as_json(table), paths[name])
    for file in content.files:
        client.log_artifact(run_id, str(file))
    return run


def _points(content: Content, time: int) -> list["Metric"]:
    from mlflow.entities import Metric

    series = {_key(name): [(0, value)] for name, value in content.metrics.items()}
    for name, curve in content.curves.items():
        series[_key(name)] = list(zip(curve.index, curve, strict=True))
    return [
        Metric(name, float(value), time, step)
        for name, points in series.items()
        for step, value in points
        if math.isfinite(value)
    ]


def _dataset(snapshot: "Snapshot") -> "DatasetInput":
    from mlflow.entities import Dataset, DatasetInput, InputTag

    columns = [{"name": name, "type": "double"} for name in ("price", *snapshot.driver_names)]
    dataset = Dataset(
        name=f"snapshot {snapshot.months[0]} to {snapshot.origin}",
        digest=snapshot.fingerprint[:8],
        source_type="code",
        source=json.dumps({"tags": {"mlflow.source.name": "steelcast archive"}}),
        schema=json.dumps({"mlflow_colspec": columns}),
        profile=json.dumps({"num_rows": len(snapshot.target)}),
    )
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


def _key(name: str) -> str:
    """One character that MLflow does not allow in a name would make it refuse the whole batch."""
    return "/".join(re.sub(r"[^\w\- ]", "_", part) or "_" for part in name.split("/"))[:250]


def _shown(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _as_json(table: pd.DataFrame) -> str:
    table = table.reset_index(drop=not any(table.index.names))
    months = [name for name, kind in table.dtypes.items() if isinstance(kind, pd.PeriodDtype)]
    table = table.astype(dict.fromkeys(months, str))
    return table.to_json(orient="split", index=False, double_precision=4, default_handler=str)
