"""What every member answers to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from steelcast.arrays import Floats
from steelcast.sample import Sample


class Fitted(Protocol):
    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        """The change from `sample.y[-1]` at each of 24 horizons. `driver_paths` is (24, k)."""


class Member(ABC):
    """A stateless specification. Slow choices go in `tune`, and the monthly refit in `fit`."""

    name: ClassVar[str]
    standing: ClassVar[tuple[float, float]] = (1.0, 1.0)
    """Its weight in the published forecast before any evidence, relative to the others': for a
    price that wanders, and for one in a trend."""
    min_months: ClassVar[int] = 12
    uses_drivers: ClassVar[bool] = False
    tune_every: ClassVar[int] = 1
    """Months between tunings, counted from January."""

    def tune(self, sample: Sample, seed: int) -> Any:
        return None

    @abstractmethod
    def fit(self, sample: Sample, tuning: Any) -> Fitted: ...

    def prior_weight(self, sample: Sample) -> float:
        wandering, trending = self.standing
        return wandering + sample.trendiness * (trending - wandering)


@dataclass(frozen=True)
class FixedPath:
    """The fit of a member whose forecast owes nothing to the drivers."""

    changes: Floats

    def forecast(self, sample: Sample, driver_paths: Floats) -> Floats:
        return self.changes
