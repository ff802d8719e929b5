"""A study as one self-contained page."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from steelcast.paper.procedure import Study
from steelcast.paper.protocols import PROTOCOLS
from steelcast.paper.segment import Tables
from steelcast_flows.report import study_exhibits as exhibits
from steelcast_flows.report.drawing import COLOURS, DASHES, GREY, INK, at, chart, month_axis
from steelcast_flows.report.html import render
from steelcast_schemas.digest import Digest

_DRAWN = ("arima_tf", "ann", "grg_constrained")
_MONTHS_BEFORE_ORIGIN = 12


def render_study(study: Study, label: str = "") -> str:
    months, origin = study.series.index, study.tables["samples"]["origin"][0]
    return render(
        "study.html",
        title=f"Combining forecasts of {study.target}",
        subtitle=f"{months[0]} to {months[-1]}. The procedure of Terregrossa and Şener (2023) "
        "on these prices; not a replication of their results. Tables and figures are numbered "
        "as in their paper.",
        label=label,
        headline=exhibits.headline(study),
        protocol_note=exhibits.PROTOCOL_NOTE,
        names_note=exhibits.NAMES_NOTE,
        notes=Digest.of(study.notices),
        series={
            name: chart(partial(_draw_series, values, origin), f"{name} by month", height=1.7)
            for name, values in study.series.items()
        },
        segments=[_segment(study, name) for name in study.tables["samples"]["segment"]],
    )


def _segment(study: Study, name: str) -> dict[str, object]:
    tables, title = study.segment(name), exhibits.SEGMENTS[name]
    curve = exhibits.curve_exhibit(tables).of_segment(name)
    formatted = partial(_formatted, name)
    return {
        "id": name,
        "title": title,
        "sample": exhibits.describe_sample(study, tables),
        "errors": map(formatted, exhibits.error_exhibits(tables)),
        "paths": {
            exhibits.PROTOCOL_LABELS[protocol]: chart(
                partial(_draw_holdout, tables["forecasts"], protocol),
                f"{title}: {protocol} forecasts against the price",
            )
            for protocol in PROTOCOLS
        },
        "models": map(formatted, exhibits.model_exhibits(study, tables)),
        "curve": curve,
        "curve_chart": chart(partial(_draw_curve, tables), f"{title}: {curve.title}", wide=True),
        "comparisons": map(formatted, exhibits.comparison_exhibits(tables)),
    }


def _formatted(segment: str, exhibit: exhibits.Exhibit) -> exhibits.Exhibit:
    text = {
        column: exhibit.table[column].map(f"{{:.{places}f}}".format, na_action="ignore")
        for column, places in exhibit.places().items()
    }
    return exhibit.of_segment(segment)._replace(table=exhibit.table.assign(**text))


def _draw_series(values: "pd.Series[float]", origin: pd.Period, axes: Axes) -> None:
    known = values.dropna()
    axes.plot(at(known.index), known.to_numpy())
    axes.axvspan(*at([origin, values.index[-1]]), color=GREY, alpha=0.12, linewidth=0)
    month_axis(axes)


def _draw_holdout(forecasts: pd.DataFrame, protocol: str, axes: Axes) -> None:
    fitted = forecasts["protocol"] == "in_sample"
    rows = forecasts[forecasts["protocol"] == protocol]
    prices = pd.concat([forecasts[fitted].tail(_MONTHS_BEFORE_ORIGIN), rows])
    axes.plot(at(prices["month"]), prices["actual"], color=INK, label="actual")
    for model, colour, dash in zip(_DRAWN, COLOURS, DASHES[1:], strict=False):
        axes.plot(at(rows["month"]), rows[model], color=colour, linestyle=dash, label=model)
    # Both protocols get one scale, so that they can be compared by eye.
    both = forecasts.loc[~fitted, list(_DRAWN)].to_numpy()
    axes.update_datalim([(rows["month"].iloc[0].ordinal, y) for y in (both.min(), both.max())])
    axes.autoscale_view()
    month_axis(axes)


def _draw_curve(tables: Tables, axes: Axes) -> None:
    curves = tables["weight_curve"].groupby("protocol", sort=False)
    for (protocol, curve), colour, dash in zip(curves, COLOURS, DASHES, strict=False):
        weights, rmse, lowest = curve["arima_tf_weight"], curve["rmse"], curve["minimum"]
        label = exhibits.PROTOCOL_LABELS[str(protocol)]
        axes.plot(weights, rmse, color=colour, linestyle=dash, label=label)
        axes.plot(weights[lowest], rmse[lowest], "o", color=colour)
        if protocol == "in_sample":
            axes.axvline(weights[lowest].item(), color=GREY, linewidth=0.8)
    axes.set(xlabel="Weight on ARIMA-TF; the network has the rest", ylabel="RMSE")
