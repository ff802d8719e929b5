"""The report's pictures. Each line differs from the others in more than colour."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from steelcast.combination.rolling import PUBLISHED
from steelcast_flows.report.drawing import (
    COLOURS,
    GREY,
    HATCHES,
    INK,
    Chart,
    at,
    chart,
    month_axis,
)
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import model_name

HISTORY_MONTHS = 36

_BLUE, _ORANGE = COLOURS[:2]
_BANDS = (("95", "#dfebf5", "Wide range (95%)"), ("80", "#b3d0e8", "Likely range (80%)"))
# More past forecasts than this would hide the price that they are compared with.
_MOST_PATHS = 24


def fan(view: View) -> Chart:
    history, forecast = view.prices.iloc[-HISTORY_MONTHS:], view.forecast
    ahead = at([view.origin, *forecast.index])

    def draw(axes: Axes) -> None:
        axes.plot(at(history.index), history, color=INK, label="Actual")
        centre = [view.latest, *forecast["forecast"]]
        axes.plot(ahead, centre, "o-", markersize=3, color=_BLUE, zorder=4, label="Forecast")
        if len(before := view.previous):
            line = (at(before.index), before["forecast"])
            axes.plot(*line, "--", color=_ORANGE, linewidth=1.3, label="Previous forecast")
        for depth, (level, colour, label) in enumerate(_BANDS):
            low, high = ([view.latest, *forecast[end + level]] for end in ("lo", "hi"))
            axes.fill_between(
                ahead, low, high, color=colour, lw=0, zorder=1 + depth / 2, label=label
            )
        _price_axes(axes, view)

    return chart(draw, "The price, its forecast and the forecast's ranges", 3.3, wide=True)


def past_forecasts(view: View, rows: pd.DataFrame, name: str) -> Chart:
    """Evenly spaced forecasts among `rows`, each as a line that leaves the price."""
    rows = rows[rows["model"] == PUBLISHED]
    origins = rows["origin"].unique()
    shown = origins[::-1][:: -(-len(origins) // _MOST_PATHS)]
    prices = view.prices.loc[origins.min() - 6 : rows["month"].max()]

    def draw(axes: Axes) -> None:
        axes.plot(at(prices.index), prices, color=INK, zorder=3, label="Actual")
        for count, (origin, path) in enumerate(rows[rows["origin"].isin(shown)].groupby("origin")):
            axes.plot(
                at([origin, *path["month"]]),
                [prices.get(origin), *path["forecast"]],
                color=_ORANGE,
                linewidth=1,
                marker="o",
                markersize=3,
                markevery=[-1],
                label=None if count else name,
            )
        _price_axes(axes, view)

    return chart(draw, f"{name} against the actual price", wide=True)


def weights_over_time(weights: pd.DataFrame) -> Chart:
    """The published forecast's weights by origin, averaged over horizons."""
    published = weights[weights["model"] == PUBLISHED]
    shares = published.pivot_table("weight", "origin", "member", fill_value=0, sort=False)
    shares = shares.sort_index()
    # Each origin's weights hold for a month, so that a single origin shows too.
    shares.loc[shares.index[-1] + 1] = shares.iloc[-1]

    def draw(axes: Axes) -> None:
        for part, labelled in ((shares.clip(lower=0), True), (shares.clip(upper=0), False)):
            if not part.to_numpy().any():
                continue
            layers = axes.stackplot(at(shares.index), part.to_numpy().T, step="post", lw=0.4)
            for layer, member, colour, hatch in zip(layers, shares, cycle(COLOURS), cycle(HATCHES)):
                layer.set(facecolor=to_rgba(colour, 0.5), edgecolor=GREY, hatch=hatch)
                layer.set_label(model_name(member) if labelled else None)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.margins(0)
        month_axis(axes)

    return chart(draw, "Each model's weight in the published forecast, over time", 3.2, wide=True)


def error_by_horizon(scores: pd.DataFrame, benchmark: str) -> Chart:
    """`scores` is `accuracy` by model and horizon."""

    def draw(axes: Axes) -> None:
        for model, style, colour in ((PUBLISHED, "o-", _BLUE), (benchmark, "s--", _ORANGE)):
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
    month_axis(axes)


def _horizon_axes(axes: Axes) -> None:
    axes.set_xlabel("Months ahead")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
