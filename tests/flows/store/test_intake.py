"""The archive's rule of time. Values are powers of two, so each is known by sight."""

from datetime import date

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from steelcast.data.vintages import as_known
from steelcast_flows.store.intake import new_rows
from steelcast_schemas.tables import OBSERVATIONS

ASSUMED, DATED = True, False


def table(*rows):
    frame = pd.DataFrame(rows, columns=["period", "value", "known_at", "assumed"])
    kinds = {"period": "period[M]", "value": float, "known_at": "datetime64[ns]", "assumed": bool}
    return frame.astype(kinds).assign(series="steel").astype({"series": str})


def listed(rows):
    OBSERVATIONS.validate(rows)
    return [
        (
            str(row.period),
            None if np.isnan(row.value) else row.value,
            str(row.known_at.date()),
            row.assumed,
        )
        for row in rows.itertuples()
    ]


JANUARY = ("2024-01", 1, "2024-02-15", ASSUMED)
FEBRUARY = ("2024-02", 2, "2024-03-15", ASSUMED)
MARCH = ("2024-03", 4, "2024-04-15", ASSUMED)


def test_a_first_ingestion_keeps_assumed_dates_and_takes_nothing_from_later():
    rows = new_rows(table(), table(JANUARY, FEBRUARY, MARCH), date(2024, 3, 15))
    assert listed(rows) == [JANUARY, FEBRUARY]


def test_later_months_are_dated_by_the_run_that_found_them():
    rows = new_rows(table(JANUARY), table(JANUARY, FEBRUARY, MARCH), date(2024, 4, 14))
    assert listed(rows) == [("2024-02", 2, "2024-04-14", DATED)]


def test_a_revision_and_a_withdrawal_are_new_rows():
    fetched = table(("2024-01", 8, "2024-02-15", ASSUMED), MARCH)
    rows = new_rows(table(JANUARY, FEBRUARY, MARCH), fetched, date(2024, 5, 1))
    assert listed(rows) == [
        ("2024-01", 8, "2024-05-01", DATED),
        ("2024-02", None, "2024-05-01", DATED),
    ]


def test_older_history_added_later_is_not_backdated():
    rows = new_rows(table(FEBRUARY), table(JANUARY, FEBRUARY), date(2024, 4, 1))
    assert listed(rows) == [("2024-01", 1, "2024-04-01", DATED)]


def test_a_value_that_came_before_its_assumed_date_is_not_withdrawn():
    stored = table(JANUARY, ("2024-02", 2, "2024-03-02", DATED))
    assert new_rows(stored, table(JANUARY, FEBRUARY), date(2024, 3, 5)).empty


def test_true_release_dates_are_kept_up_to_the_as_of_date():
    first, second = ("2024-02", 2, "2024-03-11", DATED), ("2024-02", 4, "2024-04-10", DATED)
    third = ("2024-02", 8, "2024-05-13", DATED)
    fetched = table(JANUARY, first, second, third)
    assert listed(new_rows(table(JANUARY, first), fetched, date(2024, 5, 1))) == [second]


def test_older_vintages_that_a_key_brings_do_not_rewrite_the_past():
    stored = table(("2024-02", 2, "2024-04-20", DATED))
    revision = ("2024-02", 4, "2024-04-10", DATED)
    rows = new_rows(stored, table(revision), date(2024, 5, 1))
    assert listed(rows) == [("2024-02", 4, "2024-05-01", DATED)]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(
        st.dictionaries(st.integers(1, 4), st.sampled_from([1, 2, 4]), min_size=1),
        min_size=1,
        max_size=4,
    )
)
def test_every_download_can_be_read_back_and_none_adds_rows_twice(downloads):
    stored, days = table(), [date(2025, month + 1, 1) for month in range(len(downloads))]
    for values, day in zip(downloads, days, strict=True):
        fetched = table(
            *((f"2024-{m:02}", value, "2024-12-31", ASSUMED) for m, value in values.items())
        )
        stored = pd.concat([stored, new_rows(stored, fetched, day)])
        assert new_rows(stored, fetched, day).empty
    for values, day in zip(downloads, days, strict=True):
        seen = as_known(stored, day)["steel"].dropna()
        assert {month.month: value for month, value in seen.items()} == values
