"""Four checks on one model's forecasts. Each looks only backwards from the month it judges.

Error checks read one-month-ahead errors: those of a sound forecaster are independent, while
longer horizons overlap and would count one surprise twelve times. `benchmarks/alarms.py`
measures what the thresholds cost in false alarms and delay.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from steelcast.data.vintages import rebase_factor
from steelcast_schemas.alerts import Kind
from steelcast_schemas.notices import Notice

Z80 = 1.2816  # standard deviations from the centre to an end of the 80% interval
YEAR = 12

BIAS_ALLOWANCE = 0.5
BIAS_LIMIT = 4.5
BIAS_CLIP = 2.5  # so that no two errors alone, however large, are a sustained bias
MISSES_80, MISSES_95 = 7, 4
LOSING_MONTHS = 24
LOSING_T, LOSING_RATIO = 2.5, 1.1
JUMP_MONTHS = 60
JUMP_TIMES, JUMP_FLOOR = 4.0, 0.02
QUIET_MONTHS = 3

NEEDS: dict[Kind, str] = {
    "bias": "actuals",
    "coverage": "actuals and the columns lo80, hi80, lo95 and hi95",
    "losing": "actuals and rows for the model no_change",
    "forecast_jump": "forecasts of the same month from consecutive origins",
}


@dataclass(frozen=True)
class Signal:
    """By month: whether an episode should open, and whether an open one may clear.

    The gap between the two keeps a statistic that hovers at its limit to one episode.
    """

    kind: Kind
    alarm: "pd.Series[bool]"
    calm: "pd.Series[bool]"
    describe: Callable[[pd.Period], Notice]


def bias(scored: pd.DataFrame) -> Signal:
    """Page's two-sided CUSUM, S[t] = max(0, S[t-1] ± z[t] - allowance), held at its limit.

    z is the error over the standard deviation that the 80% interval implies on that side, or,
    without intervals, over the root mean square of earlier errors. Positive: the price was higher.
    """
    error = scored["actual"] - scored["forecast"]
    if "lo80" in scored:
        end = scored["hi80"].where(error > 0, scored["lo80"])
        deviation = (end - scored["forecast"]).abs() / Z80
    else:
        deviation = _typical(error / scored["forecast"]) * scored["forecast"].abs()
    # A settled price that moved missed by an infinite multiple of its range.
    z = (error / deviation).fillna(0).replace([-np.inf, np.inf], [-BIAS_CLIP, BIAS_CLIP])
    above, below = _cusum(z), _cusum(-z)

    def describe(month: pd.Period) -> Notice:
        side, sums = ("above", above) if above.at[month] >= below.at[month] else ("below", below)
        run = (sums == 0).cumsum()
        recent = sums[(run == run.at[month]) & (sums > 0)].loc[:month].index
        share = (error / scored["forecast"].abs())[recent].mean()
        return Notice(
            "bias",
            "From {first} to {last} the price ran {side} its latest forecast, on average by "
            "{share:.1%} ({deviations} standard deviations).",
            first=recent[0],
            last=month,
            side=side,
            share=abs(share),
            deviations=f"{abs(z[recent].mean()):.1f}",  # As a float it would count as a price.
        )

    highest = above.clip(lower=below)
    return Signal("bias", highest >= BIAS_LIMIT, highest <= BIAS_LIMIT / 4, describe)


def coverage(scored: pd.DataFrame) -> Signal:
    """Count the last twelve actuals that fell outside each interval."""
    outside80, outside95 = (
        (~scored["actual"].between(scored[f"lo{level}"], scored[f"hi{level}"]))
        .rolling(YEAR, min_periods=1)
        .sum()
        for level in (80, 95)
    )

    def describe(month: pd.Period) -> Notice:
        count = min(YEAR, len(scored.loc[:month]))
        return Notice(
            "coverage",
            "Of the last {count} prices to {last}, {outside80} fell outside the 80% interval and "
            "{outside95} outside the 95%; {expected80} and {expected95} are expected.",
            count=count,
            last=month,
            outside80=int(outside80.at[month]),
            outside95=int(outside95.at[month]),
            expected80=f"{0.2 * count:.1f}",
            expected95=f"{0.05 * count:.1f}",
        )

    alarm = (outside80 >= MISSES_80) | (outside95 >= MISSES_95)
    calm = (outside80 <= MISSES_80 - 3) & (outside95 <= MISSES_95 - 2)
    return Signal("coverage", alarm, calm, describe)


def losing(scored: pd.DataFrame, *, of_the_day: bool = False) -> Signal:
    """A paired t statistic on two years of absolute percentage errors, ours less no change's.

    With `of_the_day`, that column holds what the day's latest quote or curve said.
    """
    scored = scored[scored["no_change"].notna() & (scored["actual"] != 0)]
    losses = (scored[["forecast", "no_change"]].div(scored["actual"], axis="index") - 1).abs()
    means = losses.rolling(LOSING_MONTHS, min_periods=YEAR).mean()
    gap = (losses["forecast"] - losses["no_change"]).rolling(LOSING_MONTHS, min_periods=YEAR)
    t = gap.mean() / gap.std() * gap.count() ** 0.5
    ours, naive = means["forecast"], means["no_change"]

    def describe(month: pd.Period) -> Notice:
        return Notice(
            "losing",
            "The last {count} forecasts to {last} missed by {ours:.1%} on average; that day's "
            "latest price missed by {naive:.1%}."
            if of_the_day
            else "The last {count} forecasts to {last} missed by {ours:.1%} on average; assuming "
            "no change missed by {naive:.1%}.",
            count=int(gap.count().at[month]),
            last=month,
            ours=ours.at[month],
            naive=naive.at[month],
        )

    return Signal("losing", (t > LOSING_T) & (ours > LOSING_RATIO * naive), ~(t > 1), describe)


def forecast_jump(own: pd.DataFrame, prices: "pd.Series[float]") -> Signal:
    """Compare each origin's move from the last forecast with five years of such moves.

    A move is the relative change over the months that both forecast. `prices` holds the price
    at each origin, where it is known.
    """
    paths, actuals = (
        own.pivot(index="origin", columns="month", values=name) for name in ("forecast", "actual")
    )
    before = _previous(paths).mul(_base_change(actuals, prices), axis="index")
    change = paths - before
    move = (
        change.mean(axis="columns") / before[change.notna()].abs().mean(axis="columns")
    ).dropna()
    typical = _typical(move)
    alarm = (move.abs() > JUMP_TIMES * typical) & (move.abs() > JUMP_FLOOR)

    def describe(month: pd.Period) -> Notice:
        return Notice(
            "forecast_jump",
            "The forecast from {origin} is {move:.1%} {side} than the one before for the same "
            "months; a typical move is {typical:.1%}.",
            origin=month,
            move=abs(move.at[month]),
            side="higher" if move.at[month] > 0 else "lower",
            typical=typical.at[month],
        )

    return Signal("forecast_jump", alarm, quiet(alarm), describe)


def quiet(alarm: "pd.Series[bool]") -> "pd.Series[bool]":
    """Calm after a few months without an alarm, so that a turbulent spell is one episode."""
    return alarm.rolling(QUIET_MONTHS, min_periods=1).sum() == 0


def _previous(by_origin: pd.DataFrame) -> pd.DataFrame:
    return by_origin.set_axis(pd.PeriodIndex(by_origin.index) + 1).reindex(by_origin.index)


def _base_change(actuals: pd.DataFrame, prices: "pd.Series[float]") -> "pd.Series[float]":
    """1, unless the series was rebased since the origin before: each origin keeps its own base.

    Two origins' actuals for one month tell. The newest has none, so its own price does instead.
    """
    before = _previous(actuals).to_numpy()
    now = actuals.to_numpy(copy=True)
    if (newest := actuals.index[-1]) in prices.index:
        now[-1, actuals.columns == newest] = prices.at[newest]
    return pd.Series(list(map(rebase_factor, before, now)), actuals.index)


def _cusum(z: "pd.Series[float]") -> "pd.Series[float]":
    steps = z.clip(-BIAS_CLIP, BIAS_CLIP) - BIAS_ALLOWANCE
    sums = accumulate(steps, lambda total, step: min(max(total + step, 0), BIAS_LIMIT), initial=0.0)
    return pd.Series(np.fromiter(sums, float)[1:], z.index)


def _typical(values: "pd.Series[float]") -> "pd.Series[float]":
    """The root mean square of the values before each one, once there is a year of them."""
    return (values**2).rolling(JUMP_MONTHS, min_periods=YEAR).mean().shift() ** 0.5
