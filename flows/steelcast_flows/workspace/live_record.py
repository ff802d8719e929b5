"""Issued forecasts beside what happened."""

import pandas as pd

from steelcast.data.vintages import rebase_factor, standing
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.ledger import PRICE_COLUMNS, Entry, no_forecasts
from steelcast_flows.workspace.folder import Folder
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option

# Prices converted at one rate keep their ratios this closely, and at each month's rate do not.
_ROUNDING, _SHARE_UNREVISED = 0.005, 0.75


def comparable(entry: Entry, series: str, unit: str | None, prices: "pd.Series[float]") -> bool:
    """Whether one factor puts an issued forecast on the base of these prices."""
    if entry.recipe["series"] != series:
        return False
    if entry.unit in (None, unit):
        return True
    ratios = (prices / entry.price_series()).dropna()
    return bool(((ratios / ratios.median() - 1).abs() < _ROUNDING).mean() >= _SHARE_UNREVISED)


class LiveRecord:
    """A target's ledger as it stood on the inputs' date, on that date's price base."""

    def __init__(self, workspace: Folder, inputs: ArchiveInputs) -> None:
        self._ledger = workspace.store.ledger
        rows = inputs.visible()
        self.prices = standing(rows[rows["series"] == inputs.target])
        if self.prices.empty:
            raise SteelcastError(
                f"The archive holds no prices for '{inputs.target}'. Use `steelcast run` first."
            )
        self._newest = self.prices.index[-1]
        series = workspace.settings.targets[inputs.target].series
        unit, issued = workspace.unit(inputs.target), self._ledger.entries(inputs.target)
        issued = [one for one in issued if one.as_of <= inputs.as_of and not one.voided]
        self._entries = [one for one in issued if comparable(one, series, unit, self.prices)]
        self._incomparable = len(issued) - len(self._entries)
        in_time = {entry.origin: entry for entry in self._entries if not entry.made_afterwards}
        self.live = list(in_time.values())
        """For each origin, the last word that was issued before any outcome was known."""

    def table(self) -> pd.DataFrame:
        """The live forecasts, with `actual` where it is known."""
        tables = [self._like_for_like(entry) for entry in self.live]
        return pd.concat(tables, ignore_index=True) if tables else no_forecasts()

    def previous(self) -> pd.DataFrame | None:
        """The last forecast from an origin before the newest price."""
        earlier = [entry for entry in self._entries if entry.origin < self._newest]
        return self._like_for_like(earlier[-1]) if earlier else None

    def caveats(self) -> list[Notice]:
        notices = []
        scored = [entry for entry in self.live if entry.origin < self._newest]
        if count := sum(entry.backdated for entry in scored):
            template = (
                "{count} of the {total} forecasts in the live record came from runs with a past "
                "{as_of} date, which may have seen revised data."
            )
            values = {"count": count, "total": len(scored), "as_of": Option("as_of")}
            notices.append(Notice("backdated", template, "notable", "", **values))
        if self._incomparable:
            template = (
                "The live record leaves out {count} of the issued forecasts, which were of another "
                "series or in a unit that no single factor converts."
            )
            notices.append(Notice("incomparable", template, count=self._incomparable))
        return notices

    def _like_for_like(self, entry: Entry) -> pd.DataFrame:
        table = self._ledger.forecast(entry)
        table[PRICE_COLUMNS] *= rebase_factor(entry.price_series(), self.prices)
        return table.assign(actual=self.prices.reindex(table["month"]).to_numpy())
