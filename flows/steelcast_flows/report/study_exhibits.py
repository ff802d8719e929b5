"""A study's tables in the paper's layout, under its table numbers: for terminal and page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from steelcast.evaluation.comparison import SIGNIFICANCE
from steelcast.paper.procedure import Study
from steelcast.paper.protocols import PROTOCOLS
from steelcast.paper.scoring import COMPARED
from steelcast.paper.segment import Tables
from steelcast_flows.export.layout import readable_decimals

SEGMENTS = {
    "full": "The full sample",
    "first_half": "First half (Tables 11 to 13)",
    "second_half": "Second half (Tables 11 to 13)",
}
PROTOCOL_LABELS = {"in_sample": "In sample", "hindsight": "Hindsight", "honest": "Honest"}
PROTOCOL_NOTE = (
    "Hindsight is the paper's protocol: the models are given the drivers' future values, which "
    "nobody had at the origin. Honest uses the same models and weights, with each driver held at "
    "its last known value."
)
NAMES_NOTE = "ARIMA-TF (arima_tf) is the transfer function model, and ANN (ann) the neural network."
_PAPERS_NUMBER = re.compile(r" \((Tables?|Figure) [^)]*\)")
_SHORT_NAMES = ("ARIMA-TF", "ANN", "GRG", "WLS", "GRG con.", "WLS con.")
_SHORT = dict(zip(COMPARED, _SHORT_NAMES, strict=True))
_MATRIX_KEY = "Statistic (p). Negative favours the column; con. is constrained."
_VERDICT_KEY = (
    f"At the {SIGNIFICANCE:.0%} level; Holm allows for testing 15 pairs. "
    "To accept is only to find too little evidence. A rejected pair may still differ by too little "
    "to matter: compare their errors above."
)
_ONE_PATH_CAUTION = " Errors along one path are so dependent that all three tests reject too often."


class Exhibit(NamedTuple):
    """A table whose index holds the row labels."""

    title: str
    table: pd.DataFrame
    note: str = ""
    decimals: int | None = None

    def of_segment(self, segment: str) -> "Exhibit":
        """The paper's numbers are those of the full sample's tables."""
        title = self.title if segment == "full" else _PAPERS_NUMBER.sub("", self.title, count=1)
        return self._replace(title=title)

    def places(self) -> dict[str, int]:
        """The decimals of each column of numbers; unless given, they suit its size."""
        numbers = self.table.select_dtypes(float).items()
        return {
            str(name): 3 if name == "p" else self.decimals or readable_decimals(column)
            for name, column in numbers
        }


def headline(study: Study) -> str:
    """What hindsight was worth to the constrained GRG combination, whichever way that came out."""
    tables = study.segment("full")
    mape = tables["accuracy"].set_index(["model", "protocol"])["mape"]
    return (
        f"Over the last {study.settings.holdout} months, the constrained GRG combination has a "
        f"MAPE of {mape['grg_constrained', 'hindsight']:.2f}% with hindsight of the drivers and "
        f"{mape['grg_constrained', 'honest']:.2f}% without. No change has "
        f"{mape['no_change', 'honest']:.2f}%."
    )


def series_exhibit(study: Study) -> Exhibit:
    """The paper's Figure 1, as numbers."""
    years = study.series.groupby(pd.PeriodIndex(study.series.index).strftime("%Y")).mean()
    return Exhibit("The series, averaged by year (Figure 1)", years.rename_axis("year"))


def describe_sample(study: Study, tables: Tables) -> str:
    sample = tables["samples"].iloc[0]
    if not _is_one_path(tables):
        how = f"each at most {study.settings.ahead} ahead, with the coefficients unchanged"
    else:
        how = "as one path from that origin, which is little evidence of skill"
    scale = "logs" if study.settings.transform == "log" else "the prices as given"
    return (
        f"Fitted on {scale} from {sample['first']} to {sample['origin']}. The "
        f"{sample['holdout']} months to {sample['last']} are forecast {how}."
    )


def error_exhibits(tables: Tables) -> Iterator[Exhibit]:
    """MAPE and RMSE, each with the protocols side by side."""
    mape, rmse = (_side_by_side(tables["accuracy"], "model", key) for key in ("mape", "rmse"))
    note = "In sample, arima_tf and no_change look one month ahead, and ann not at all."
    yield Exhibit("MAPE in percent (Tables 6 and 7)", mape, note, 2)
    # Cents suit prices in the hundreds, but would hide the errors of a price per kilogram.
    yield Exhibit("RMSE (Tables 6 and 7)", rmse, "", max(2, readable_decimals(rmse["Honest"]) - 1))


def model_exhibits(study: Study, tables: Tables) -> Iterator[Exhibit]:
    roots = tables["unit_roots"].set_index(["series", "test"])
    for differences, scale in enumerate(("levels", "first differences")):
        yield Exhibit(
            f"Unit root tests in {scale} (Table 1)",
            roots.loc[roots["differences"] == differences, ["t", "p", "break"]],
            "A small p rejects a unit root. The break is the last month before the shift.",
            3,
        )
    coefficients = tables["arima_tf"].set_index(["variable", "term"])
    note = "AR, MA and denominator polynomials read 1 - cB; numerators read w0 + w1 B."
    if "numerator" not in set(tables["arima_tf"]["term"]):
        note = "This model has no driver, so hindsight changes nothing in its forecasts."
    yield Exhibit(f"ARIMA-TF (Table 3): {tables['samples']['arima_tf'][0]}", coefficients, note)
    checks = tables["diagnostics"].iloc[0]
    yield Exhibit(
        "Its residuals",
        pd.DataFrame(
            [
                (
                    f"Ljung-Box, {checks['lags']:.0f} lags",
                    *checks[["ljung_box", "df", "ljung_box_p"]],
                ),
                ("Jarque-Bera", checks["jarque_bera"], 2, checks["jarque_bera_p"]),
            ],
            columns=["test", "statistic", "df", "p"],
        )
        .astype({"df": int})
        .set_index("test"),
        f"Their standard deviation is {checks['sigma']:.4g}. A small p says that they are "
        "autocorrelated (Ljung-Box) or not normal (Jarque-Bera).",
        3,
    )
    yield Exhibit(
        "The network's input importances (Table 4)",
        tables["importances"].set_index("driver"),
        "Each input's share of how far the fit moves when one input is held at its mean.",
        3,
    )
    yield Exhibit(
        "WLS regressions (Table 5)",
        tables["wls"].set_index(["model", "term"]),
        "The price on the in-sample fits. "
        f"Observation weights: {study.settings.wls_weights.replace('_', ' ')}.",
        3,
    )
    yield Exhibit(
        "Combination weights (Table 7)",
        tables["weights"].set_index("model"),
        "All come from in-sample fits. GRG minimises squared error, or MAPE where so named.",
        3,
    )


def curve_exhibit(tables: Tables) -> Exhibit:
    """The paper's Figure 2, as numbers."""
    curve = tables["weight_curve"]
    tenths = curve[curve["arima_tf_weight"].isin([tenth / 10 for tenth in range(11)])]
    return Exhibit(
        "RMSE against the weight on ARIMA-TF (Figure 2)",
        _side_by_side(tenths, "arima_tf_weight", "rmse").rename(index="{:.1f}".format),
        _describe_minima(curve),
    )


def _describe_minima(curve: pd.DataFrame) -> str:
    minima = ", ".join(
        f"{PROTOCOL_LABELS[row['protocol']].lower()} {row['rmse']:.4g} at "
        f"{row['arima_tf_weight']:.3f}"
        for row in curve[curve["minimum"]].to_dict("records")
    )
    return f"Lowest RMSE: {minima}. Only the first of these weights was known at the origin."


def comparison_exhibits(tables: Tables) -> Iterator[Exhibit]:
    horizon = tables["samples"]["test_horizon"][0]
    for protocol in PROTOCOLS:
        pairs = _rows(tables["tests"], protocol)
        label = PROTOCOL_LABELS[protocol]
        ranks = _triangle(pairs, "wilcoxon_z", "wilcoxon_p")
        yield Exhibit(
            f"{label}: Wilcoxon signed-rank tests (Table 8)", ranks.iloc[1:, :-1], _MATRIX_KEY
        )
        both = _triangle(pairs, "dm", "dm_p") + _triangle(pairs, "hln", "hln_p").T
        yield Exhibit(
            f"{label}: DM below the diagonal, HLN above (Table 9)",
            both.rename_axis("model"),
            f"Squared errors, h = {horizon}. Negative favours whichever of the two models comes "
            "first in the list, on both sides of the diagonal." + _remarks(pairs),
        )
        yield Exhibit(
            f"{label}: hypotheses of equal accuracy (Table 10)",
            _verdicts(_rows(tables["hypotheses"], protocol)),
            _VERDICT_KEY + (_ONE_PATH_CAUTION if _is_one_path(tables) else ""),
        )


def _is_one_path(tables: Tables) -> bool:
    return tables["forecasts"]["origin"].nunique() == 1


def _side_by_side(table: pd.DataFrame, index: str, values: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            label: _rows(table, protocol).set_index(index)[values]
            for protocol, label in PROTOCOL_LABELS.items()
        }
    )


def _rows(table: pd.DataFrame, protocol: str) -> pd.DataFrame:
    return table[table["protocol"] == protocol]


def _pair_names(pairs: pd.DataFrame) -> "pd.Series[str]":
    return pairs["model_a"].map(_SHORT) + " / " + pairs["model_b"].map(_SHORT)


def _remarks(pairs: pd.DataFrame) -> str:
    return "".join(
        f" {'Every pair' if len(names) == len(pairs) else ', '.join(names)}: {note}."
        for note, names in _pair_names(pairs).groupby(pairs["note"])
        if note
    )


def _triangle(pairs: pd.DataFrame, statistic: str, p: str) -> pd.DataFrame:
    cells = pd.DataFrame("", pd.Index(_SHORT_NAMES, name="model"), _SHORT_NAMES)
    for pair in pairs.to_dict("records"):
        text = "no test" if pd.isna(pair[p]) else f"{pair[statistic]:.2f} ({pair[p]:.3f})"
        cells.loc[_SHORT[pair["model_b"]], _SHORT[pair["model_a"]]] = text
    return cells


def _verdicts(hypotheses: pd.DataFrame) -> pd.DataFrame:
    named = hypotheses.assign(pair=_pair_names(hypotheses))
    columns = {
        test.lower() + suffix: test + adjusted
        for test in ("DM", "HLN", "Wilcoxon")
        for suffix, adjusted in (("", ""), ("_holm", ", Holm"))
    }
    return named.set_index(["hypothesis", "pair"])[list(columns)].rename(columns=columns)
