"""Computing an issued forecast again, from the archive and its recorded settings alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np
import pandas as pd

from steelcast.outlook import make_outlook
from steelcast.version import code_version
from steelcast_flows.store.ledger import PRICE_COLUMNS, Entry, archive_checksum, forecast_checksum
from steelcast_flows.store.recipe import Recipe
from steelcast_flows.workspace.folder import Folder
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.names import resolve

Outcome = Literal["matches", "code changed", "damaged", "differs"]

# Far below a price's last digit, and above the rounding that differs between processors.
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Verdict:
    entry: Entry
    outcome: Outcome
    explanation: str


def verify_ledger(
    workspace: Folder,
    target: str | None = None,
    origin: pd.Period | None = None,
    everything: bool = False,
) -> Iterator[Verdict]:
    """Verify the forecasts from one origin, all of them, or else each target's newest.

    Their updates are verified too; in the last case, only the newest.
    """
    # The stored cache is not trusted, but what was computed here serves the next origin.
    for _, entries in groupby(_select(workspace, target, origin, everything), lambda e: e.target):
        cache: dict[str, bytes] = {}
        for entry in entries:
            updates = workspace.store.ledger.updates(entry)
            views = [entry, *(updates if everything or origin else updates[-1:])]
            yield from (_verify(workspace, view, cache) for view in views)


def _select(
    workspace: Folder, target: str | None, origin: pd.Period | None, everything: bool
) -> list[Entry]:
    entries = workspace.store.ledger.entries()
    if not entries:
        raise SteelcastError("No forecast has been issued yet. Use `steelcast run` first.")
    if target is not None:
        target = resolve(target, {entry.target for entry in entries}, "target")
        entries = [entry for entry in entries if entry.target == target]
    if origin is None:
        # A void forecast is a target's newest only if it has no other.
        ranked = sorted(entries, key=lambda entry: (entry.target, not entry.voided))
        return entries if everything else list({entry.target: entry for entry in ranked}.values())
    if chosen := [entry for entry in entries if entry.origin == origin]:
        return chosen
    raise SteelcastError(
        f"No forecast was issued from {origin}. `steelcast status --ledger` lists those that were."
    )


def _verify(workspace: Folder, entry: Entry, cache: dict[str, bytes]) -> Verdict:
    """Checksums tell damage from a change of code, because they do not depend on it."""
    issued = workspace.store.ledger.forecast(entry)
    archived = workspace.store.archive.read(entry.recipe["archived"], entry.archive_state)
    by_day = [entry.recipe.get(key, "") for key in ("series", "curve", "exchange_rate")]
    days = workspace.store.archive.days(by_day, entry.archive_state)
    intact = {
        "ledger": forecast_checksum(issued, entry.recipe, entry.as_of) == entry.forecast_checksum,
        "archive": archive_checksum(archived, days) == entry.archive_checksum,
    }
    if altered := [part for part, same in intact.items() if not same]:
        what = " and the ".join(altered)
        return Verdict(
            entry, "damaged", f"The {what} changed after it was issued. Restore a backup."
        )
    try:
        history, model = workspace.inputs_behind(entry).history(), Recipe.parse(entry.recipe).model
        if agree(issued, make_outlook(history, model, cache).forecast):
            return Verdict(entry, "matches", "It comes out again as it was issued.")
        difference = "the numbers differ"
    except SteelcastError as error:
        difference = f"it cannot be computed ({error})"
    if entry.code_version != code_version():
        return Verdict(
            entry,
            "code changed",
            f"The data are intact, but {difference}: code version {entry.code_version} issued it "
            f"and this is {code_version()}. Install that version to reproduce it.",
        )
    return Verdict(
        entry,
        "differs",
        f"The data are intact and the code is the same, but {difference}. Try the machine that "
        "issued it.",
    )


def agree(issued: pd.DataFrame, again: pd.DataFrame) -> bool:
    """Whether two forecast tables of one origin have the same rows and numbers."""
    one, other = (table.set_index(["model", "horizon"]).sort_index() for table in (issued, again))
    return one.index.equals(other.index) and bool(
        np.allclose(one[PRICE_COLUMNS], other[PRICE_COLUMNS], rtol=_TOLERANCE, atol=0)
    )
