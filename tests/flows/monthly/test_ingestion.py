"""Fetching, validating and archiving, and what a run then plans. No Prefect is needed."""

from datetime import date, timedelta

import pytest

from steelcast_flows.pipeline.planning import plan_forecasts
from steelcast_schemas.errors import SteelcastError
from tests.support.desk import MARKET, Desk


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def with_price(month, price, column="steel"):
    market = MARKET.astype(object)
    market.loc[month, column] = price
    return market


def test_a_past_as_of_takes_in_nothing_published_later(desk):
    desk.publish("2024-12")
    desk.ingest("2024-07-09")
    assert desk.sql("SELECT max(period), max(known_at), min(assumed) FROM archive") == [
        ("2024-05", "2024-06-10", 1)
    ]


def test_a_run_today_takes_what_is_there_even_before_its_usual_date(desk):
    desk.edit("delay_days = 10", "delay_days = 730")
    today = desk.workspace.today()
    market = MARKET.set_axis(MARKET.index + (today.year - 2025) * 12)
    desk.publish(market.index[-1], market)
    desk.ingest(None)
    newest = desk.sql("SELECT max(period), max(known_at) FROM archive")
    assert newest == [(str(market.index[-1]), str(today))]


def test_a_run_dated_before_the_last_ingestion_only_replays(desk):
    desk.ingest()
    desk.publish("2024-06", with_price("2024-01", MARKET.loc["2024-01", "steel"] + 1))
    before = desk.files()
    run = desk.ingest("2024-03-12")
    assert desk.files() == before
    ((plan,),) = plan_forecasts(run)
    assert (str(plan.origin), plan.made_afterwards) == ("2024-02", True)


def test_a_publishers_revision_is_invisible_before_the_run_that_found_it(desk):
    desk.ingest()
    first = MARKET.loc["2024-06", "iron_ore"]
    desk.publish("2024-07", with_price("2024-06", first + 1, "iron_ore"))
    desk.ingest("2024-08-12")
    history, june = desk.workspace.history("steel"), MARKET.index[-7]
    assert history.snapshot(june).drivers[-1, 0] == first
    assert history.snapshot(june + 1).drivers[-2, 0] == first + 1
    assert history.date_of(june) == date(2024, 7, 12)


@pytest.mark.parametrize(
    ("market", "message"),
    [
        (with_price("2024-03", "call us"), "call us"),
        (with_price("2024-03", "call us", "iron_ore"), "call us"),
        (with_price("2024-03", 10 * MARKET.loc["2024-03", "steel"]), "--accept steel"),
        (MARKET.tail(20), "too short"),
    ],
)
def test_bad_input_stores_nothing(desk, market, message):
    desk.publish("2024-06", market)
    before = desk.files()
    assert message in desk.ingest().failures["steel"]
    assert desk.files() == before


def test_a_price_without_a_logarithm_is_not_archived_even_if_accepted(desk):
    desk.ingest()
    desk.publish("2024-07", with_price("2024-07", -1.0))
    before = desk.files()
    assert "logarithm" in desk.ingest("2024-08-12", accept=["steel"]).failures["steel"]
    assert desk.files() == before


def test_an_accepted_value_is_archived_and_not_questioned_again(desk):
    desk.publish("2024-06", with_price("2024-03", 9000.0))
    accepted, later = desk.ingest(accept=["Steel"]), desk.ingest("2024-07-19")
    assert "Accepted" in accepted.notices[-1]
    assert not later.failures
    for run in (accepted, later):
        assert [(one.kind, one.severity) for one in run.doubts["steel"]] == [("slip", "serious")]
    assert desk.sql("SELECT max(value) FROM archive") == [(9000.0,)]


@pytest.mark.parametrize(
    ("month", "market"),
    [
        ("2024-07", with_price("2024-07", MARKET.loc["2024-07", "steel"] + 1000)),
        ("2024-01", MARKET),
    ],
    ids=["a stray digit", "five months lost"],
)
def test_a_doubtful_file_is_held_until_it_is_accepted(desk, month, market):
    desk.ingest()
    market.loc[:month, ["steel"]].to_csv(desk.root / "steel.csv")
    before = desk.files()
    assert desk.ingest("2024-08-12").failures["steel"].kind == "held"
    assert desk.files() == before
    assert desk.ingest("2024-08-12", accept=["steel"]).doubts["steel"][0].severity == "serious"
    assert str(desk.workspace.history("steel").origins[-1]) == month


def test_a_slip_in_a_log_is_asked_about_once(desk):
    def log_to(last):
        lines = [
            f"{month}-{day},10,{price * (10 if (str(month), day) == ('2024-03', 15) else 1):.2f}"
            for month, price in MARKET.loc[:last, "steel"].items()
            for day in range(10, 29)
        ]
        (desk.root / "steel.csv").write_text("\n".join(["date,tonnes,price", *lines]))

    desk.edit('path = "steel.csv"', 'path = "steel.csv"\ncolumn = "price"\nweight = "tonnes"')
    log_to("2024-06")
    assert "--accept steel" in desk.ingest().failures["steel"]
    assert not desk.ingest(accept=["steel"]).failures
    log_to("2024-07")
    run = desk.ingest("2024-08-12")
    assert not run.failures
    assert "slip" in [notice.kind for notice in run.doubts["steel"]]


def test_nothing_names_the_folder_of_a_price_file(desk):
    desk.edit('"steel.csv"', repr(str(desk.root / "steel.csv")))
    assert desk.workspace.settings.series["steel"].describe() == "steel.csv"
    (desk.root / "iron_ore.csv").unlink()
    assert str(desk.root) not in " ".join(desk.ingest().notices)


def test_another_series_under_an_old_name_is_stopped(desk):
    desk.ingest()
    desk.publish("2024-07", MARKET.assign(steel=MARKET["coal"]))
    assert "give it a new name" in desk.ingest("2024-08-12").failures["steel"]


def test_a_bad_target_keeps_its_first_ingestion_and_stops_no_other(tmp_path):
    desk = Desk(tmp_path, {"steel": ["iron_ore"], "scrap": ["iron_ore"]})
    MARKET.loc["2024-01":"2024-06", ["scrap"]].to_csv(tmp_path / "scrap.csv")
    assert list(desk.ingest().failures) == ["scrap"]
    assert desk.sql("SELECT DISTINCT series FROM archive ORDER BY 1") == [("iron_ore",), ("steel",)]


def test_a_run_goes_on_without_a_drivers_source(desk):
    desk.ingest()
    desk.publish("2024-07")
    (desk.root / "iron_ore.csv").unlink()
    run = desk.ingest("2024-08-12")
    assert not run.failures
    assert "iron_ore (to 2024-06) could not be fetched" in run.notices[0]
    assert desk.sql("SELECT count(*) FROM archive WHERE value IS NULL") == [(0,)]


def test_a_first_run_without_the_targets_source_fails(desk):
    desk.edit('[targets.steel]\ndrivers = ["iron_ore"]', "[targets.iron_ore]")
    (desk.root / "iron_ore.csv").unlink()
    assert "iron_ore could not be fetched" in desk.ingest().failures["iron_ore"]
    assert not desk.workspace.has_store()


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"as_of": date.today() + timedelta(2)}, "in the future"),
        ({"as_of": "July"}, "YYYY-MM-DD"),
        ({"reissue": " "}, "needs a reason"),
        ({"accept": ["stel"]}, "Did you mean 'steel'"),
        ({"targets": ["stel"]}, "Did you mean 'steel'"),
    ],
)
def test_a_bad_request_is_refused_before_anything_starts(desk, request_, message):
    before = set(desk.root.iterdir())
    with pytest.raises(SteelcastError, match=message):
        desk.run(**request_)
    assert set(desk.root.iterdir()) == before


def test_simulated_data_are_labelled_whatever_the_settings_say(desk):
    assert desk.workspace.label("steel") == ""
    desk.edit('source = "fred"\nid =', 'source = "simulated"\ncolumn =')
    desk.edit("[model]", 'label = "Draft"\n[model]')
    assert desk.workspace.label("steel") == "Simulated data: not real prices. Draft"
