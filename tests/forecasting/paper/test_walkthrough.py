import re
from pathlib import Path

import pandas as pd
import pytest

from steelcast.paper.procedure import study

PAGE = Path(__file__).parents[3] / "docs/study.md"
DRIVERS = ["iron_ore", "coal", "scrap", "capacity", "production", "producer_prices"]
ROWS = {
    "no_change": "No change",
    "arima_tf": "ARIMA-TF",
    "ann": "Network",
    "grg_constrained": "GRG, constrained",
    "wls_constrained": "WLS, constrained",
    "equal": "Equal weights",
}


def errors(real_data, seed=0):
    prices = pd.read_csv(real_data / "us_metals.csv")
    result = study(prices, "cold_rolled", DRIVERS, first="2012-02", last="2020-11", seed=seed)
    return result.segment("full")["accuracy"].set_index("model").mape


def test_the_errors_in_the_docs_are_current(real_data):
    mape, page = errors(real_data), PAGE.read_text(encoding="utf-8")
    for model, label in ROWS.items():
        row = re.search(rf"^\| {label} \|(.*)\|$", page, re.MULTILINE)[1]
        documented = [float(cell) for cell in row.split("|")[-3:]]
        # The network trains in single precision, whose rounding depends on the processor.
        assert documented == pytest.approx(list(mape[model]), abs=0.05), model


def test_the_seed_does_not_decide_the_headline(real_data):
    by_seed = pd.concat([errors(real_data, seed)["grg_constrained"] for seed in (0, 6, 9)], axis=1)
    assert (by_seed.max(axis=1) - by_seed.min(axis=1)).max() < 0.6
