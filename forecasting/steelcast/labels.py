"""The words that stand beside a subject's numbers wherever they are shown."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from steelcast.decisions.money import Money
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import fold
from steelcast_schemas.units import measure_of


@dataclass(frozen=True, eq=False)
class Labels:
    label: str = ""
    """A banner on every output, such as "Simulated data"."""
    unit: str = ""
    """The series' own unit, if known."""
    _: KW_ONLY
    is_index: bool = False
    source: str = ""
    """The name of the file that the series came from."""
    public: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The title and the source of each series that came from a publisher instead."""

    def unit_in(self, money: Money) -> str:
        """The unit of results restated in `money`. A name alone converts nothing."""
        if self.is_index and money.price is None and money.rate is not None:
            raise SteelcastError(
                "The series is an index, which has no currency. Add your own price with --price."
            )
        if self.unit and money.unit and not money.converts and _differ(self.unit, money.unit):
            rate = "" if self.is_index else " or an exchange rate with --rate"
            raise SteelcastError(
                f"The series is in '{self.unit}', and --unit {money.unit} alone would only rename "
                f"it. Add your own price with --price{rate}, or leave out --unit."
            )
        return money.unit_of(self.unit)

    def heading(self, text: str, money: Money) -> str:
        unit = self.unit_in(money)
        return ". ".join(filter(None, (f"{text} ({unit})" if unit else text, self.label)))


def _differ(one: str, other: str) -> bool:
    """`€/t` and `EUR/tonne` are one unit, and `EUR` says nothing against either."""
    first, second = (set((measure_of(unit) or fold(unit)).split("/")) for unit in (one, other))
    return not (first <= second or second <= first)
