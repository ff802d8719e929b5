"""Other people's forecasts beside ours: where each belongs in time, and what it adds to a blend."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from steelcast.arrays import Floats
from steelcast.data.history import History
from steelcast.data.vintages import day_number, ordinals
from steelcast.decisions.money import FORECAST_COLUMNS
from steelcast.engine.backtesting import run_backtest
from steelcast.engine.combination import PUBLISHED
from steelcast.engine.refitting import Cache
from steelcast.sample import moved, to_model_scale
from steelcast_schemas.knowledge import BLENDED, OTHER, OtherForecast
from steelcast_schemas.model import ModelSettings
from steelcast_schemas.notices import Notice, Option

_OLDEST_DAYS = 62
_RECORD_MONTHS, _POOLED_HORIZONS = 60, 12
# A weight fitted to this many past forecasts is half believed.
_HALF_BELIEVED = 12
# Another unit shows at once if it is far off. Euros or short tons show by never changing sides.
_FAR_OFF, _STEADILY_OFF, _FEWEST_STEADY, _MOST_STEADY = 1.5, 1.05, 6, 12

_OFF_SCALE = (
    "{count} of the {total} forecasts by {subject} start far from the price, or always on one side "
    "of it: typically at {share:.0%} of ours. They may be in another unit or for another product, "
    "so they are never blended and their score may mean little."
)
_TOO_LATE = (
    "The forecast by {subject} dated {made} is not used: it was made after {day}, the day on "
    "which this forecast stands (see {option})."
)
_UNMATCHED = "No forecast by {subject} has the same origin and month as one of ours."
_NONE_NOW = "{subject} has no forecast from {origin}."
_WEIGHT = (
    "At your request, {subject} has {weight:.0%} of the weight in the blend, earned by {count} "
    "past forecasts with a known outcome."
)


@dataclass(frozen=True, eq=False)
class Others:
    table: pd.DataFrame
    """Forecast rows of each `other:NAME`, which have no range, and of the blend if there is one."""
    notices: tuple[Notice, ...]

    @classmethod
    def beside(
        cls, table: pd.DataFrame, history: History, settings: ModelSettings, cache: Cache | None
    ) -> Self:
        """On the rows that the backtest `table` has."""
        ours, given = table[table["model"] == PUBLISHED], history.knowledge.others
        if not given:
            return cls(ours.iloc[:0], ())
        theirs = _on_rows(given, history, ours)
        notices = [*_about_time(given, theirs, history, ours), *_about_scale(theirs)]
        tables = [theirs.assign(**dict.fromkeys(FORECAST_COLUMNS[1:], np.nan))[ours.columns]]
        if history.knowledge.blend and len(theirs):
            blended, weights = _blend(ours, history, settings, cache)
            tables.append(blended)
            notices += weights
        return cls(pd.concat(tables, ignore_index=True), tuple(notices))


def by_origin(given: Sequence[OtherForecast], history: History) -> pd.DataFrame:
    """`model, origin, month, forecast`. One that is dated belongs to the next origin's day."""
    origins, days = np.array(list(history.times)), np.array(list(history.times.values()))
    rows = []
    for one in sorted(given, key=lambda one: day_number(one.made) if one.made else 0):
        origin = one.origin
        if one.made:
            age = days - day_number(one.made)
            origin = next(iter(origins[(age >= 0) & (age <= _OLDEST_DAYS)]), None)
        if origin is not None:
            rows += [(OTHER + one.name, origin, *price) for price in one.prices.items()]
    table = pd.DataFrame(rows, columns=["model", "origin", "month", "forecast"])
    for name in ("origin", "month"):
        table[name] = pd.PeriodIndex.from_ordinals(table[name].to_numpy(np.int64), freq="M")
    table = table.astype({"model": str, "forecast": float})
    return table.drop_duplicates(["model", "origin", "month"], keep="last")


def _on_rows(given: Sequence[OtherForecast], history: History, ours: pd.DataFrame) -> pd.DataFrame:
    """Their rows that we have too, with our forecast as `ours`, and which are `off_scale`."""
    ours = ours.drop(columns="model").rename(columns={"forecast": "ours"})
    rows = by_origin(given, history).merge(ours, on=["origin", "month"])
    rows = rows.sort_values(["model", "origin", "month"], ignore_index=True)
    nearest = rows.drop_duplicates(["model", "origin"])
    ratio = (nearest["forecast"] / nearest["ours"]).where(nearest["ours"] != 0, 1.0)
    gap = pd.Series(np.log(ratio.clip(lower=1e-9)), nearest.index)
    off = gap.abs() > np.log(_FAR_OFF)
    for _, own in gap.groupby(nearest["model"]):
        recent = own.rolling(_MOST_STEADY, _FEWEST_STEADY)
        one_sided = recent.min() * recent.max() > 0
        off.loc[own.index] |= one_sided & (recent.median().abs() > np.log(_STEADILY_OFF))
    marks = nearest[["model", "origin"]].assign(ratio=ratio, off_scale=off)
    rows = rows.merge(marks, on=["model", "origin"])
    # A slip of the decimal point can be in any month.
    rows["off_scale"] |= ~(rows["forecast"] / rows["ours"]).between(_FAR_OFF**-3, _FAR_OFF**3)
    return rows


def _blend(
    ours: pd.DataFrame, history: History, settings: ModelSettings, fits: Cache | None
) -> tuple[pd.DataFrame, list[Notice]]:
    """Ours, moved towards each of theirs as far as that would have helped in known months."""
    given, transform = history.knowledge.others, settings.transform
    # A backtest of its own, so that no weight depends on the origins or horizon asked for.
    first = ours["origin"].min() - _RECORD_MONTHS - _MOST_STEADY - _POOLED_HORIZONS
    first, last = max(first, by_origin(given, history)["origin"].min()), ours["origin"].max()
    longer = settings.model_copy(update={"horizon": max(settings.horizon, _POOLED_HORIZONS)})
    past = run_backtest(history, longer, first, last, fits).table
    rows = _on_rows(given, history, past[past["model"] == PUBLISHED])
    rows = rows[~rows["off_scale"] & (rows["lo95"] < rows["hi95"])]
    theirs, own = to_model_scale(rows[["forecast", "ours"]].to_numpy().T, transform)
    gaps = rows.assign(gap=theirs - own, own=own).pivot(
        index=["origin", "month", "own"], columns="model", values="gap"
    )
    origins, months = (np.asarray(ordinals(gaps.index.get_level_values(n))) for n in (0, 1))

    @cache
    def known(origin: int) -> Floats:
        """The prices as they stood at an origin, the latest first."""
        snapshot = history.snapshot(pd.Period(ordinal=origin, freq="M"))
        prices = to_model_scale(snapshot.target, transform)
        return np.where(snapshot.observed, prices, np.nan)[::-1]

    start = np.array([known(origin)[0] for origin in origins])
    expected = gaps.index.get_level_values("own").to_numpy(float) - start
    ahead, shifts, notices = months - origins, np.zeros((len(ours), 1)), []
    for origin in np.intersect1d(origins, ordinals(pd.Index(ours["origin"]))).tolist():
        now = origins == origin
        present = gaps.loc[:, gaps[now].notna().any()]
        over = (months <= origin) & (months > origin - _RECORD_MONTHS) & (ahead <= _POOLED_HORIZONS)
        happened = known(origin)[origin - months[over]] - known(origin)[origin - origins[over]]
        record = present.to_numpy()[over], happened - expected[over], origins[over], ahead[over]
        weights, counts = _weights(*record)
        # Where a forecast ends, its last gap holds, or the blend would jump back to ours.
        at = (ours["origin"] == pd.Period(ordinal=origin, freq="M")).to_numpy()
        held = present[now].droplevel(["origin", "own"]).reindex(ours["month"][at]).ffill()
        shifts[at, 0] = held.fillna(0).to_numpy() @ weights
        if origin == last.ordinal:
            notices = [
                Notice("blend", _WEIGHT, subject=name.removeprefix(OTHER), weight=weight, count=n)
                for name, weight, n in zip(present.columns, weights, counts, strict=True)
            ]
    prices = moved(ours[FORECAST_COLUMNS].to_numpy(), shifts, transform)
    return ours.assign(model=BLENDED, **dict(zip(FORECAST_COLUMNS, prices.T, strict=True))), notices


def _weights(
    gaps: Floats, errors: Floats, origins: np.ndarray, ahead: np.ndarray
) -> tuple[Floats, list[int]]:
    """Least squares of our errors on their gaps from us: none negative, and at most 1 in all."""
    usable = ~np.isnan(gaps) & ~np.isnan(errors)[:, None]
    counts = [len(set(origins[column])) for column in usable.T]
    if not usable.any():
        return np.zeros(gaps.shape[1]), counts
    spread = np.sqrt(ahead)
    fitted, _ = nnls(np.where(usable, gaps, 0) / spread[:, None], np.nan_to_num(errors) / spread)
    return fitted / max(fitted.sum(), 1) * counts / (np.array(counts) + _HALF_BELIEVED), counts


def _about_time(
    given: Sequence[OtherForecast], theirs: pd.DataFrame, history: History, ours: pd.DataFrame
) -> Iterator[Notice]:
    origin = history.origins[-1]
    day, current = history.date_of(origin), ours["origin"].max() == origin
    for name in dict.fromkeys(one.name for one in given):
        origins = theirs.loc[theirs["model"] == OTHER + name, "origin"]
        later = [one.made for one in given if one.name == name and one.made and one.made > day]
        if later and current:
            values = {"made": min(later), "day": day, "option": Option("day")}
            yield Notice("other_too_late", _TOO_LATE, "notable", name, **values)
        elif origins.empty:
            yield Notice("other_unmatched", _UNMATCHED, subject=name)
        elif current and origins.max() < origin:
            yield Notice("other_absent", _NONE_NOW, subject=name, origin=origin)


def _about_scale(theirs: pd.DataFrame) -> Iterator[Notice]:
    for model, rows in theirs.groupby("model"):
        if len(off := rows[rows["off_scale"]]):
            yield Notice(
                "other_off_scale",
                _OFF_SCALE,
                "serious",
                str(model).removeprefix(OTHER),
                count=off["origin"].nunique(),
                total=rows["origin"].nunique(),
                share=(off["forecast"] / off["ours"]).median(),
            )
