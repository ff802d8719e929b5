"""What a workspace knows that a report should say."""

from collections.abc import Collection, Iterator

import pandas as pd

from steelcast.data.vintages import standing
from steelcast_flows.alerts.episodes import open_episodes
from steelcast_flows.alerts.messages import summary
from steelcast_flows.report.context import ReportContext, SeriesNote, UpdateNote
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.ledger import Entry
from steelcast_flows.workspace.folder import Folder
from steelcast_flows.workspace.live_record import LiveRecord
from steelcast_schemas.alerts import Episode
from steelcast_schemas.notices import Notice
from steelcast_schemas.series import with_inputs

_UNFETCHED = Notice("unfetched", "could not be fetched; archived values used")


def report_context(
    workspace: Folder,
    inputs: ArchiveInputs,
    unfetched: Collection[str] = (),
) -> ReportContext:
    """`unfetched` series are marked as such."""
    target, record = inputs.target, LiveRecord(workspace, inputs)
    return ReportContext(
        label=workspace.label(target),
        unit=workspace.unit(target),
        is_index=workspace.settings.targets[target].index,
        as_of=inputs.as_of,
        indexed=workspace.settings.targets[target].hide_prices,
        previous=record.previous(),
        live=record.table(),
        series=list(_series_notes(workspace, inputs, unfetched)),
        alerts=list(map(summary, alerts_of(workspace, target))),
        notices=record.caveats(),
        revised_data=bool(inputs.visible()["assumed"].any()),
    )


def update_note(
    workspace: Folder, view: Entry | None, issued: Entry | None = None
) -> UpdateNote | None:
    """For a `view` that is an update, or for one that is yet to be made of what was `issued`."""
    ledger = workspace.store.ledger
    if view and view.update:
        issued = ledger.as_issued(view)
    if issued is None:
        return None
    return UpdateNote(issued.as_of, ledger.forecast(issued), view.moves if view else {})


def alerts_of(workspace: Folder, target: str) -> list[Episode]:
    """Open alerts about a target or the series behind it."""
    series = workspace.recipe(target).archived
    return [
        episode
        for episode in open_episodes(workspace.store.alerts.about(target, *series))
        if episode.target == target or (not episode.target and episode.subject in series)
    ]


def _series_notes(
    workspace: Folder, inputs: ArchiveInputs, unfetched: Collection[str]
) -> Iterator[SeriesNote]:
    # The user's own files are dated afresh for a forecast. Here their real dates are wanted.
    recipe = workspace.recipe(inputs.target).as_recorded()
    recorded = recipe.inputs(workspace.store.archive.read(recipe.archived), inputs.as_of).visible()
    blocks, visible = workspace.settings.series, inputs.visible()
    for name in (inputs.target, *inputs.drivers):
        series = workspace.settings.targets[name].series if name == inputs.target else name
        if series not in blocks:  # An earlier forecast's driver, since removed from the settings.
            continue
        last = max(standing(visible[visible["series"] == name]).index, default=None)
        rows = recorded[recorded["series"] == name]
        # An assumed date is not shown as if it were a release.
        dated = rows.loc[(rows["period"] == last) & ~rows["assumed"], "known_at"]
        stale = any(source in unfetched for source in with_inputs([series], blocks))
        yield SeriesNote(
            name,
            blocks[series].describe(),
            last,
            pd.Timestamp(dated.min()).date() if len(dated) else None,
            _UNFETCHED if stale else "",
            title=blocks[series].title or (workspace.title(name) if name == inputs.target else ""),
        )
