"""What every member answers to."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, ClassVar, Protocol, Self

from pydantic import BeforeValidator, ConfigDict, Field, PositiveFloat, create_model

from steelcast.arrays import Floats
from steelcast.sample import Sample
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve
from steelcast_schemas.section import Section

Spans = Annotated[
    tuple[Annotated[int, Field(ge=12)], ...],
    Field(min_length=1),
    BeforeValidator(lambda given: [given] if isinstance(given, int | str) else given),
]
"""Lengths of history, in months. A member fits each and averages the forecasts."""


class Fitted(Protocol):
    """A member's fit. If it has `notices`, those of the newest fit go with the forecast."""

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        """The change from `sample.y[-1]` at each of 24 horizons. `driver_paths` is (24, k)."""


class _Parameters(Section):
    model_config = ConfigDict(arbitrary_types_allowed=True, protected_namespaces=())


@dataclass(frozen=True, kw_only=True)
class Member(ABC):
    """A specification whose fields are its parameters, each checked against its annotation.

    Slow choices go in `tune`, and the monthly refit in `fit`.
    """

    alias: str | None = None
    """What to call it in place of `name`, so that two of one class can be combined."""
    prior_scale: PositiveFloat = 1.0
    """Multiplies `standing`."""

    name: ClassVar[str]
    standing: ClassVar[tuple[float, float]] = (1.0, 1.0)
    """Its weight in the published forecast before any evidence, relative to the others': for a
    price that wanders, and for one in a trend."""
    min_months: ClassVar[int] = 12
    uses_drivers: ClassVar[bool] = False
    tune_every: ClassVar[int] = 1
    """Months between tunings, counted from January."""

    def __post_init__(self) -> None:
        given = [
            one for one in fields(self) if getattr(self, one.name, one.default) is not one.default
        ]
        if not given:
            return
        types: dict[str, Any] = {one.name: (one.type, ...) for one in given}
        schema = create_model(
            "Parameters", __base__=_Parameters, __module__=self.__module__, **types
        )
        try:
            checked = schema.parse({name: getattr(self, name) for name in types})
        except SteelcastError as error:
            raise SteelcastError(f"Member {self.label}: {error}") from None
        for name, value in checked:
            object.__setattr__(self, name, value)

    @property
    def label(self) -> str:
        """Its name in tables."""
        return self.alias or getattr(self, "name", type(self).__name__)

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            one.name: getattr(self, one.name)
            for one in fields(self)
            if one.init and one.name != "alias"
        }

    def with_parameters(self, changes: Mapping[str, Any]) -> Self:
        kind = f"parameter of {self.label} called"
        named = {resolve(name, self.parameters, kind): value for name, value in changes.items()}
        return replace(self, **named) if named else self

    def __str__(self) -> str:
        """The label, and the parameters that differ from their defaults."""
        defaults = {one.name: repr(one.default) for one in fields(self)}
        changed = [
            f"{name}={value}"
            for name, value in self.parameters.items()
            if repr(value) != defaults[name]
        ]
        return f"{self.label}({', '.join(changed)})" if changed else self.label

    def tune(self, sample: Sample, seed: int) -> Any:
        return None

    @abstractmethod
    def fit(self, sample: Sample, tuning: Any) -> Fitted: ...

    def prior_weight(self, sample: Sample) -> float:
        wandering, trending = self.standing
        return self.prior_scale * (wandering + sample.trendiness * (trending - wandering))


@dataclass(frozen=True)
class FixedPath:
    """The fit of a member whose forecast owes nothing to the drivers."""

    changes: Floats

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        return self.changes
