"""The report's pictures. Each line differs from the others in more than colour."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from steelcast.decisions.money import Money
from steelcast.engine.combination import CONSTANT, PUBLISHED
from steelcast.models.naive import CURVE, LATEST_QUOTE
from steelcast.outlook import Outlook
from steelcast_flows.report.context import context_for
from steelcast_flows.report.drawing import (
    COLOURS,
    GREY,
    INK,
    Chart,
    at,
    chart,
    month_axis,
    titled_figure,
)
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import model_name

_BLUE, _ORANGE = COLOURS[:2]
_OWN = "#7b3294"
_LIKELY = "#b3d0e8"
_BANDS = (("95", "#dfebf5", "Wide range (95%)"), ("80", _LIKELY, "Likely range (80%)"))
_END_LABEL: dict[str, Any] = {
    "textcoords": "offset points",
    "va": "center",
    "color": _BLUE,
    "weight": "bold",
}
# More past forecasts than this would hide the price that they are compared with.
_MOST_PATHS = 24
_LEAST_SPAN = 0.04


def plot(outlook: Outlook, *, money: Money | None = None, indexed: bool = False) -> Figure:
    """The price, its forecast and the ranges, as a figure to show or to `savefig`."""
    view = View.of_outlook(outlook, context_for(outlook, None, money, indexed))
    doubts = view.notes(outlook.notices).serious
    warning = [textwrap.shorten(f"Warning: {notice}", 220) for notice in doubts[:1]]
    lines = filter(None, (view.title, view.context.label, *warning))
    return titled_figure(_fan(view), "\n".join(textwrap.fill(line, 110) for line in lines))


def fan(view: View) -> Chart:
    return chart(_fan(view), "The price, its forecast and the forecast's ranges", 3.3, wide=True)


def _fan(view: View) -> Callable[[Axes], None]:
    forecast = view.forecast
    history = view.prices.tail(12 + 2 * len(forecast))
    ahead = at([view.origin, *forecast.index])

    def draw(axes: Axes) -> None:
        axes.plot(at(history.index), history, color=INK, label=view.past)
        centre = [view.latest, *forecast["forecast"]]
        axes.plot(ahead, centre, "o-", markersize=3, color=_BLUE, zorder=4, label="Forecast")
        end = (ahead[-1], centre[-1])
        axes.annotate(view.price(centre[-1]), end, xytext=(6, 0), **_END_LABEL)
        if len(before := view.previous):
            line = (at(before.index), before["forecast"], "--" if len(before) > 1 else "x")
            axes.plot(*line, color=_ORANGE, linewidth=1.3, zorder=5, label="Previous forecast")
        _head_start(axes, view)
        _in_use(axes, view)
        for depth, (level, colour, label) in enumerate(_BANDS):
            low, high = ([view.latest, *forecast[side + level]] for side in ("lo", "hi"))
            axes.fill_between(
                ahead, low, high, color=colour, lw=0, zorder=1 + depth / 2, label=label
            )
        _price_axes(axes, view)

    return draw


def _head_start(axes: Axes, view: View) -> None:
    """The latest quote where its day falls between the months' middles, and the curve."""
    if len(view.of_model(LATEST_QUOTE)):
        day = view.head_start.latest_day if view.head_start else None
        month = pd.Period(day, "M") if day else view.origin + 1
        place = month.ordinal + (day.day / month.days_in_month - 0.5 if day else 0)
        label = "Latest quote" if view.quoted_on else "Latest prices"
        axes.plot(place, view.start, "D", color=INK, markersize=5, zorder=6, label=label)
    if len(curve := view.of_model(CURVE)):
        axes.plot(at(curve.index), curve, ":", color=COLOURS[2], lw=2, zorder=5, label="Curve")


def _in_use(axes: Axes, view: View) -> None:
    """The forecast under the user's assumptions, or the blend."""
    if (rows := view.in_use).empty:
        return
    months, prices = at([view.origin, *rows.index]), [view.latest, *rows["forecast"]]
    name = model_name(rows["model"].iloc[0])
    axes.plot(months, prices, "s-.", markersize=3, color=_OWN, zorder=6, label=name)
    # Two figures too close together could not be read.
    last = view.forecast.iloc[-1]
    height = max(axes.dataLim.y1, last["hi95"]) - min(axes.dataLim.y0, last["lo95"])
    if abs(prices[-1] - last["forecast"]) > 0.07 * height:
        style: dict[str, Any] = _END_LABEL | {"color": _OWN}
        axes.annotate(view.price(prices[-1]), (months[-1], prices[-1]), xytext=(6, 0), **style)


def past_forecasts(view: View, rows: pd.DataFrame, name: str) -> Chart:
    """Evenly spaced forecasts among `rows`, each as a line that leaves the price."""
    rows = rows[rows["model"] == PUBLISHED]
    origins = rows["origin"].unique()
    shown = origins[::-1][:: -(-len(origins) // _MOST_PATHS)]
    prices = view.prices.loc[origins.min() - 6 : rows["month"].max()]
    # One line, broken between forecasts, draws much faster than a line for each.
    months: list[float] = []
    values: list[float] = []
    ends = []
    for origin in shown:
        path = rows[rows["origin"] == origin]
        months += [*at([origin, *path["month"]]), np.nan]
        values += [prices.get(origin, np.nan), *path["forecast"], np.nan]
        ends.append(len(months) - 2)

    def draw(axes: Axes) -> None:
        axes.plot(at(prices.index), prices, color=INK, zorder=3, label=view.past)
        axes.plot(months, values, "o-", color=_ORANGE, lw=1, ms=3, markevery=ends, label=name)
        _price_axes(axes, view)

    return chart(draw, f"{name} against the {view.past.lower()} price", wide=True)


def weights_over_time(weights: pd.DataFrame) -> Chart:
    """A strip for each member, all on one scale, with its weight averaged over horizons."""
    published = weights[(weights["model"] == PUBLISHED) & (weights["member"] != CONSTANT)]
    shares = published.pivot_table("weight", "origin", "member", fill_value=0, sort=False)
    shares = shares.sort_index()
    shares = shares[shares.iloc[-1].sort_values(ascending=False, kind="stable").index]
    # Each origin's weights hold for a month, so that a single origin shows too.
    shares.loc[shares.index[-1] + 1] = shares.iloc[-1]

    low, high = min(0, shares.to_numpy().min()), shares.to_numpy().max()
    strip, months = 1.1 * (high - low), at(shares.index)

    def draw(axes: Axes) -> None:
        for row, share in enumerate(shares.to_numpy().T):
            base = -row * strip
            axes.fill_between(months, base, base + share, step="post", fc=_LIKELY, ec=_BLUE, lw=0.6)
        names = [f"{model_name(member)} {share:.0%}" for member, share in shares.iloc[-1].items()]
        axes.set_yticks([-row * strip for row in range(len(names))], names, va="bottom", color=INK)
        axes.yaxis.tick_right()
        axes.margins(0.002)
        month_axis(axes)

    description = "Each model's weight in the published forecast, over time"
    return chart(draw, description, 0.6 + 0.34 * shares.shape[1], wide=True)


def error_by_horizon(scores: pd.DataFrame, benchmark: str) -> Chart:
    """`scores` is `accuracy` by model and horizon."""

    def draw(axes: Axes) -> None:
        lines = [(PUBLISHED, "o-", _BLUE), (benchmark, "s--", _ORANGE)]
        others = [(LATEST_QUOTE, "D-.", GREY), (CURVE, "^:", COLOURS[2])]
        lines += [one for one in others if one[0] in set(scores["model"]) - {benchmark}]
        for model, style, colour in lines:
            rows = scores[scores["model"] == model]
            line = (rows["horizon"], rows["mape"], style)
            axes.plot(*line, color=colour, markersize=4, label=model_name(model))
        axes.set_ylim(bottom=0)
        _horizon_axes(axes)

    return chart(draw, "Average error by months ahead, beside the naive forecast's")


def coverage_by_horizon(scores: pd.DataFrame) -> Chart:
    rows = scores[scores["model"] == PUBLISHED]

    def draw(axes: Axes) -> None:
        for level, style, colour in ((80, "o-", _BLUE), (95, "s--", _ORANGE)):
            axes.axhline(level, color=GREY, linewidth=0.8, linestyle=":")
            line = (rows["horizon"], rows[f"coverage{level}"], style)
            axes.plot(*line, color=colour, markersize=4, label=f"{level}% range")
        axes.set_ylim(min(50, rows["coverage80"].min() - 3), 102)
        _horizon_axes(axes)

    return chart(draw, "How often the ranges held the price, by months ahead")


def _price_axes(axes: Axes, view: View) -> None:
    axes.set_ylabel(view.unit)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.margins(x=0.01)
    # A price that has hardly moved would get an axis of its last decimals.
    low, high = axes.get_ylim()
    if (short := _LEAST_SPAN * abs(view.latest) - (high - low)) > 0:
        axes.set_ylim(low - short / 2, high + short / 2)
    month_axis(axes)


def _horizon_axes(axes: Axes) -> None:
    axes.set_xlabel("Months ahead")
    axes.set_xlim(0.5, axes.dataLim.x1 + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
