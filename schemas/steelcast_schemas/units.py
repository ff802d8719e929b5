"""Currencies and units of weight, under the many spellings of headings, cells and settings."""

import re

CURRENCY = (
    r"(?:US|AU?|CA?|R)?\$|[€£¥₺₹₩₽]|TL|RMB|euros?|dollars?|lira|zł|kr\.?|USD|EUR|TRY|GBP|CNY|JPY"
    r"|AUD|CAD|CHF|INR|KRW|BRL|MXN|RUB|PLN|SEK|NOK|DKK|CZK|ZAR|AED|SAR|EGP"
)
WEIGHT = r"tonnes?|tons?|to|d?mt|st|t|kg|lbs?|cwt"

_SAME_AS = {"$": "usd", "us$": "usd", "€": "eur", "euro": "eur", "euros": "eur", "£": "gbp"}
_SAME_AS |= {"₺": "try", "tl": "try", "lira": "try", "rmb": "cny", "₹": "inr", "lbs": "lb"}
_SAME_AS |= dict.fromkeys(("ton", "tons", "tonne", "tonnes", "mt", "to"), "t")
_PER_TONNE = {"kg": 1000.0, "lb": 1000 / 0.45359237, "cwt": 10 / 0.45359237, "st": 0.5 / 0.45359237}
_LETTER = r"[^\W\d_]"
_NAMED_CURRENCY = re.compile(rf"(?<!{_LETTER})(?:{CURRENCY})(?!{_LETTER})", re.IGNORECASE)
_PRICE_UNIT = re.compile(rf"{_NAMED_CURRENCY.pattern} ?/ ?\w+", re.IGNORECASE)
_UNIT_AT_THE_END = re.compile(rf"[ ,(\[]+{_PRICE_UNIT.pattern}[)\]]?$", re.IGNORECASE)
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
    weight = re.split(r"/|\bper\b", unit.lower())[-1].strip()
    return _PER_TONNE.get("st" if weight.startswith("short ton") else usual_spelling(weight), 1.0)
