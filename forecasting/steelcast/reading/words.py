"""The words by which tables name their months, their columns and their totals."""

import re
from functools import cache

from babel import Locale

from steelcast.reading.sheet import Cell, text_of
from steelcast_schemas.names import fold

_LANGUAGES = ("en", "tr", "de", "fr", "es", "it", "pt", "nl")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


YEAR = frozenset({"year", "yr", "yil", "yillar", "sene", "jahr", "annee", "ano", "anno"})
MONTH = frozenset({"month", "months", "mon", "mo", "ay", "aylar", "monat", "mois", "mes", "mese"})
QUARTER = frozenset({"quarter", "qtr", "ceyrek", "quartal", "trimestre"})
DAY = frozenset({"day", "gun", "tag", "jour", "dia"})
WEEK = frozenset({"week", "wk", "hafta", "kw", "cw", "woche", "semaine", "yearweek"})
PERIOD = frozenset({"period", "donem", "donemi", "periode", "periodo"})
DATE = frozenset({"date", "dates", "datetime", "timestamp", "time", "ds", "tarih", "tarihi"}) | {
    *("datum", "fecha", "data", "yyyymm", "yearmonth", "observation", "origin")
}
CALENDAR = YEAR | MONTH | QUARTER | WEEK | DAY | PERIOD | DATE
SUMMARY = frozenset({"total", "totals", "subtotal", "sum", "average", "avg", "mean", "annual"}) | {
    *("median", "min", "max", "minimum", "maximum", "count", "ytd", "fy", "result"),
    *("toplam", "toplami", "ortalama", "ortalamasi", "yillik", "summe", "gesamt", "ergebnis"),
}

GOODS = _set(
    "grade quality material product article item sku goods description spec alloy thickness "
    "gauge width size mm kalite kalitesi malzeme urun stok cins cinsi kalinlik ebat cap gute "
    "sorte werkstoff artikel artikelnummer materialnummer matnr kurztext materialkurztext "
    "bezeichnung produkt dicke qualitat nuance produit calidad producto qualita prodotto"
)
CODES = _set("code no nr number id key kod kodu nummer of")
PAPERWORK = _set(
    "supplier vendor seller mill buyer invoice document doc order po plant site tedarikci "
    "satici cari firma fatura belge fis siparis lieferant kreditor rechnung beleg bestellung "
    "werk fournisseur proveedor fornitore"
)
MEASURES = _set(
    "whg wahrg dovizi pro "
    "currency curr crcy ccy unit units uom oun per doviz para birim birimi wahrung waers "
    "einheit preiseinheit peinh devise moneda valuta"
)
QUANTITIES = _set(
    "bestellmenge liefermenge rechnungsmenge "
    "tonnes tons tonnage quantity qty miktar miktari tonaj menge quantite cantidad"
)
PRICES = _set("price cost fiyat fiyati preis nettopreis einzelpreis prix precio prezzo")
TOTALS = _set(
    "amount total spend tutar tutari toplam betrag nettobetrag gesamtpreis nettowert montant "
    "importe importo ext extended"
)
CREDITS = _set(
    "creditnote creditmemo return returns reversal rebate iade iadesi gutschrift storno retoure"
)
VALUES = _set("value wert deger valeur valor valore")
RATES = _set("rate fx exchange kur kuru kurs wechselkurs umrechnungskurs taux cambio")
CHARGES = _set("vat tax kdv mwst ust tva iva discount iskonto rabatt freight navlun fracht duty")
BOOKS = _set("lc local company base home functional reporting hw hauswahrung yerel")
"""In the heading of an amount, or a currency, that is the company's own and not the invoice's."""
PER = _set("per unit birim pro je")


def words_of(cell: Cell) -> list[str]:
    """The words and numbers of a cell, without case or accents."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text_of(cell)[:300])
    return [fold(word) for word in re.findall(r"(?:[^\W\d_]|[\u0300-\u036f])+|\d+", text)]


def mentions(cell: Cell, words: frozenset[str]) -> bool:
    return not words.isdisjoint(words_of(cell))


def says_only(cell: Cell, words: frozenset[str]) -> bool:
    found = words_of(cell)
    return bool(found) and words.issuperset(found)


@cache
def month_numbers() -> dict[str, int]:
    """Each month's names, whole and shortened."""
    numbers = {"sept": 9, "mrz": 3}
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for form in ("format", "stand-alone"):
                names = Locale(language).months[form][width]
                numbers |= {fold(name): number for number, name in names.items()}
    return numbers


@cache
def filler_words() -> frozenset[str]:
    """What a written-out date holds besides its day, month and year."""
    weekdays = (
        fold(name)
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for name in Locale(language).days["format"][width].values()
    )
    return frozenset(
        {*weekdays, "st", "nd", "rd", "th", "of", "de", "yili", "ayi", "年", "月", "日"}
    )
