"""The first screen: where the price is heading, how surely, and whether to believe it."""

import math
from dataclasses import dataclass

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import month_name, months_ahead, percent, percent_change

# Moves below these many percent are not worth a mention.
_FLAT = 1.0
_DETOUR = 3.0
_UNCHANGED = 0.05


@dataclass(frozen=True)
class Answer:
    question: str
    short: str
    detail: str


def direction(view: View) -> str:
    last, month = view.forecast.iloc[-1], month_name(view.forecast.index[-1])
    change = percent_change(last["forecast"], view.start)
    start = view.start_in_words(view.unit)
    end = f"{view.price(last['forecast'])} in {month}"
    if math.isnan(change):
        return f"The price is forecast to go from {start} to {end}."
    if abs(change) < _FLAT:
        return f"The price is forecast to end little changed: from {start} to {end}.{_detour(view)}"
    verb, opposite = ("rise", "lower") if change > 0 else ("fall", "higher")
    sentence = f"The price is forecast to {verb} {percent(abs(change))}, from {start} to {end}."
    sentence += _detour(view)
    if last["lo80"] < view.start < last["hi80"]:
        sentence += f" A {opposite} price is also within the likely range."
    return sentence


def _detour(view: View) -> str:
    """A dip or a peak that the two ends of the forecast would hide."""
    path = view.forecast["forecast"]
    beyond = path - path.clip(*sorted((view.start, path.iloc[-1])))
    furthest = int(beyond.abs().argmax())
    if 100 * abs(beyond.iloc[furthest]) < _DETOUR * view.start:
        return ""
    verb = "peaks at" if beyond.iloc[furthest] > 0 else "dips to"
    price, month = view.price(path.iloc[furthest]), month_name(path.index[furthest])
    return f" On the way it {verb} {price} in {month}."


def answers(view: View) -> list[Answer]:
    return [likely_range(view), revision(view), track_record(view)]


def likely_range(view: View) -> Answer:
    last, first = view.forecast.iloc[-1], view.forecast.iloc[0]
    detail = "Meant to hold the price 80% of the time."
    if view.skill.too_early or (furthest := _furthest(view).dropna(subset="coverage80")).empty:
        detail += " It is too early to tell whether it does."
    else:
        held, since = percent(furthest["coverage80"].item(), 0), view.published["origin"].min()
        detail += f" In the backtest since {month_name(since)} it held {held}."
    if len(settled := view.forecast.index[view.forecast["lo95"] == view.forecast["hi95"]]):
        until, price = month_name(settled[-1]), view.price(first["forecast"])
        detail += f" The price is settled at {price} to the end of {until}."
    elif len(view.forecast) > 1:
        soon = month_name(view.forecast.index[0])
        detail += f" For {soon} the range is {view.span(first['lo80'], first['hi80'])}."
    return Answer(
        f"Likely range in {month_name(view.forecast.index[-1])}",
        view.span(last["lo80"], last["hi80"]),
        detail,
    )


def revised_by(view: View) -> float:
    """The percent change in the forecast of the last month that this and the previous share."""
    both = _old_and_new(view)
    return percent_change(both["new"].iloc[-1], both["old"].iloc[-1]) if len(both) else math.nan


def _old_and_new(view: View) -> pd.DataFrame:
    forecasts = {"old": view.previous["forecast"], "new": view.forecast["forecast"]}
    return pd.concat(forecasts, axis="columns", join="inner")


def revision(view: View) -> Answer:
    before, question = view.previous, "Since last month"
    if not before.empty and (made := before["origin"].iloc[0]) != view.origin - 1:
        question = f"Since the forecast from {month_name(made)}"
    sentences = []
    restated = f" ({view.past.lower()})" * view.context.money.converts
    if len(both := _old_and_new(view)):
        old, new = map(view.price, both.iloc[-1])
        sentences.append(f"The forecast for {month_name(both.index[-1])} went from {old} to {new}.")
    if len(expected := before["forecast"][before.index == view.origin]):
        sentences.append(
            f"{month_name(view.origin)} came in at {view.price(view.latest)}{restated}, "
            f"against {view.price(expected.item())} forecast."
        )
    if not sentences:
        return Answer(question, "Nothing to compare", "No earlier forecast covers these months.")
    if view.context.previous is None:
        sentences.append("The earlier figures come from the backtest.")

    change = revised_by(view)
    if math.isnan(change):
        short = "A new price is in"
    elif abs(change) < _UNCHANGED:
        short = "Unchanged"
    else:
        short = f"Revised {'up' if change > 0 else 'down'} {percent(abs(change))}"
    return Answer(question, short, " ".join(sentences))


def track_record(view: View) -> Answer:
    detail = view.skill.sentence
    if not view.skill.too_early and len(furthest := _furthest(view)):
        ahead = months_ahead(furthest["horizon"].item())
        miss = percent(furthest["mape"].item(), 0)
        detail += f" Its average miss {ahead} ahead was {miss}."
    return Answer("Backtest against a naive forecast", view.skill.label, detail)


def _furthest(view: View) -> pd.DataFrame:
    """The published forecast's accuracy at its last horizon."""
    scores = view.evaluation.by_horizon
    return scores[(scores["model"] == PUBLISHED) & (scores["horizon"] == len(view.forecast))]
