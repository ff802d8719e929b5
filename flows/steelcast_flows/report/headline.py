"""The first screen: where the price is heading, how surely, and whether to believe it."""

import math
from dataclasses import dataclass

from steelcast.evaluation.accuracy import accuracy
from steelcast.evaluation.skill import Skill
from steelcast_flows.report.view import View
from steelcast_flows.report.wording import month_name, percent, percent_change

# A forecast move below this many percent is not worth calling a direction.
_FLAT = 1.0
_UNCHANGED = 0.05


@dataclass(frozen=True)
class Answer:
    question: str
    short: str
    detail: str


def direction(view: View) -> str:
    last, month = view.forecast.iloc[-1], month_name(view.forecast.index[-1])
    change = percent_change(last["forecast"], view.latest)
    # An index's base is already in the subtitle.
    unit = f" {view.unit}" if view.unit and "=" not in view.unit else ""
    start = f"{view.price(view.latest)}{unit} in {month_name(view.origin)}"
    end = f"{view.price(last['forecast'])} in {month}"
    if math.isnan(change):
        return f"The price is forecast to go from {start} to {end}."
    if abs(change) < _FLAT:
        return f"The price is forecast to end little changed: from {start} to {end}."
    verb, opposite = ("rise", "fall") if change > 0 else ("fall", "rise")
    sentence = f"The price is forecast to {verb} {percent(abs(change))}, from {start} to {end}."
    if last["lo80"] < view.latest < last["hi80"]:
        sentence += f" A {opposite} is also within the likely range."
    return sentence


def answers(view: View) -> list[Answer]:
    return [likely_range(view), revision(view), track_record(view.skill)]


def likely_range(view: View) -> Answer:
    last, first = view.forecast.iloc[-1], view.forecast.iloc[0]
    detail = "Meant to hold the price 80% of the time"
    if view.skill.verdict == "too_early":
        detail += "; it is too early to tell whether it does."
    else:
        held = (
            accuracy(view.published, ("horizon",))
            .set_index("horizon")["coverage80"]
            .sort_index()
            .iloc[-1]
        )
        detail += f"; in the backtest it did {percent(held, 0)}."
    if len(view.forecast) > 1:
        soon = month_name(view.forecast.index[0])
        detail += f" For {soon} it is {view.span(first['lo80'], first['hi80'])}."
    return Answer(
        f"Likely range in {month_name(view.forecast.index[-1])}",
        view.span(last["lo80"], last["hi80"]),
        detail,
    )


def revised_by(view: View) -> float:
    """The percent change in the forecast of the last month that this and the previous share."""
    shared = view.forecast.index.intersection(view.previous.index)
    if shared.empty:
        return math.nan
    new, old = (rows["forecast"][shared[-1]] for rows in (view.forecast, view.previous))
    return percent_change(new, old)


def revision(view: View) -> Answer:
    before, question = view.previous, "Since last month"
    if not before.empty and (made := before["origin"].iloc[0]) != view.origin - 1:
        question = f"Since the forecast from {month_name(made)}"
    sentences = []
    if len(shared := view.forecast.index.intersection(before.index)):
        new, old = (view.price(rows["forecast"][shared[-1]]) for rows in (view.forecast, before))
        sentences.append(f"The forecast for {month_name(shared[-1])} went from {old} to {new}.")
    if view.origin in before.index:
        sentences.append(
            f"{month_name(view.origin)} came in at {view.price(view.latest)}, "
            f"against {view.price(before['forecast'][view.origin])} forecast."
        )
    if not sentences:
        return Answer(question, "Nothing to compare", "No earlier forecast covers these months.")
    if view.context.previous is None:
        sentences.append("The earlier forecast is the backtest's.")

    change = revised_by(view)
    if math.isnan(change):
        short = "One more month known"
    elif abs(change) < _UNCHANGED:
        short = "Unchanged"
    else:
        short = f"Revised {'up' if change > 0 else 'down'} {percent(abs(change))}"
    return Answer(question, short, " ".join(sentences))


def track_record(skill: Skill) -> Answer:
    return Answer("Against a naive forecast, in a backtest", verdict(skill), skill.sentence)


def verdict(skill: Skill) -> str:
    gain = percent(100 * (1 - skill.ratio), 0)
    return {
        "too_early": "Too early to tell",
        "not_better": "No better",
        "unproven": f"{gain} less error, unproven",
        "better": f"{gain} less error",
    }[skill.verdict]
