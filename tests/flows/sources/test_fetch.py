import pickle
import threading
from datetime import date

import pytest

from steelcast.data.plausibility import find_slips
from steelcast_flows.sources import file
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions
from tests.support.monthly_values import ends_worth_trying, monthly, observations, shown

STEEL = {"source": "fred", "id": "STEEL"}


def test_a_value_is_assumed_known_after_its_delay_or_when_fetched(services, fetch):
    services.fred.add("STEEL", monthly("2026-04", [1, 2]))
    fetched = pickle.loads(pickle.dumps(fetch(STEEL)))
    assert observations(fetched, 45)["known_at"].dt.date.tolist() == [
        date(2026, 6, 14),
        date(2026, 7, 1),
    ]
    assert shown(fetched, date(2026, 6, 13), 45) == {}


def test_a_shared_series_is_fetched_once_whatever_its_delay(services, fetch_many):
    services.fred.add("STEEL", monthly("2026-04", [1, 2]))
    results = fetch_many({"a": STEEL | {"delay_days": 0}, "b": STEEL | {"delay_days": 9}})
    assert shown(results["a"]) == shown(results["b"]) == {"2026-04": 1, "2026-05": 2}
    assert len(services.fred.requests) == 1


def test_services_and_their_series_are_asked_at_the_same_time(services, keys, fetch_many):
    services.tcmb.add("A", monthly("2026-01", [1]))
    services.fred.add("A", monthly("2026-01", [1]))
    services.fred.add("B", monthly("2026-01", [1]))
    everyone = threading.Barrier(3, timeout=20)

    def once_all_have_asked(service):
        return lambda request: (everyone.wait(), service.answer(request))[1]

    services.fred.fail(once_all_have_asked(services.fred), times=2)
    services.tcmb.fail(once_all_have_asked(services.tcmb), times=1)
    asked = [("fred", "A"), ("fred", "B"), ("tcmb", "A")]
    results = fetch_many({s + i: {"source": s, "id": i} for s, i in asked}, attempts=1)
    assert all(map(shown, results.values()))


def test_one_failure_costs_one_series(services, fetch_many):
    services.fred.add("STEEL", monthly("2026-04", [1, 2]))
    results = fetch_many({"gone": {"source": "fred", "id": "GONE"}, "steel": STEEL})
    assert results["gone"].outage and shown(results["steel"])


def test_from_files_touches_no_service(services, keys, fetch_many, tmp_path):
    for stem, value in {"TP.A": 1, "north": 2, "south": 3, "BAD": "oops"}.items():
        (tmp_path / f"{stem}.csv").write_text(f"date,value\n2020-01-01,5\n2020-02-01,{value}\n")
    blocks = {
        "rate": {"source": "tcmb", "id": "TP.A"},
        "north": {"source": "tuik", "id": "DF", "filter": {"AREA": "N"}},
        "south": {"source": "tuik", "id": "DF", "filter": {"AREA": "S"}},
        "bad": {"source": "fred", "id": "BAD"},
        "absent": STEEL,
    }
    results = fetch_many(blocks, from_files=tmp_path)
    assert [shown(results[name])["2020-02"] for name in ("rate", "north", "south")] == [1, 2, 3]
    assert results["absent"].outage and "STEEL.csv" in results["absent"].reason
    assert not results["bad"].outage
    assert services.fred.requests == services.tcmb.requests == services.tuik.requests == []


def test_from_files_must_be_a_folder(fetch, tmp_path):
    with pytest.raises(SteelcastError, match="no folder"):
        fetch(STEEL, from_files=tmp_path / "nowhere")


def test_an_address_with_a_password_is_refused_without_showing_it(fetch, monkeypatch):
    monkeypatch.setenv("STEELCAST_FRED_URL", "http://me:hunter2@127.0.0.1:1")
    with pytest.raises(SteelcastError, match="STEELCAST_FRED_URL") as raised:
        fetch(STEEL)
    assert "hunter2" not in str(raised.value)


@pytest.fixture
def readings(monkeypatch):
    calls, read_table = [], file.read_table
    monkeypatch.setattr(file, "read_table", lambda *given: calls.append(1) or read_table(*given))
    return calls


@pytest.fixture
def columns(fetch_many):
    block = {"source": "file", "path": "p.csv"}
    return lambda names: fetch_many({name: block | {"column": name} for name in names})


def test_a_wide_file_is_read_once_and_a_bad_column_spares_the_rest(columns, readings, tmp_path):
    (tmp_path / "p.csv").write_text("month,a,b,c\n2020-01,1,2,3\n2020-02,4,5,6\n2020-03,7,oops,9\n")
    assert [shown(one)["2020-01"] for one in columns("ca").values()] == [3, 1]
    assert len(readings) == 1
    results = columns("abcC")
    assert [shown(results[name])["2020-03"] for name in "acC"] == [7, 9, 9]
    assert "oops" in results["b"].reason and not results["b"].outage


def test_a_fault_of_the_whole_file_is_not_looked_for_in_each_column(columns, readings):
    results = columns([f"price {number}" for number in range(100)])
    assert len({failure.reason for failure in results.values()}) == 1
    assert len(readings) == 3


def test_a_missing_file_of_the_users_is_no_outage(fetch):
    failure = fetch({"source": "file", "path": "gone.csv"})
    assert "gone.csv" in failure.reason and not failure.outage


def test_a_remedy_for_a_file_names_the_key_to_set(fetch, tmp_path):
    (tmp_path / "p.csv").write_text("month,a,b\n2020-01,1,2\n2020-02,3,4\n2020-03,5,6\n")
    block = {"source": "file", "path": "p.csv"}
    assert fetch(block).reason.endswith("Such keys go in steelcast.toml.")
    assert "the series' key `column`" in fetch(block).reason
    assert shown(fetch(block | {"column": "b"}))["2020-03"] == 6


def test_the_simulated_market_only_grows(fetch):
    block = {"source": "simulated", "column": "steel"}
    june, july = (shown(fetch(block, today=date(2026, month, 1))) for month in (7, 8))
    assert july == june | {"2026-07": july["2026-07"]}


@pytest.mark.parametrize(
    ("name", "sheet"),
    [("world_bank_pink_sheet.xlsx", "Monthly Prices"), ("tuik_industrial_production.xls", None)],
)
def test_the_wildest_real_markets_are_plausible(real_data, name, sheet):
    table = file.read_table(real_data / "downloads" / name, ReadOptions(sheet=sheet)).table
    assert len(table.columns) > 50
    for column, values in table.items():
        # Two years are the least that can be forecast from.
        for end in ends_worth_trying(values, shortest=24):
            assert find_slips(column, values.iloc[:end]) == []
