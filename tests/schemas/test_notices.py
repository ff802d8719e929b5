import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from steelcast_schemas.alerts import Finding
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.notices import Notice, Option, Quoted, by_severity

SLIP = Notice(
    "slip",
    "{subject} is {price:,.1f} in {month}, {rise:+.0%} in {count} months ({cell}). Use {option}.",
    "serious",
    "S235 {1.5}",
    price=np.float64(1630.05),
    month=pd.Period("2022-03", "M"),
    rise=1.59,
    count=np.int64(2),
    cell=Quoted("1630,05 EUR"),
    option=Option("date_order"),
)
NESTED = Notice("refused", "Refused: {reasons}", reasons=[SLIP, Notice.of("Paid 750.")])


def test_it_reads_as_a_sentence():
    assert SLIP == (
        "S235 {1.5} is 1,630.0 in 2022-03, +159% in 2 months (1630,05 EUR). Use --date-order."
    )


def test_hiding_prices_leaves_out_amounts_and_cells_and_nothing_else():
    hidden = "S235 {1.5} is … in 2022-03, +159% in 2 months (…). Use --date-order."
    assert SLIP.without_prices() == hidden
    assert hidden in NESTED.without_prices()
    assert "750" not in json.dumps(NESTED.without_prices().record())
    assert "1630" not in json.dumps(NESTED.without_prices().record())


def test_a_value_that_the_words_do_not_show_is_left_out_too():
    notice = Notice("leap", "It leapt.", price=750.0)
    assert "750" not in json.dumps(notice.without_prices().record())


def test_an_error_in_plain_text_is_withheld_whole():
    assert "750" not in SteelcastError("The price is 750.").notice.without_prices()
    assert SteelcastError(SLIP).notice.values == SLIP.values


def test_options_take_another_spelling():
    assert "Use `date_order`." in NESTED.with_options("`{}`".format)


@pytest.mark.parametrize(
    "round_trip",
    [
        lambda notice: Notice.of(json.loads(json.dumps(notice.record()))),
        lambda notice: pickle.loads(pickle.dumps(notice)),
        copy.deepcopy,
        lambda notice: (
            Finding.model_validate_json(
                Finding(kind="failed_run", message=notice).model_dump_json()
            ).message
        ),
    ],
)
def test_it_is_stored_whole(round_trip):
    again = round_trip(NESTED)
    assert (again, again.record()) == (NESTED, NESTED.record())


def test_the_serious_ones_come_first_and_each_once():
    routine = Notice("averaged", "Averaged.", "routine")
    assert by_severity([routine, "Plain.", SLIP, routine]) == [SLIP, "Plain.", routine]
