"""From a simulated purchase log to an approved plan that is followed."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest

from steelcast.data.simulated_log import simulated_log
from steelcast_flows.pipeline.run import Run
from steelcast_flows.pipeline.steps import run_steps
from steelcast_flows.presets.own_prices import OwnPrices, write_own_prices
from steelcast_flows.presets.purchase_log import write_log_settings
from steelcast_flows.sources.fetch import fetch_all
from steelcast_flows.tracking.plan import EXPERIMENT
from steelcast_flows.workspace import Workspace
from steelcast_flows.workspace.purchases import purchases
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.reading import ReadOptions
from tests.support.channels import webhook

LOG = simulated_log("2024-08", months=32).assign(date=lambda log: pd.to_datetime(log["date"]))
HOT, COLD, GALVANISED = "Hot rolled S235", "Cold rolled DC01", "Galvanised DX51D"


def set_up(folder, log, *targets, public=False, **options):
    log.to_csv(folder / "log.csv", index=False)
    reading = ReadOptions(weight="tonnes")
    given = OwnPrices(folder / "log.csv", reading, targets, public_drivers=public, **options)
    notices = write_log_settings(folder, given, "grade")[1]
    return Workspace.open(folder).settings, notices


def fetched(folder, settings, name):
    wanted = {key: one for key, one in settings.series.items() if one.source == "file"}
    wanted |= {key: one for key, one in settings.series.items() if key == "usd_per_eur"}
    found = fetch_all(wanted, settings.services, folder=folder, from_files=folder)
    return found[name].values


def dollars_paid(log, grade):
    rows = log[log["grade"] == grade]
    cost = rows["tonnes"] * rows["price"] * rows["rate"]
    months = rows["date"].dt.to_period("M")
    return cost.groupby(months).sum() / rows["tonnes"].groupby(months).sum()


def test_each_grade_becomes_a_target_and_a_line(tmp_path):
    settings, _ = set_up(tmp_path, LOG)
    currencies = {name: block.currency for name, block in settings.targets.items()}
    assert currencies == {HOT: "USD", COLD: "USD", GALVANISED: "EUR"}
    year = LOG[LOG["date"] >= "2023-09-01"].groupby("grade")["tonnes"].sum()
    planned = {name: 12 * line.tonnes for name, line in settings.plan.lines.items()}
    assert planned == pytest.approx(year.to_dict(), rel=1e-5)
    assert settings.plan.lines[GALVANISED].exchange_rate == "USD_per_EUR"
    assert fetched(tmp_path, settings, COLD).tolist() == pytest.approx(dollars_paid(LOG, COLD))


def test_totals_in_kilos_give_the_same_prices(tmp_path):
    log = LOG.assign(amount=LOG["tonnes"] * LOG["price"], vat_rate=20, unit="t").drop(
        columns="price"
    )
    log.loc[::3, ["tonnes", "unit"]] = log.assign(tonnes=1000 * log["tonnes"], unit="kg")
    reading = ReadOptions(weight="quantity")
    log.rename(columns={"tonnes": "quantity"}).to_csv(tmp_path / "log.csv", index=False)
    given = OwnPrices(tmp_path / "log.csv", reading, (), public_drivers=False)
    write_log_settings(tmp_path, given, "grade")
    found = fetched(tmp_path, Workspace.open(tmp_path).settings, COLD)
    assert found.tolist() == pytest.approx(dollars_paid(LOG, COLD))


def test_without_a_column_of_rates_a_published_series_converts(tmp_path):
    with pytest.raises(SteelcastError, match=f"{COLD}: There is no rate from EUR to USD"):
        set_up(tmp_path, LOG.drop(columns="rate"))
    settings, _ = set_up(tmp_path, LOG.drop(columns="rate"), public=True)
    euros = LOG[LOG["currency"] == "EUR"]
    euros.groupby(euros["date"].dt.to_period("M"))["rate"].first().to_csv(tmp_path / "DEXUSEU.csv")
    assert fetched(tmp_path, settings, COLD).tolist() == pytest.approx(dollars_paid(LOG, COLD))
    assert settings.targets[GALVANISED].exchange_rate == "eur_per_usd"


def test_a_thin_grade_follows_its_neighbour_or_is_named(tmp_path):
    hot = LOG[LOG["grade"] == HOT]
    thin = hot.iloc[[-30, -9, -2]].assign(grade="S355", price=lambda rows: 1.04 * rows["price"])
    ended = hot.iloc[:5].assign(grade="Old")
    settings, notices = set_up(tmp_path, pd.concat([LOG, thin, ended]))
    line = settings.plan.lines["S355"]
    assert (line.target, line.log, line.price_month) == (HOT, "S355", "2024-08")
    assert line.price == pytest.approx(thin["price"].iloc[-1], abs=0.01)
    assert not {"S355", "Old"} & settings.targets.keys()
    assert "Old" not in settings.plan.lines
    assert {one.subject for one in notices if one.kind == "thin"} == {"S355", "Old"}


def in_mixed_units(log):
    kilos = np.where(np.arange(len(log)) % 2, 1000, 1)
    units = np.where(kilos > 1, "KG", "TON")
    return log.assign(tonnes=log["tonnes"] * kilos, price=log["price"] / kilos, unit=units)


def test_the_logs_rates_become_a_series_whatever_its_units(tmp_path):
    in_mixed_units(LOG).rename(columns={"tonnes": "qty"}).to_csv(tmp_path / "log.csv", index=False)
    given = OwnPrices(tmp_path / "log.csv", ReadOptions(weight="qty"), (), public_drivers=False)
    write_log_settings(tmp_path, given, "grade")
    settings = Workspace.open(tmp_path).settings
    assert settings.plan.lines[GALVANISED].exchange_rate == "USD_per_EUR"
    rates = LOG[LOG["currency"] == "EUR"].groupby(LOG["date"].dt.to_period("M"))["rate"].mean()
    assert fetched(tmp_path, settings, "USD_per_EUR").tolist() == pytest.approx(rates.tolist())


def test_a_published_rate_is_used_the_way_it_is_quoted(tmp_path):
    log = LOG[LOG["grade"] != COLD].drop(columns="rate")
    line = set_up(tmp_path, log, public=True, currency="EUR")[0].plan.lines[HOT]
    assert (line.exchange_rate, line.divide_by_rate) == ("usd_per_eur", True)


def test_a_named_column_of_totals_is_divided(tmp_path):
    settings, _ = set_up(tmp_path, LOG.assign(amount=LOG["tonnes"] * LOG["price"]), "amount")
    assert fetched(tmp_path, settings, COLD).tolist() == pytest.approx(dollars_paid(LOG, COLD))


def test_a_rate_that_is_the_price_of_a_unit_converts_nothing(tmp_path):
    log = LOG.assign(amount=LOG["tonnes"] * LOG["price"], rate=LOG["price"]).drop(columns="price")
    with pytest.raises(SteelcastError, match="There is no rate from EUR to USD"):
        set_up(tmp_path, log, currency="USD")


@pytest.mark.parametrize("weight", ["tonnes", None])
def test_all_targets_of_a_log_are_its_prices(tmp_path, weight):
    LOG.assign(amount=LOG["tonnes"] * LOG["price"], vat=20).to_csv(tmp_path / "l.csv", index=False)
    reading = ReadOptions(weight=weight, where={"grade": GALVANISED})
    write_own_prices(tmp_path, OwnPrices(tmp_path / "l.csv", reading, (), public_drivers=False))
    assert list(Workspace.open(tmp_path).settings.targets) == ["price"]


def test_a_table_of_prices_is_no_log_for_a_column_called_invoice(tmp_path):
    rows = [f"2024-0{month},{800 + month}.5,{40 + month}" for month in range(1, 7)]
    (tmp_path / "p.csv").write_text("\n".join(["Month,Invoice,Freight", *rows]))
    given = OwnPrices(tmp_path / "p.csv", ReadOptions(), (), public_drivers=False)
    write_own_prices(tmp_path, given)
    assert list(Workspace.open(tmp_path).settings.targets) == ["Invoice", "Freight"]


def bought_in(folder, first, last):
    workspace, months = Workspace.open(folder), pd.period_range(first, last, freq="M")
    return purchases(workspace, workspace.settings.plan, months, months[-1])[0]


def test_the_spend_is_at_each_invoices_rate_and_net_of_credit_notes(tmp_path):
    log = LOG.copy()
    euros = log["currency"] == "EUR"
    log.loc[euros, "rate"] *= 1 + log["date"].dt.day / 1000
    credit = log[log["grade"] == GALVANISED].iloc[[-9]].assign(tonnes=-7.0, date=log["date"].max())
    log = pd.concat([log, credit])
    set_up(tmp_path, log)
    found = bought_in(tmp_path, "2024-08", "2024-08")[GALVANISED]
    rows = log[(log["grade"] == GALVANISED) & (log["date"] >= "2024-08-01")]
    assert found["tonnes"].sum() == pytest.approx(rows["tonnes"].sum())
    spent = rows[["tonnes", "price", "rate"]].prod(axis="columns").sum()
    assert found.prod(axis="columns").sum() == pytest.approx(spent)


def test_a_log_that_stops_within_a_month_does_so_for_a_grade_that_is_seldom_bought(tmp_path):
    seldom = (LOG["grade"] == HOT) & (LOG["date"].dt.day > 4)
    settings, _ = set_up(tmp_path, LOG[~seldom & (LOG["date"] < "2024-08-10")])
    assert str(fetched(tmp_path, settings, HOT).dropna().index[-1]) == "2024-07"
    assert list(map(str, bought_in(tmp_path, "2024-07", "2024-08")[HOT].index)) == ["2024-07"]


@pytest.mark.slow
@pytest.mark.pictures
def test_an_approved_plan_is_followed_and_an_overrun_alerts(tmp_path, monkeypatch):
    log = LOG[LOG["grade"] != COLD]
    set_up(tmp_path, log[log["date"] < "2024-08-01"])
    file = tmp_path / "steelcast.toml"
    quick = '[model]\nmembers = ["no_change", "damped_trend"]\n'
    file.write_text(file.read_text().replace("[model]\n", quick))

    def run(day):
        monkeypatch.setattr(Workspace, "today", lambda _: date.fromisoformat(day))
        return run_steps(Run(str(tmp_path)))

    run("2024-08-01")
    workspace = Workspace.open(tmp_path)
    approved = workspace.approve_plan()
    stored = workspace.store.approvals.all()
    json.dumps(stored[0].costs, allow_nan=False)  # As PostgreSQL needs it.

    august = log["date"] >= "2024-08-01"
    log = log.assign(tonnes=log["tonnes"].where(~august, 6 * log["tonnes"]))
    log.to_csv(tmp_path / "log.csv", index=False)
    with webhook() as hook:
        monkeypatch.setenv("STEELCAST_WEBHOOK_URL", hook.url)
        plan = run("2024-09-01").plan
        run("2024-09-02")

    assert plan.result.months.equals(approved.months)
    assert workspace.plan().total == plan.result.total
    total = plan.tracking.variances.loc["total"]
    spent = log.loc[august, ["tonnes", "price", "rate"]].prod(axis="columns").sum()
    assert total["spent"] == pytest.approx(spent)
    assert total["volume"] > 0.9 * total["variance"] > 0
    assert plan.tracking.variances.at[GALVANISED, "exchange_rate"] != 0
    assert Workspace.open(tmp_path).store.approvals.all() == stored
    assert [body["event"] for body in hook.received if body["kind"] == "overrun"] == ["opened"]
    assert "Budget against actual" in (tmp_path / "outputs/plan.html").read_text("utf-8")
    with workspace.tracker.connect() as client:
        runs = client.search_runs([client.get_experiment_by_name(EXPERIMENT).experiment_id])
    assert len(runs) == 2
    assert runs[0].data.metrics["to_date/spent"] == pytest.approx(spent)

    file.write_text(file.read_text().replace(f'target = "{HOT}"', f'target = "{HOT}"\nlog = "x"'))
    assert "plan_failed" in {notice.kind for notice in run("2024-09-03").notices}
    assert not (tmp_path / "outputs/plan.html").exists()
