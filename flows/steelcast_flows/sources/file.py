"""Series in files: the user's own, and those that stand in for a service under --from-files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from steelcast_flows.files.reader import read_series, read_table, with_rates
from steelcast_flows.sources.results import Download, Failure, Outcome
from steelcast_flows.sources.source import Context, Outage, attempt, failure
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.series import FileSeries, PublishedSeries, ServiceSeries


def read(wanted: Sequence[FileSeries], context: Context) -> list[Outcome]:
    """Columns of one file that are read in the same way are read together."""
    alike: defaultdict[tuple[str, str, bool], list[FileSeries]] = defaultdict(list)
    for series in wanted:
        reading = _reading(series).model_dump_json()
        alike[series.path, reading, series.column is None].append(series)
    outcomes: dict[str, Outcome] = {}
    for group in alike.values():
        found = _spare_sound_columns(group, _read_together(group, context), context)
        outcomes |= {one.request(): outcome for one, outcome in zip(group, found, strict=True)}
    return [outcomes[series.request()] for series in wanted]


def _reading(series: PublishedSeries) -> ReadOptions:
    """A series that is published before its month ends has a value for the running month."""
    keys = series.model_dump(include=set(ReadOptions.model_fields), exclude_unset=True)
    return ReadOptions.parse(
        keys | ({"last_month_complete": True} if series.delay_days < 0 else {})
    )


def _read_together(group: Sequence[FileSeries], context: Context) -> list[Outcome]:
    first = group[0]
    path, options = context.folder / Path(first.path).expanduser(), _reading(first)
    try:
        options = with_rates(options, context.folder, context.rates)
        if first.column is None:
            file = read_series(path, options, today=context.today)
        else:
            file = read_table(path, options, [str(one.column) for one in group], context.today)
    except (SteelcastError, OSError) as error:
        return [Failure(in_terms_of_settings(failure(error).reason), outage=False)] * len(group)
    notices = [in_terms_of_settings(notice) for notice in file.notices]
    # A notice that is about no one column is about them all.
    columns = set(file.table.columns)
    return [
        Download(
            values,
            notices=tuple(one for one in notices if one.subject not in columns - {name}),
            days=file.days.get(str(name)),
        )
        for name, values in file.table.items()
    ]


def _spare_sound_columns(
    group: Sequence[FileSeries], outcomes: list[Outcome], context: Context
) -> list[Outcome]:
    """Halve a group that failed until the bad columns are alone, which takes few readings."""
    if len(group) == 1 or isinstance(outcomes[0], Download):
        return outcomes
    left, right = group[: len(group) // 2], group[len(group) // 2 :]
    of_left, of_right = _read_together(left, context), _read_together(right, context)
    if of_left[0] == of_right[0]:  # one fault in both halves is the file's, not a column's
        return of_left + of_right
    return [
        *_spare_sound_columns(left, of_left, context),
        *_spare_sound_columns(right, of_right, context),
    ]


def read_stand_ins(
    series: Mapping[str, ServiceSeries], folder: Path, context: Context
) -> dict[str, Outcome]:
    """Read `<id>.csv`, or `<name>.csv` for different series that share an id."""
    meanings = defaultdict(set)
    for one in series.values():
        meanings[one.id].add(one.describe())
    stems = {name: one.id if len(meanings[one.id]) == 1 else name for name, one in series.items()}
    readings = {stems[name]: _reading(one) for name, one in series.items()}

    def read_stand_in(stem: str) -> Download:
        if not (path := folder / f"{stem}.csv").exists():
            words = "The folder of {option} has no {file}. Save it there, or drop that option."
            raise Outage(Notice("no_file", words, file=path.name, option=Option("from_files")))
        file = read_series(path, readings[stem], today=context.today)
        values = file.table.iloc[:, 0]
        # A daily series always ends within a month, of which a download says nothing either.
        notices = tuple(one for one in file.notices if not (file.days and one.kind == "unfinished"))
        return Download(values, notices=notices, days=file.days.get(str(values.name)))

    outcomes = {stem: attempt(read_stand_in, stem) for stem in set(stems.values())}
    return {name: outcomes[stem] for name, stem in stems.items()}


def in_terms_of_settings(message: str, whose: str = "the series'") -> Notice:
    """The reader names options, which `run` does not take."""
    notice = Notice.of(message)
    respelt = notice.with_options(lambda key: f"{whose} key `{key}`")
    if respelt == notice:
        return notice
    words = notice.template + " Such keys go in steelcast.toml."
    return Notice(notice.kind, words, notice.severity, notice.subject, **respelt.values)
