"""The whole of `steelcast.toml`."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PositiveFloat, field_validator, model_validator

from steelcast_schemas.alerts import AlertSettings
from steelcast_schemas.knowledge import checked_assumptions
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.names import suggest
from steelcast_schemas.plan import PlanSettings
from steelcast_schemas.reading import ReadOptions
from steelcast_schemas.schedule import ScheduleSettings
from steelcast_schemas.section import Section
from steelcast_schemas.series import SeriesSettings, ServiceSettings, with_inputs

FILE_NAME = "steelcast.toml"
VARIABLE = re.compile(r"\$\{(\w+)\}")

_LONGEST_NAME = 60
_PASSWORD = re.compile(r"://[^/:@]*:(.+)@|[?&]password=([^&]+)")


def folder_name(text: str) -> str:
    """The nearest name that every system accepts for a folder, and that no page of ours has."""
    name = re.sub(r"[^\w.\- ]+|\.(?=html$)", "_", text[:_LONGEST_NAME], flags=re.IGNORECASE)
    name = name.strip("._- ") or "price"
    return f"a_{name}"[:_LONGEST_NAME] if PureWindowsPath(name).is_reserved() else name


def _without_password(url: str) -> str:
    for match in _PASSWORD.finditer(url):
        if not VARIABLE.fullmatch(match[1] or match[2]):
            raise ValueError(
                "a password does not belong in this file. Write ${VARIABLE} in its place, and "
                "set that variable."
            )
    return url


def _month(text: str) -> str:
    if not re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])", text):
        raise ValueError("write each month as YYYY-MM.")
    return text


_Url = Annotated[str, AfterValidator(_without_password)]
_Month = Annotated[str, AfterValidator(_month)]


def curve_name(target: str) -> str:
    """What the archive, `check` and `--accept` call a target's curve."""
    return f"{target}.curve"


class CurveSettings(ReadOptions):
    """A target's `curve`: a file's path, or a table that also says how to read it."""

    path: str = Field(min_length=1, description="The file, relative to the workspace or absolute.")
    column: str | None = Field(None, description="The column of prices, if a row has several.")

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given


class TargetSettings(Section):
    """A `[targets.NAME]` block. NAME is also the target's folder under `outputs`."""

    series: str = Field(description="The series to forecast; NAME if unset.")
    drivers: tuple[str, ...] = Field((), description="Series that may explain it.")
    exchange_rate: str = Field(
        "",
        description="For a price in a [local currency](currencies.md): the series that holds that "
        "currency per dollar.",
    )
    rate_path: dict[_Month, PositiveFloat] = Field(
        {}, description='Your own view of that rate, as in `{ "2027-12" = 52.0 }`.'
    )
    curve: CurveSettings | None = Field(
        None, description="A file of [futures or forward prices](daily-prices.md#in-a-workspace)."
    )
    unit: str = Field("", description="Shown beside prices; the series' own unit if unset.")
    currency: str = Field("", description="Shown with the unit, such as USD.")
    index: bool = Field(False, description="Whether the prices are an index, not money.")
    hide_prices: bool = Field(
        False, description="Show the latest price as 100 in the report and the workbook."
    )
    assume: Annotated[tuple[str, ...], AfterValidator(checked_assumptions)] = Field(
        (), description="[Your assumptions](what-you-know.md), such as '+25% from 2027-03'."
    )
    others: str = Field("", description="A file of other people's forecasts, to score.")
    blend: bool = Field(False, description="Blend those in, as far as their record warrants.")


class StorageSettings(Section):
    """The `[storage]` block. In a URL, `${NAME}` stands for that environment variable."""

    database: _Url | None = Field(
        None, description="PostgreSQL URL of the archive and ledger; steelcast.db if unset."
    )
    mlflow: _Url | None = Field(
        None, description="PostgreSQL or tracking server URL for MLflow; mlflow.db if unset."
    )


class ComputeSettings(Section):
    """The `[compute]` block."""

    workers: int | None = Field(
        None,
        ge=1,
        le=256,
        description="Local processes that forecast targets side by side. If unset, one for each "
        "core, as far as there are four targets and 1 GB of memory for each.",
    )
    scheduler: _Url | None = Field(
        None, description="Address of an existing Dask scheduler, to use instead."
    )


class Settings(Section):
    """The top level of `steelcast.toml`."""

    label: str = Field("", description="A banner for every output, such as 'Confidential'.")
    targets: dict[str, TargetSettings] = Field(min_length=1, description="What to forecast.")
    series: dict[str, SeriesSettings] = Field(description="Where each series comes from.")
    model: ModelSettings = Field(default_factory=ModelSettings, description="How to forecast.")
    plan: PlanSettings | None = Field(None, description="The [purchasing plan](plan.md).")
    services: ServiceSettings = Field(
        default_factory=ServiceSettings, description="How to reach FRED, TCMB and TUIK."
    )
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings, description="When to run.")
    alerts: AlertSettings = Field(default_factory=AlertSettings, description="Where alerts go.")
    storage: StorageSettings = Field(
        default_factory=StorageSettings, description="Where the records are kept."
    )
    compute: ComputeSettings = Field(
        default_factory=ComputeSettings, description="Where targets are forecast."
    )

    @property
    def curves(self) -> dict[str, CurveSettings]:
        return {curve_name(name): one.curve for name, one in self.targets.items() if one.curve}

    @field_validator("targets", mode="before")
    @classmethod
    def _series_defaults_to_name(cls, targets: Any) -> Any:
        if not isinstance(targets, Mapping):
            return targets
        return {
            name: {"series": name, **block} if isinstance(block, Mapping) else block
            for name, block in targets.items()
        }

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        with_inputs(self.series, self.series)
        spellings = Counter(name.casefold() for name in self.targets)
        for name, target in self.targets.items():
            if name != folder_name(name):
                raise ValueError(
                    f"The target name {name!r} cannot be a folder's name. Call it "
                    f"'{folder_name(name)}', and name its series with `series`."
                )
            if spellings[name.casefold()] > 1:
                raise ValueError(f"Two targets are called '{name}' but for case. Rename one.")
            if target.rate_path and not target.exchange_rate:
                raise ValueError(f"The target '{name}' has a `rate_path`. Add its `exchange_rate`.")
            beside = [*target.drivers, *filter(None, [target.exchange_rate])]
            with_inputs([target.series, *beside], self.series)
            if target.blend and not target.others:
                raise ValueError(f"The target '{name}' has nothing to blend. Give it `others`.")
            uses = Counter([*{name, target.series}, *beside])
            if repeated := [series for series, count in uses.items() if count > 1]:
                raise ValueError(
                    f"The target '{name}' uses '{repeated[0]}' twice. Remove it from `drivers`."
                )
        return self

    @model_validator(mode="after")
    def _check_plan(self) -> Self:
        for name, line in self.plan.lines.items() if self.plan else ():
            if line.target not in self.targets:
                raise ValueError(
                    f"The plan's line '{name}' follows '{line.target}', which is no target. "
                    + suggest(line.target, self.targets)
                )
        return self
