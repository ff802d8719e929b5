import re

import pytest

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.section import Section
from steelcast_schemas.series import SeriesSettings, is_simulated, with_inputs


class Blocks(Section):
    series: dict[str, SeriesSettings]


def ratio(*inputs):
    return {"source": "derived", "operation": "ratio", "inputs": inputs}


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"id": "X"}, "series.a: `source` is missing"),
        ({"source": "frd"}, "Did you mean 'fred'?"),
        ({"source": "fred"}, "series.a.id"),
        ({"source": "fred", "id": "X", "delay": 3}, "Did you mean 'delay_days'?"),
        ({"source": "fred", "id": "../X"}, "series.a.id"),
        ({"source": "tcmb", "id": "X&type=xml"}, "series.a.id"),
        ({"source": "fred", "id": "X", "delay_days": -731}, "series.a.delay_days"),
        (ratio("b"), "a ratio takes 2 series"),
    ],
)
def test_a_bad_block_is_named(block, message):
    with pytest.raises(SteelcastError, match=re.escape(message)):
        Blocks.parse({"series": {"a": block}})


def test_settings_survive_a_round_trip():
    blocks = Blocks.parse({"series": {"a": {"source": "file", "path": "p", "where": {"g": "1"}}}})
    assert Blocks.model_validate_json(blocks.model_dump_json()) == blocks


def test_inputs_come_first_and_carry_the_simulated_label():
    real, made_up = {"source": "fred", "id": "X"}, {"source": "simulated", "column": "steel"}
    blocks = {"top": ratio("mid", "a"), "mid": ratio("a", "b"), "a": real, "b": made_up, "c": real}
    series = Blocks.parse({"series": blocks}).series
    assert with_inputs(["top"], series) == ["a", "b", "mid", "top"]
    assert is_simulated(["top"], series) and not is_simulated(["a", "c"], series)


@pytest.mark.parametrize(("second", "message"), [("a", "from itself"), ("z", "no series 'z'")])
def test_inputs_must_lead_somewhere(second, message):
    series = Blocks.parse({"series": {"a": ratio("b", "b"), "b": ratio(second, second)}}).series
    with pytest.raises(SteelcastError, match=message):
        with_inputs(series, series)
