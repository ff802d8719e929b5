"""The state of a workspace, read from its database alone."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.beside import beside_published, in_words
from steelcast.models.naive import OF_THE_DAY
from steelcast_flows.alerts.messages import summary
from steelcast_flows.store.ledger import Entry
from steelcast_flows.workspace.due import next_due
from steelcast_flows.workspace.folder import Folder
from steelcast_flows.workspace.live_record import LiveRecord
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, by_severity

_LEDGER_COLUMNS = (
    *("target", "origin", "revision", "as_of", "issued_at"),
    *("made_afterwards", "backdated", "code_version", "reason", "unit", "state", "update"),
)


@dataclass(frozen=True, eq=False)
class Status:
    targets: pd.DataFrame
    """`target, forecasts, origin, issued, next_origin, expected, state`, perhaps `updated`."""
    live: pd.DataFrame
    """`target, origins, n, mape, mape_no_change, coverage80, coverage95`, in percent. With
    daily prices or a curve, also `mape_latest_quote` and `mape_curve`."""
    beside: Sequence[Notice]
    """How the assumptions and other people's forecasts fared in the live record."""
    ledger: pd.DataFrame
    overdue: Sequence[str]
    alerts: Sequence[Notice]
    notices: Sequence[Notice]


def read_status(workspace: Folder, as_of: date | str | None = None) -> Status:
    """The ledger and the alerts as they stood on a date."""
    today = workspace.as_of(as_of)
    entries = [entry for entry in workspace.store.ledger.entries() if entry.as_of <= today]
    targets, live, overdue, notices = [], [], [], []
    beside: list[Notice] = []
    for target in workspace.targets:
        own = [entry for entry in entries if entry.target == target and not entry.is_void_on(today)]
        notices += workspace.store.ledger.void_notices(target, today)
        row, complaint = _progress(workspace, own, today)
        targets.append({"target": target, **row})
        if complaint:
            overdue.append(f"{target}: {complaint}")
        # No prices is no record: the target is new, or now stands for another series.
        with suppress(SteelcastError):
            record = LiveRecord(workspace, workspace.inputs(target, today))
            table = record.table()
            live += [{"target": target, **scores} for scores in _scores(table)]
            beside += [
                Notice(one.kind, "{subject}: {what}", one.severity, target, what=one)
                for one in in_words(beside_published(table))
            ]
            notices += [
                Notice(one.kind, "{subject}: {what}", one.severity, target, what=one)
                for one in record.caveats()
            ]
    if unlogged := sum(entry.mlflow_run is None for entry in entries):
        template = "Forecasts that the next run will log to MLflow: {count}."
        notices.append(Notice("unlogged", template, count=unlogged))
    episodes = workspace.store.alerts.episodes()
    if unsent := sum(len(episode.unsent) for episode in episodes):
        template = "Alert messages that the next run will try to send: {count}."
        notices.append(Notice("unsent", template, count=unsent))
    views = [
        one for entry in entries for one in (entry, *workspace.store.ledger.updates(entry, today))
    ]
    ledger = [[getattr(view, column) for column in _LEDGER_COLUMNS] for view in views]
    return Status(
        pd.DataFrame(targets),
        pd.DataFrame(live),
        beside,
        pd.DataFrame(ledger, columns=_LEDGER_COLUMNS),
        overdue,
        [summary(one) for one in episodes if one.opened <= today < (one.cleared or date.max)],
        by_severity(notices),
    )


def _progress(
    workspace: Folder, entries: Sequence[Entry], today: date
) -> tuple[dict[str, object], str | None]:
    """A target's row, and why its forecast is overdue if it is."""
    if not entries:
        return {"forecasts": 0, "state": "never issued"}, "No forecast has been issued."
    due = next_due(workspace, entries[-1])
    complaint = due.complaint(today)
    view = workspace.store.ledger.newest_view(entries[-1], today)
    return {
        "forecasts": len({entry.origin for entry in entries}),
        "origin": entries[-1].origin,
        "issued": entries[-1].as_of,
        **({"updated": view.as_of} if view.update else {}),
        "next_origin": due.origin,
        "expected": due.day,
        "state": "overdue" if complaint else "waiting" if today > due.day else "up to date",
    }, complaint


def _scores(table: pd.DataFrame) -> Iterable[dict[str, object]]:
    scored = table[table["actual"].notna()]
    if len(scored):
        scores = accuracy(scored).set_index("model")
        yield {
            "origins": scored["origin"].nunique(),
            "n": scores.at[PUBLISHED, "n"],
            "mape": scores.at[PUBLISHED, "mape"],
            "mape_no_change": scores.at["no_change", "mape"],
            **{
                f"mape_{name}": scores.at[name, "mape"]
                for name in OF_THE_DAY
                if name in scores.index
            },
            "coverage80": scores.at[PUBLISHED, "coverage80"],
            "coverage95": scores.at[PUBLISHED, "coverage95"],
        }
