"""Fetch, validate, archive. Nothing is stored until it is known to give a forecast."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from steelcast.data.plausibility import find_slips, review_update
from steelcast.data.vintages import standing
from steelcast.engine.backtesting import check_history
from steelcast_flows.pipeline.daily_intake import delay_of, review_curve, review_quotes
from steelcast_flows.pipeline.run import Run
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.sources.results import Failure, Outcome
from steelcast_flows.store.days import NO_DAYS, DayRows
from steelcast_flows.store.intake import new_rows
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.series import FileSeries, PublishedSeries, with_inputs
from steelcast_schemas.tables import OBSERVATIONS, validate

_LOG = logging.getLogger(__name__)


def fetch_series(run: Run) -> dict[str, Outcome]:
    last = run.workspace.store.archive.last_ingestion()
    if last and run.as_of < last.as_of:
        run.replay = True
        words = (
            "The archive runs to {last}, so it was replayed as of {day} and nothing was fetched."
        )
        run.notices.append(Notice("replayed", words, last=last.as_of, day=run.as_of))
        return {}
    series = run.settings.series
    if len(run.targets) < len(run.workspace.targets):
        series = {name: series[name] for name in _series_of(run, list(run.targets)) & series.keys()}
    _LOG.info("Fetching the series")
    return fetch_all(
        series,
        run.settings.services,
        folder=run.workspace.root,
        from_files=run.from_files,
        today=run.workspace.today(),
    )


def validate_series(run: Run, fetched: Mapping[str, Outcome]) -> None:
    """Hold each sound series' new rows in the run, and fail the targets that bad input reaches."""
    refused = {}
    for name, result in fetched.items():
        try:
            _take(run, name, result)
        except SteelcastError as error:
            refused[name] = error.notice
    for name in (
        () if run.replay else _series_of(run, list(run.targets)) & run.settings.curves.keys()
    ):
        try:
            _take_curve(run, name)
        except SteelcastError as error:
            refused[name] = error.notice
    run.notices += _outage_notices(run)
    for target in run.targets:
        try:
            _check_target(run, target, refused)
        except SteelcastError as error:
            run.failures[target] = error.notice
    used = _series_of(run, list(run.targets))
    run.notices += [
        Notice("not_archived", "Not archived: {why}", subject=name, why=why)
        for name, why in refused.items()
        if name not in used
    ]
    sound = _series_of(run, run.sound_targets)
    for name in sorted(sound & run.settings.series.keys()):
        # To accept a slip lets the run go on. The doubt lasts for as long as the value does.
        _tell(run, name, find_slips(name, standing(run.observations([name]), run.as_of)))
    # Data that gave no forecast would otherwise use up the series' first ingestion.
    for name in used - sound:
        run.unstored.pop(name, None)
        run.unstored_days.pop(name, None)


def archive_series(run: Run) -> None:
    if run.dry_run or run.replay or not run.sound_targets:
        return
    rows = pd.concat([run.workspace.store.archive.read([]), *run.unstored.values()])
    run.workspace.create_store().archive.append(rows, run.as_of, run.unstored_days)
    run.unstored_days.clear()
    run.unstored.clear()
    run.archived.cache_clear()
    _LOG.info("Archived %d new observations", len(rows))


def _take(run: Run, name: str, result: Outcome) -> None:
    block = run.settings.series[name]
    assert isinstance(block, PublishedSeries)
    if isinstance(result, Failure):
        if not result.outage:
            raise SteelcastError(block.naming(name, result.reason))
        run.outages[name] = Notice.of(result.reason)
        return
    days, notices, problems = NO_DAYS, list(map(Notice.of, result.notices)), list[Notice]()
    delay = block.delay_days
    if delay < 0 and result.days is not None:
        words = (
            "{subject} is dated by day, so a month's mean is not known before the month ends. "
            "Set its delay_days to 0 or more."
        )
        raise SteelcastError(Notice("daily_ahead", words, subject=name))
    if any(target.series == name for target in run.settings.targets.values()):
        delay = delay_of(block, result)
        days, notices, problems = review_quotes(run, name, result, delay)
    elif any(target.exchange_rate == name for target in run.settings.targets.values()):
        days = review_quotes(run, name, result, delay_of(block, result)).rows
    _tell(run, name, [block.naming(name, notice) for notice in notices])
    stored = run.archived(name)
    fetched = result.observations(name, delay, run.workspace.today())
    rows = new_rows(stored, fetched, run.as_of)
    if rows.empty and not len(days):
        return
    before, after = standing(stored), standing(pd.concat([stored, rows]))
    review = review_update(name, before, after, own=isinstance(block, FileSeries))
    in_rows = [block.naming(name, notice) for notice in _slips_in(run, name, notices, rows, days)]
    doubts = [*review.problems, *([] if in_rows else problems)]
    problems = [*in_rows, *doubts]
    if problems and name not in run.accept:
        raise SteelcastError(_held(name, problems, mostly_new=0 < len(before) < 2 * len(rows)))
    _tell(run, name, [*review.notices, *doubts])
    if problems:
        run.notices.append(Notice("accepted", "Accepted '{subject}' as it is.", subject=name))
    if len(rows):
        run.unstored[name] = validate(rows, OBSERVATIONS)
    if len(days):
        run.unstored_days[name] = days


def _take_curve(run: Run, name: str) -> None:
    rows, notices, problems = review_curve(run, name)
    if problems and name not in run.accept:
        raise SteelcastError(_held(name, problems, mostly_new=False))
    _tell(run, name, [*notices, *problems])
    if len(rows):
        run.unstored_days[name] = rows


def _slips_in(
    run: Run, name: str, notices: Sequence[Notice], rows: pd.DataFrame, days: DayRows
) -> list[Notice]:
    """The slips that the reader saw in these months or days. Those of others were accepted."""
    held = run.days([name]).get(name, NO_DAYS)
    months = set(rows["period"].astype(str))
    # A workspace that had only months has accepted theirs.
    old = set() if len(held) else set(run.archived(name)["period"].astype(str)) - months
    new, seen = (set(one["day"].astype("datetime64[D]").astype(str)) for one in (days, held))
    places = [(one, one.values.get("month"), one.values.get("day")) for one in notices]
    return [
        slip
        for slip, month, day in places
        if slip.kind == "slip"
        and (month not in old if day in new else month in months and day not in seen)
    ]


def _held(name: str, problems: Sequence[Notice], mostly_new: bool) -> Notice:
    words = "{problems} Correct it, or if it is right run again with {option} {argument}."
    # Accepted as a revision, another series would be scored against this one's forecasts.
    if mostly_new:
        words += " If it is now another series, give it a new name under [series] instead."
    option, argument = Option("accept"), shlex.quote(name)
    return Notice(
        "held", words, "serious", name, problems=problems, option=option, argument=argument
    )


def _tell(run: Run, name: str, notices: Iterable[Notice]) -> None:
    """All go to the terminal, and all but the routine ones with each forecast from the series."""
    doubts = run.doubts.setdefault(name, [])
    for notice in notices:
        if notice not in run.notices:
            run.notices.append(notice)
        if notice.severity != "routine" and notice not in doubts:
            doubts.append(notice)


def _outage_notices(run: Run) -> list[Notice]:
    """A line for each reason, since one service being down stops many series."""
    by_reason = defaultdict(list)
    for name, reason in run.outages.items():
        months = standing(run.archived(name)).index
        by_reason[reason].append(f"{name} ({f'to {months[-1]}' if len(months) else 'none'})")
    words = "{series} could not be fetched, so archived values were used. {why}"
    return [
        Notice("outage", words, series=names, why=Notice.of(reason))
        for reason, names in by_reason.items()
    ]


def _check_target(run: Run, target: str, refused: Mapping[str, Notice]) -> None:
    recipe = run.workspace.recipe(target)
    if reasons := [refused[name] for name in (*recipe.archived, recipe.curve) if name in refused]:
        raise SteelcastError(
            Notice(reasons[0].kind, "{reasons}", reasons=list(dict.fromkeys(reasons)))
        )
    observations = run.observations(recipe.archived)
    held = set(observations["series"].unique())
    for name in with_inputs([recipe.series], run.settings.series):
        if name in run.outages and name not in held:
            words, why = "{subject} could not be fetched. {why}", Notice.of(run.outages[name])
            raise SteelcastError(Notice("outage", words, subject=name, why=why))
    check_history(run.inputs(target, run.as_of).history(), recipe.model)


def _series_of(run: Run, targets: list[str]) -> set[str]:
    """With their curves, and the exchange rates that the purchasing plan needs."""
    plan, blocks = run.settings.plan, run.settings.series
    rates = with_inputs(blocks.keys() & (plan.rates if plan and targets else ()), blocks)
    recipes = map(run.workspace.recipe, targets)
    own = {name for recipe in recipes for name in (*recipe.archived, *recipe.by_day[1:])}
    return own | {name for name in rates if isinstance(blocks[name], PublishedSeries)}
