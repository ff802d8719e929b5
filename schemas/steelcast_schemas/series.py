"""The `[series.NAME]` blocks, which say where each series comes from, and `[services]`."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import suggest
from steelcast_schemas.notices import Notice
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.section import Section

# An id becomes part of a URL and of a file name.
_ID = r"^[A-Za-z0-9][A-Za-z0-9_.]{0,99}$"
_DELAY = (
    "Days from a period's end to its publication, assumed where no release date is known. "
    "Negative for a survey that is published before its period ends."
)


class Series(Section):
    """What every series has."""

    source: str = Field(description="Where the series comes from.")
    title: str = Field("", description="What the series measures.")
    unit: str = Field("", description="Its unit, such as USD/t.")
    max_age: int = Field(
        6, ge=0, le=120, description="Months that a driver may trail the origin and still be used."
    )

    def describe(self) -> str:
        """Where the series comes from, in a few words."""
        return self.source

    def naming(self, name: str, message: str) -> Notice:
        """A source's message about this series, opened with the name that the user gave it."""
        notice = Notice.of(message)
        return Notice(notice.kind, "{subject}: {notice}", notice.severity, name, notice=notice)


class PublishedSeries(Series):
    """A series that is read from somewhere, and archived."""

    delay_days: int = Field(0, ge=-730, le=730, description=_DELAY)

    def request(self) -> str:
        """The same text for any two blocks that ask for the same values."""
        return self.model_dump_json(exclude={"title", "unit", "max_age", "delay_days"})


class ServiceSeries(PublishedSeries):
    """`source = "fred"`, and what the other services' series have too."""

    id: str = Field(pattern=_ID, description="The service's code for the series.")
    delay_days: int = Field(30, ge=-730, le=730, description=_DELAY)

    def describe(self) -> str:
        return f"{self.source.upper()} {self.id}"


class TcmbSeries(ServiceSeries):
    """`source = "tcmb"`: the Turkish central bank's EVDS."""

    since: int = Field(2003, ge=1950, le=2100, description="The first year to ask for.")


class TuikSeries(ServiceSeries):
    """`source = "tuik"`: one series of the Turkish Statistical Institute's dataflow `id`."""

    version: str = Field("1.0", pattern=r"^\d+(\.\d+)*$", description="The dataflow's version.")
    filter: dict[str, str] = Field(
        default_factory=dict,
        description="Dimension codes that pick one series. YAYIM_DONEMI pins an edition.",
    )

    def describe(self) -> str:
        return " ".join([super().describe(), *self.filter.values()])


class FileSeries(PublishedSeries, ReadOptions):
    """`source = "file"`: a column of the user's own file, read again at every run."""

    path: str = Field(min_length=1, description="The file, relative to the workspace or absolute.")
    column: str | None = Field(None, description="Its column, if it has several.")

    @property
    def file_name(self) -> str:
        """Without its folders, which are nobody else's business."""
        return PureWindowsPath(self.path).name  # It splits at either kind of slash.

    def describe(self) -> str:
        return f"{self.file_name}, column {self.column}" if self.column else self.file_name

    def naming(self, name: str, message: str) -> Notice:
        """By its file, so that what many columns share is said once."""
        return super().naming(self.file_name, message)


class SimulatedSeries(PublishedSeries):
    """`source = "simulated"`: a column of the demo's made-up market."""

    column: str = Field(description="The column of `steelcast demo-data`.")
    seed: int = Field(0, ge=0, lt=2**31, description="Which simulated market.")


class DerivedSeries(Series):
    """`source = "derived"`: computed from other series, as they were known at each date."""

    operation: Literal["ratio", "product", "chain", "splice", "inverse"] = Field(
        description="First input over second; their product; percent growth chained to a level; "
        "the first input continued by the second; or one over the input."
    )
    inputs: tuple[str, ...] = Field(
        description="Names of series: one for `chain` and `inverse`, else two."
    )
    scale: float = Field(1.0, gt=0, description="A constant that multiplies the result.")

    @model_validator(mode="after")
    def _count_inputs(self) -> Self:
        needed = 1 if self.operation in ("chain", "inverse") else 2
        if len(self.inputs) != needed:
            raise ValueError(f"a {self.operation} takes {needed} series. Correct `inputs`.")
        return self

    def describe(self) -> str:
        return f"{self.operation} of {' and '.join(self.inputs)}"


# Each published source is read by the module of its name in `steelcast_flows.sources`.
SOURCES: dict[str, type[Series]] = {
    "fred": ServiceSeries,
    "tcmb": TcmbSeries,
    "tuik": TuikSeries,
    "file": FileSeries,
    "simulated": SimulatedSeries,
    "derived": DerivedSeries,
}


def _by_source(block: Any) -> Any:
    if not isinstance(block, Mapping):
        return block
    if "source" not in block:
        raise ValueError(f"`source` is missing. Choose from: {', '.join(SOURCES)}.")
    if (source := str(block["source"])) not in SOURCES:
        raise ValueError(f"unknown source '{source}'. {suggest(source, SOURCES)}")
    return SOURCES[source].model_validate(block)


SeriesSettings = Annotated[SerializeAsAny[Series], BeforeValidator(_by_source)]


def rates_of(name: str, series: Mapping[str, Series]) -> tuple[str, ...]:
    """The series by which a log's other currencies are converted."""
    block = series[name]
    given = block.rates.values() if isinstance(block, FileSeries) else ()
    rates = tuple(rate for rate in given if isinstance(rate, str) and rate in series)
    for rate in rates:
        if not isinstance(series[rate], PublishedSeries) or getattr(series[rate], "rates", None):
            raise SteelcastError(
                f"The rate '{rate}' of '{name}' is itself computed. Name the series that it comes "
                "from, whichever way that is quoted."
            )
    return rates


def with_inputs(names: Iterable[str], series: Mapping[str, Series]) -> list[str]:
    """`names` and all that they are derived from, each after its inputs."""
    inputs: dict[str, tuple[str, ...]] = {}
    waiting = list(names)
    for name in waiting:
        if name not in series:
            words, hint = "There is no series '{subject}'. {hint}", suggest(name, series)
            raise SteelcastError(Notice("unknown_series", words, subject=name, hint=hint))
        if name not in inputs:
            block = series[name]
            inputs[name] = (
                block.inputs if isinstance(block, DerivedSeries) else rates_of(name, series)
            )
            waiting.extend(inputs[name])
    try:
        return list(TopologicalSorter(inputs).static_order())
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        words = "A series is derived from itself ({circle}). Correct `inputs`."
        raise SteelcastError(Notice("circular_series", words, circle=circle)) from None


def is_simulated(names: Iterable[str], series: Mapping[str, Series]) -> bool:
    return any(isinstance(series[name], SimulatedSeries) for name in with_inputs(names, series))


# Without `@` or `?`, an address has no room for a password or a key.
_Url = Annotated[str, Field(pattern=r"^https?://[^\s/@?#]+(/[^\s?#]*)?$")]


class ServiceSettings(Section):
    """The `[services]` block. A variable such as STEELCAST_FRED_URL overrides `fred_url`."""

    fred_url: _Url = Field("https://fred.stlouisfed.org", description="FRED without a key.")
    fred_api_url: _Url = Field("https://api.stlouisfed.org", description="FRED with a key.")
    tcmb_url: _Url = Field("https://evds3.tcmb.gov.tr/igmevdsms-dis", description="TCMB's EVDS.")
    tuik_url: _Url = Field("https://nsiws.tuik.gov.tr/rest", description="TUIK with a key.")
    tuik_token_url: _Url = Field(
        "https://giris.tuik.gov.tr/realms/web/protocol/openid-connect/token",
        description="Where a TUIK key is exchanged for a token.",
    )
    tuik_download_url: _Url = Field(
        "https://databrowser2.tuik.gov.tr/api/core/nodes/1", description="TUIK without a key."
    )
    timeout: float = Field(30, gt=0, le=600, description="Seconds allowed for one request.")
    attempts: int = Field(5, ge=1, le=10, description="Tries for each request.")
    backoff: float = Field(
        0.5, ge=0, le=60, description="Seconds before the second try; each wait doubles."
    )
    requests_per_second: float = Field(1.8, gt=0, description="The most sent to one service.")
    max_megabytes: float = Field(50, gt=0, description="The largest answer accepted, unpacked.")
    tcmb_legacy_tls: bool = Field(
        False, description="Allow EVDS legacy TLS renegotiation. Certificates are still checked."
    )
