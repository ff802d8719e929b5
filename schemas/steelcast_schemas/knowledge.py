"""What the user knows beyond the data: assumptions on the price, and other people's forecasts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from typing import Literal, Self

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Quoted
from steelcast_schemas.section import Section

ASSUMED, BLENDED, OTHER = "assumed", "blended", "other:"
"""The rows that these add to a forecast table. A forecaster's name follows `other:`."""

MONTH = r"\d{4}-(?:1[0-2]|0?[1-9])"
_NUMBER = r"\d{1,12}(?:\.\d+)?"
_UNTIL = rf"(?: ?(?:until|to|through|:|\.\.) ?(?P<last>{MONTH}))?"
_STEP = re.compile(
    rf"(?P<size>[+-]{_NUMBER}) ?(?P<percent>%)?(?: from (?P<first>{MONTH}){_UNTIL})?"
    r"(?: over (?P<over>[1-9]\d?)(?: months?)?)?"
)
_AGREED = re.compile(rf"(?:from )?(?P<first>{MONTH}){_UNTIL} ?= ?(?P<size>{_NUMBER})")
_EXAMPLES = "'+25% from 2027-03', '+60 from 2027-02 until 2027-06' or '2027-01 to 2027-03 = 980'"


def is_users(model: str) -> bool:
    """Whether a forecast table's rows come from the user, and so are scored apart."""
    return model in (ASSUMED, BLENDED) or model.startswith(OTHER)


@dataclass(frozen=True)
class Assumption:
    """A step on the price, or a price that is agreed. Months are numbered from January 1970."""

    kind: Literal["percent", "amount", "agreed"]
    size: float
    first: int
    last: int | None = None
    over: int = 1
    """The months that a step takes to arrive in full."""

    @classmethod
    def parse(cls, text: object, undated: int | None = None) -> Self:
        """A step needs a month, unless one is given for the `undated`."""
        typed = " ".join(str(text).lower().replace("−", "-").split())
        found = _AGREED.fullmatch(typed) or _STEP.fullmatch(typed)
        first = _month(found["first"]) if found and found["first"] else undated
        if not found or first is None:
            words = "Cannot read the assumption '{text}'. Write it as {examples}."
            raise _refusal(words, text, examples=_EXAMPLES)
        size, last = float(found["size"]), _month(found["last"]) if found["last"] else None
        if last is not None and last < first:
            raise _refusal("'{text}' ends before it begins. Put the earlier month first.", text)
        if found.re is _AGREED:
            return cls("agreed", size, first, first if last is None else last)
        if found["percent"] and size <= -100:
            raise _refusal("'{text}' leaves no price. Keep a fall under 100%.", text)
        over = int(found["over"] or 1)
        return cls("percent" if found["percent"] else "amount", size, first, last, over)


def parse_assumptions(given: object, undated: int | None = None) -> tuple[Assumption, ...]:
    """From texts, or one text with commas between them. One that is repeated counts once."""
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    parts = (part for text in texts for part in re.split(r";|,(?!\d+(?:[^\d-]|$))", str(text)))
    found = tuple(dict.fromkeys(Assumption.parse(part, undated) for part in parts))
    for one, other in combinations((each for each in found if each.kind == "agreed"), 2):
        shared = max(one.first, other.first)
        if one.size != other.size and shared <= min(one.last or 0, other.last or 0):
            words = "Two prices are agreed for {month}. Keep one."
            month = f"{1970 + shared // 12}-{shared % 12 + 1:02}"
            raise SteelcastError(Notice("bad_assumption", words, month=month))
    return found


def checked_assumptions(texts: tuple[str, ...]) -> tuple[str, ...]:
    """For settings, whose errors may be sent to people who are not to see prices."""
    try:
        parse_assumptions(texts)
    except SteelcastError as error:
        raise ValueError(str(error.notice.without_prices())) from None
    return texts


class OtherForecast(Section):
    """One forecaster's prices by month, as they stood at one time."""

    name: str
    origin: int | None = None
    """The last month known to it, unless it has the day on which it was `made` instead."""
    made: date | None = None
    prices: dict[int, float]


class Knowledge(Section):
    """No model sees any of it."""

    assume: tuple[Assumption, ...] = ()
    others: tuple[OtherForecast, ...] = ()
    blend: bool = False

    def __bool__(self) -> bool:
        return bool(self.assume or self.others)


def _month(text: str) -> int:
    year, month = map(int, text.split("-"))
    return 12 * (year - 1970) + month - 1


def _refusal(words: str, text: object, **values: str) -> SteelcastError:
    quoted = Quoted(str(text).strip())
    return SteelcastError(Notice("bad_assumption", words, "notable", "", text=quoted, **values))
