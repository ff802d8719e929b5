"""The exchange rates that FRED gives without a key, as series of a workspace."""

from collections.abc import Collection

from steelcast_flows.presets.render import Blocks

# The Federal Reserve's H.10 release. These four are quoted in dollars, and must be turned over.
_IN_DOLLARS = {"AUD": "DEXUSAL", "EUR": "DEXUSEU", "GBP": "DEXUSUK", "NZD": "DEXUSNZ"}
_PER_DOLLAR = {
    "BRL": "DEXBZUS",
    "CAD": "DEXCAUS",
    "CHF": "DEXSZUS",
    "CNY": "DEXCHUS",
    "DKK": "DEXDNUS",
    "HKD": "DEXHKUS",
    "INR": "DEXINUS",
    "JPY": "DEXJPUS",
    "KRW": "DEXKOUS",
    "LKR": "DEXSLUS",
    "MXN": "DEXMXUS",
    "MYR": "DEXMAUS",
    "NOK": "DEXNOUS",
    "SEK": "DEXSDUS",
    "SGD": "DEXSIUS",
    "THB": "DEXTHUS",
    "TWD": "DEXTAUS",
    "ZAR": "DEXSFUS",
}
# The OECD's monthly averages, per dollar.
_MONTHLY = {
    "CLP": "CCUSMA02CLM618N",
    "CZK": "CCUSMA02CZM618N",
    "HUF": "CCUSMA02HUM618N",
    "IDR": "CCUSMA02IDM618N",
    "ILS": "CCUSMA02ILM618N",
    "PLN": "CCUSMA02PLM618N",
    "RUB": "CCUSMA02RUM618N",
    "TRY": "CCUSMA02TRM618N",
}
_WEEKLY_DELAY, _MONTHLY_DELAY = 7, 16


def rate_series(currency: str, taken: Collection[str] = ()) -> Blocks:
    """The blocks that give `currency` per dollar, that rate first. Empty if FRED has none."""
    name, quoted = f"{currency}_per_USD".lower(), f"USD_per_{currency}".lower()
    if name in taken or quoted in taken:
        name, quoted = f"fred_{name}", f"fred_{quoted}"
    about = {"title": f"Exchange rate: {currency} per US dollar", "unit": f"{currency}/USD"}
    if code := _IN_DOLLARS.get(currency):
        return {
            name: {"source": "derived", "operation": "inverse", "inputs": [quoted], **about},
            quoted: {"source": "fred", "id": code, "delay_days": _WEEKLY_DELAY},
        }
    if code := (_PER_DOLLAR | _MONTHLY).get(currency):
        delay = _MONTHLY_DELAY if currency in _MONTHLY else _WEEKLY_DELAY
        return {name: {"source": "fred", "id": code, **about, "delay_days": delay}}
    return {}
