"""Currencies and units of weight, under the many spellings of headings, cells and settings."""

import math
import re

CURRENCY = (
    r"(?:US|AU?|CA?|R)?\$|[€£¥₺₹₩₽]|TL|RMB|euros?|dollars?|lira|zł|kr\.?|USD|EUR|TRY|GBP|CNY|JPY"
    r"|AUD|CAD|CHF|INR|KRW|BRL|MXN|RUB|PLN|SEK|NOK|DKK|CZK|ZAR|AED|SAR|EGP"
)
WEIGHT = r"(?:short|net|metric) to?ns?|metric tonnes?|tonnes?|tons?|to|d?mt|st|t|kgs?|lbs?|cwt"

_SAME_AS = {"$": "usd", "us$": "usd", "€": "eur", "euro": "eur", "euros": "eur", "£": "gbp"}
_SAME_AS |= {"₺": "try", "tl": "try", "lira": "try", "rmb": "cny", "₹": "inr", "lbs": "lb"}
_SAME_AS |= {"kgs": "kg"}
_SAME_AS |= dict.fromkeys(("ton", "tons", "tonne", "tonnes", "mt", "to"), "t")
_SAME_AS |= dict.fromkeys(("metric ton", "metric tons", "metric tonne", "metric tonnes"), "t")
_SAME_AS |= dict.fromkeys(("short ton", "short tons", "net ton", "net tons", "short tn"), "st")
_OTHER_SIGNS = dict.fromkeys(("$", "DOLLAR", "DOLLARS"), "USD") | {"C$": "CAD", "CA$": "CAD"}
_OTHER_SIGNS |= {"A$": "AUD", "AU$": "AUD", "R$": "BRL", "₩": "KRW", "₽": "RUB", "ZŁ": "PLN"}
_POUND = 0.00045359237
_TONNES = {
    "t": 1.0,
    "dmt": 1.0,
    "kg": 0.001,
    "lb": _POUND,
    "cwt": 100 * _POUND,
    "st": 2000 * _POUND,
}
# Near enough to tell which way a rate is quoted, and never part of a result.
_ROUGH_PER_DOLLAR = {"GBP": 0.77, "EUR": 0.89, "CHF": 0.9, "USD": 1.0, "CAD": 1.35, "AUD": 1.45}
_ROUGH_PER_DOLLAR |= {"AED": 3.7, "SAR": 3.7, "PLN": 4, "BRL": 5, "DKK": 6.8, "CNY": 7, "SEK": 10}
_ROUGH_PER_DOLLAR |= {"NOK": 10, "ZAR": 18, "MXN": 19, "CZK": 23, "TRY": 30, "EGP": 40, "INR": 85}
_ROUGH_PER_DOLLAR |= {"RUB": 85, "JPY": 140, "KRW": 1300}
_CLEARLY_APART, _NEAR_PARITY = 0.1, 0.02
# No currency has been this many times dearer than the dollar, and none of the dear ones has moved
# so far against another. Those above `_STEADY` to the dollar have, within the years of one log.
_FAR, _STEADY, _FAR_IF_UNSTEADY = 4, 12, 40
_LETTER = r"[^\W\d_]"
_NAMED_CURRENCY = re.compile(rf"(?<!{_LETTER})(?:{CURRENCY})(?!{_LETTER})", re.IGNORECASE)
_PRICE_UNIT = re.compile(rf"{_NAMED_CURRENCY.pattern} ?/ ?\w+", re.IGNORECASE)
_UNIT_AT_THE_END = re.compile(rf"[ ,(\[]+{_PRICE_UNIT.pattern}[)\]]?$", re.IGNORECASE)
_NAMED_WEIGHT = re.compile(rf"(?<!{_LETTER})(?:{WEIGHT})(?!{_LETTER})", re.IGNORECASE)
_MEASURE = re.compile(rf"({CURRENCY})?\s*(?:/|per )?\s*({WEIGHT})?", re.IGNORECASE)


def usual_spelling(sign: str) -> str:
    """One spelling for each currency or unit: `try` for ₺ and TL, `t` for ton and MT."""
    return _SAME_AS.get(sign.lower(), sign.lower())


def measure_of(text: str) -> str:
    """The usual spelling of a text that is only a currency, a unit or both. Otherwise empty."""
    match = _MEASURE.fullmatch(text.strip())
    return "/".join(usual_spelling(part) for part in match.groups() if part) if match else ""


def currency_sign(text: str) -> str:
    """The first currency in a text, as it is written there."""
    return match[0] if (match := _NAMED_CURRENCY.search(text)) else ""


def currency_code(text: str) -> str:
    """The code of the currency that a text names. `$` alone is the sign of too many."""
    signs = (sign for sign in _NAMED_CURRENCY.findall(text) if sign != "$")
    codes = (usual_spelling(sign).upper() for sign in signs)
    return next((code for code in codes if re.fullmatch("[A-Z]{3}", code)), "")


def code_of(text: str) -> str:
    """The code of a price's currency, in a log where a bare `$` can only be the US dollar."""
    if code := currency_code(text):
        return code
    if sign := currency_sign(text):
        return _OTHER_SIGNS.get(sign.upper(), sign.upper())
    from babel.numbers import list_currencies

    return text if len(text) == 3 and text in list_currencies() and not unit_of_weight(text) else ""


def is_currency(text: str) -> bool:
    return bool(code_of(text)) and "/" not in text and not unit_of_weight(text)


def unit_of_weight(text: str) -> str:
    """The usual spelling of the last unit of weight that a text names."""
    return usual_spelling(written_unit(text))


def written_unit(text: str) -> str:
    """The same unit as the text has it, in small letters."""
    found = _NAMED_WEIGHT.findall(text)
    # Among other words, "to" is English and not SAP's tonne.
    units = [unit for unit in found if unit.lower() != "to" or len(text.split()) == 1]
    return units[-1].lower() if units else ""


def tonnes_in(unit: str) -> float:
    """NaN for what is no unit of weight. A `cwt` is the US one, of 100 pounds."""
    return _TONNES.get(usual_spelling(unit), math.nan)


def rough_rate(currency: str, into: str) -> float:
    """The order of size of `into` for one unit of `currency`, or 1 if either is unknown."""
    known = {currency, into} <= _ROUGH_PER_DOLLAR.keys()
    return _ROUGH_PER_DOLLAR[into] / _ROUGH_PER_DOLLAR[currency] if known else 1.0


def rate_is_inverted(rate: float, currency: str, into: str) -> bool | None:
    """Whether a price in `currency` is divided by the rate to give `into`. None if unclear."""
    expected = math.log(rough_rate(currency, into))
    known = [code for code in (currency, into) if code in _ROUGH_PER_DOLLAR]
    if len(known) == 1 and abs(math.log(rate)) > math.log(_FAR * _ROUGH_PER_DOLLAR[known[0]]):
        expected = 1 if known == [currency] else -1
    if abs(expected) < _CLEARLY_APART or abs(math.log(rate)) < _NEAR_PARITY:
        return None
    return expected * math.log(rate) < 0


def could_be_rate(rate: float, currency: str, into: str) -> bool:
    """Whether one unit of `currency` may have bought this much of `into` in recent years."""
    if not {currency, into} <= _ROUGH_PER_DOLLAR.keys():
        return True
    steady = max(_ROUGH_PER_DOLLAR[currency], _ROUGH_PER_DOLLAR[into]) < _STEADY
    limit = _FAR if steady else _FAR_IF_UNSTEADY
    return 1 / limit < rate / rough_rate(currency, into) < limit


def unit_in(heading: str) -> str:
    """`€/t` from `HRC (€/t)`."""
    return match[0] if (match := _PRICE_UNIT.search(heading)) else ""


def without_unit(heading: str) -> str:
    """`HRC` from `HRC (€/t)`."""
    return _UNIT_AT_THE_END.sub("", heading)


def price_unit(currency: str, unit: str) -> str:
    """What stands beside a price. A unit that has its own currency gets no second one."""
    if currency in unit or currency_sign(unit):
        return unit
    return f"{currency}/{unit}" if unit else currency


def per_tonne(unit: str) -> float:
    """How many of a price's unit of weight make a tonne: 1000 for `EUR/kg`. 1 if it names none."""
    return 1 / _TONNES.get(unit_of_weight(unit), 1.0)
