"""The user's forecasts against the published one, each on the rows that both have."""

from collections.abc import Iterator

import pandas as pd

from steelcast.engine.combination import PUBLISHED
from steelcast.evaluation.accuracy import percentage_errors
from steelcast.evaluation.comparison import holm
from steelcast.evaluation.skill import Errors, verdict
from steelcast_schemas.knowledge import ASSUMED, BLENDED, OTHER, is_users
from steelcast_schemas.notices import Notice

_WITHOUT = "without assumptions"
_COLUMNS = ["model", "origins", "n", "mape", "mape_ours", "mape_ratio", "hln_p", "verdict"]
_WORDS = {
    BLENDED: "The blend's average error was {mape:.1%}, against {ours:.1%} for steelcast alone, "
    "in {n} months forecast. Verdict: {verdict}.",
    OTHER: "The average error of {subject} was {mape:.1%}, against {ours:.1%} for steelcast, on "
    "the same {n} months forecast. Verdict on {subject}: {verdict}.",
}
_HELPED = (
    "So far your assumptions have helped: in the {n} months forecast that they changed, the "
    "average error was {mape:.1%}, against {ours:.1%} without them. Verdict: {verdict}."
)
_NOT_HELPED = (
    "So far your assumptions have not helped: in the {n} months forecast that they changed, the "
    "average error was {mape:.1%}, against {ours:.1%} without them. Verdict: {verdict}."
)


def beside_published(table: pd.DataFrame) -> pd.DataFrame:
    """`model, origins, n, mape, mape_ours, mape_ratio, hln_p, verdict` for each of the user's.

    `better` means better than `combined`, allowing for how many are compared (Holm).
    Assumptions are judged where they changed something, against the forecast without them.
    """
    table = table[percentage_errors(table).notna()]
    table = table[~_unchanged(table)]
    if not (models := list(filter(is_users, table["model"].unique()))):
        return pd.DataFrame(columns=_COLUMNS)
    errors = Errors(table[table["model"].isin([PUBLISHED, *models])])
    without = errors.by_model[PUBLISHED]
    errors.by_model[_WITHOUT] = errors.by_model[BLENDED if BLENDED in models else PUBLISHED].fillna(
        without
    )
    rival = {model: _WITHOUT if model == ASSUMED else PUBLISHED for model in models}
    results = [errors.test(model, rival[model]) for model in models]
    adjusted, rows = holm([result.test.hln_p for result in results]), []
    for model, (ratio, test, by_origin), p in zip(models, results, adjusted, strict=True):
        both = errors.by_model[[model, rival[model]]].dropna()
        judged = verdict(ratio, test.hln, p, len(by_origin))
        rows.append((model, len(by_origin), len(both), *both.mean(), ratio, test.hln_p, judged))
    return pd.DataFrame(rows, columns=_COLUMNS)


def in_words(scores: pd.DataFrame) -> Iterator[Notice]:
    for row in scores.to_dict("records"):
        words = _WORDS.get(row["model"], _WORDS[OTHER])
        if row["model"] == ASSUMED:
            words = _HELPED if row["mape_ratio"] < 1 else _NOT_HELPED
        yield Notice(
            "beside_published",
            words,
            subject=row["model"].removeprefix(OTHER),
            mape=row["mape"] / 100,
            ours=row["mape_ours"] / 100,
            n=row["n"],
            verdict=row["verdict"],
        )


def _unchanged(table: pd.DataFrame) -> "pd.Series[bool]":
    ours = table["forecast"].where(table["model"].isin([PUBLISHED, BLENDED]))
    before = ours.groupby([table["origin"], table["horizon"]]).transform("last")
    return (table["model"] == ASSUMED) & (table["forecast"] == before)
