"""Issued forecasts beside what happened."""

import pandas as pd

from steelcast.data.vintages import rebase_factor
from steelcast_flows.store.inputs import ArchiveInputs
from steelcast_flows.store.intake import standing
from steelcast_flows.store.ledger import PRICE_COLUMNS, Entry, no_forecasts
from steelcast_flows.workspace.folder import Folder
from steelcast_schemas.errors import SteelcastError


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
        # Forecasts of what the target used to stand for cannot be scored against it now.
        self._entries = [
            entry
            for entry in self._ledger.entries(inputs.target)
            if entry.as_of <= inputs.as_of and entry.recipe["series"] == series
        ]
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

    def caveats(self) -> list[str]:
        scored = [entry for entry in self.live if entry.origin < self._newest]
        if count := sum(entry.backdated for entry in scored):
            return [
                f"{count} of the {len(scored)} forecasts in the live record came from runs with "
                "a past --as-of date, which may have seen revised data."
            ]
        return []

    def _like_for_like(self, entry: Entry) -> pd.DataFrame:
        table = self._ledger.forecast(entry)
        table[PRICE_COLUMNS] *= rebase_factor(entry.price_series(), self.prices)
        return table.assign(actual=self.prices.reindex(table["month"]).to_numpy())
