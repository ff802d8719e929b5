"""An update beside the forecast that was issued, and what moved it."""

from dataclasses import dataclass

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import day_name, month_name, number

_CAUSES = {
    "quotes": "Newer prices",
    "curve": "The curve",
    "drivers": "Drivers and revisions",
    "method": "Settings or version",
}
_HORIZONS_SHOWN = (1, 2, 3, 6, 12, 18)


@dataclass(frozen=True, eq=False)
class SinceIssue:
    day: str
    issued_on: str
    table: pd.DataFrame


def since_issue(view: View) -> SinceIssue | None:
    update, as_of = view.context.update, view.context.as_of
    if update is None or as_of is None:
        return None
    moves = view.factor * pd.DataFrame(update.moves)
    moves = moves[[cause for cause in _CAUSES if cause in moves]]
    issued = view.factor * update.issued.loc[update.issued["model"] == PUBLISHED, "forecast"]
    table = pd.DataFrame(
        {
            month_name(view.origin + horizon): [
                view.price(issued.iloc[horizon - 1]),
                *(number(move, view.decimals, signed=True) for move in moves.iloc[horizon - 1]),
                view.price(view.forecast["forecast"].iloc[horizon - 1]),
            ]
            for horizon in range(1, len(moves) + 1)
            if horizon in (*_HORIZONS_SHOWN, len(moves))
        },
        index=["As issued", *map(_CAUSES.get, moves.columns), "This update"],
    )
    return SinceIssue(day_name(as_of), day_name(update.issued_on), table)
