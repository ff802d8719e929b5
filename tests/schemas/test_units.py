import pytest

from steelcast_schemas.units import currency_code, measure_of, price_unit, unit_in, without_unit


@pytest.mark.parametrize(
    ("heading", "title", "currency", "shown"),
    [
        ("HRC 2,5mm (€/t)", "HRC 2,5mm", "EUR", "€/t"),
        ("Sac 0.8x1000/1250 (TL/ton)", "Sac 0.8x1000/1250", "TRY", "TL/ton"),
        ("Rebar, US$/st", "Rebar", "USD", "US$/st"),
        ("Rebar ($/t)", "Rebar", "", "$/t"),
        ("Wire rod PLN", "Wire rod PLN", "PLN", "PLN"),
        ("European industry", "European industry", "", ""),
    ],
)
def test_a_heading_gives_a_title_and_one_currency(heading, title, currency, shown):
    assert (without_unit(heading), currency_code(heading)) == (title, currency)
    assert price_unit(currency, unit_in(heading)) == shown


def test_a_bare_unit_gets_its_currency():
    assert price_unit("SEK", "t") == "SEK/t"


def test_spellings_of_one_measure_agree():
    assert {measure_of(text) for text in ("TL/ton", "₺ / t", "try per MT")} == {"try/t"}
    assert measure_of("Stahl AG") == ""
