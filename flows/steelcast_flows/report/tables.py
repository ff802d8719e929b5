"""The forecast's tables, with every cell ready to show."""

import pandas as pd

from steelcast.decisions import contributions
from steelcast.decisions.averages import calendar_averages
from steelcast.decisions.money import in_money
from steelcast.engine.combination import CONSTANT
from steelcast.outlook import Outlook
from steelcast_flows.report.context import ReportContext
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import (
    day_name,
    decimals_for,
    model_name,
    month_name,
    months_ahead,
    number,
    percent,
    percent_change,
)

_MOST_DRIVERS = 12


def monthly(view: View) -> pd.DataFrame:
    return _with_ranges(view, view.forecast).rename(index=month_name).rename_axis("Month")


def averages(view: View, outlook: Outlook) -> pd.DataFrame:
    rows = in_money(calendar_averages(outlook), view.factor)
    names = rows["period"].str.replace("Q", " Q") + (rows["months_known"] > 0).map(
        {True: " †", False: ""}
    )
    return _with_ranges(view, rows.set_index(names)).rename_axis("Period")


def member_parts(view: View, outlook: Outlook) -> pd.DataFrame:
    weights = outlook.weights.mean().sort_values(ascending=False, kind="stable")
    parts = contributions.by_member(outlook)
    names = weights.index.append(parts.columns.difference(weights.index))
    table = _parts(view, parts[names].T)
    shares = weights.mask(weights.index == CONSTANT).reindex(names)  # An intercept is no share.
    table.insert(0, "Weight", [percent(100 * weight, 0) for weight in (*shares, shares.sum())])
    return table.rename(index=model_name).rename_axis("Model")


def driver_parts(view: View, outlook: Outlook) -> pd.DataFrame:
    by_month, rest = contributions.by_driver(outlook)
    parts = by_month.T.iloc[(-by_month.abs().max()).argsort()].rename(index=view.title_of)
    rows = [parts.iloc[:_MOST_DRIVERS]]
    if len(minor := parts.iloc[_MOST_DRIVERS:]):
        rows.append(minor.sum().to_frame(f"{len(minor)} more").T)
    rows.append(rest.to_frame("Past prices and earlier moves").T)
    return _parts(view, pd.concat(rows)).rename_axis("Driver")


def sources(view: View, outlook: Outlook) -> pd.DataFrame:
    notes = view.context.series or ReportContext.of(outlook.labels, outlook.history).series
    rows = [
        {
            "Series": note.name,
            "Source": f"{note.title} ({note.source})"
            if note.title not in ("", note.name)
            else note.source,
            "Last value": month_name(note.last_month) if note.last_month else "",
            "Known since": day_name(note.released) if note.released else "",
            "Note": " ".join(view.context.digest(filter(None, [note.note])).all),
        }
        for note in notes
    ]
    table = pd.DataFrame(rows).set_index("Series")
    return table.loc[:, (table != "").any()]


def _with_ranges(view: View, rows: pd.DataFrame) -> pd.DataFrame:
    changes = [percent_change(price, view.start) for price in rows["forecast"]]
    columns = {
        "Forecast": [view.price(price) for price in rows["forecast"]],
        "Change": [percent(change, signed=True) for change in changes],
        "Likely (80%)": list(map(view.span, rows["lo80"], rows["hi80"])),
        "Wide (95%)": list(map(view.span, rows["lo95"], rows["hi95"])),
    }
    return pd.DataFrame(columns, index=rows.index)


def _parts(view: View, parts: pd.DataFrame) -> pd.DataFrame:
    """Parts by month, at a few horizons, above the change that they add up to."""
    horizon = parts.shape[1]
    shown = [*(months for months in (3, 6 if horizon <= 12 else 12) if months < horizon), horizon]
    # The headline may measure from the latest quote, but these parts hold the move up to it too.
    name = (
        "Forecast change" if view.start == view.latest else f"Change from {month_name(view.origin)}"
    )
    change = (view.forecast["forecast"] - view.latest).to_frame(name).T
    table = pd.concat([view.factor * parts, change]).iloc[:, [months - 1 for months in shown]]
    cells = table.map(number, decimals=decimals_for(view.latest / 10), signed=True)
    return cells.set_axis([f"In {months_ahead(months)}" for months in shown], axis="columns")
