"""What to sign: each alternative beside the line's own contract, on the same paths."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from steelcast.arrays import Floats
from steelcast.decisions.plan.contracts import FLOATING, covers
from steelcast.decisions.plan.lines import Line, added
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice
from steelcast_schemas.plan import Contract

_COLUMNS = ["line", "alternative", "saving", "regret", "bad_case", "good_case", "break_even"]
_COLUMNS += ["enough", "verdict"]


def compare(lines: Sequence[Line], origin: pd.Period, total: Floats) -> pd.DataFrame:
    """The rows of `PlanResult.choices`. Nothing can be signed for a month up to `origin`."""
    rows = []
    for line in lines:
        for name, given in line.terms.alternatives.items():
            first = max(given.first or "", str(origin + 1))
            alternative = given.model_copy(update={"first": first})
            even = break_even(line, origin, alternative)
            if np.isnan(even):
                words = (
                    "The alternative '{name}' of '{subject}' covers no tonnes that are still to "
                    "be bought. Correct its `from` or `until`, or remove it."
                )
                raise SteelcastError(Notice("idle_choice", words, subject=line.name, name=name))
            saving = line.total - added(line.cost(line.under(alternative, origin + 1)))
            saving[np.abs(saving) <= 1e-12 * np.abs(line.total)] = 0
            bad, good = np.quantile(saving, [0.1, 0.9])
            verdict = "cheaper" if bad > 0 else "dearer" if good < 0 else "unclear"
            figures = saving.mean(), np.mean(saving < 0), bad, good, even
            rows.append((line.name, name, *figures, np.quantile(total - saving, 0.9), verdict))
    return pd.DataFrame(rows, columns=_COLUMNS)


def break_even(line: Line, origin: pd.Period, contract: Contract = FLOATING) -> float:
    """The fixed price at which the open months that `contract` covers cost as much on average."""
    cost = weight = 0.0
    for month, tonnes, costs in zip(line.months, line.tonnes, line.costs, strict=True):
        if month > origin and covers(contract, month) and month not in line.actual.index:
            cost += costs.mean()
            weight += tonnes * line.units * line.rate(month).mean()
    return cost / weight if weight else np.nan
