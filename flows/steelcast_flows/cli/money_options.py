"""Options that restate a forecast in other terms."""

from typing import Annotated

import typer

Price = Annotated[
    float | None,
    typer.Option(
        "--price", help="Your contract price in the last known month; results are in its terms."
    ),
]
Rate = Annotated[
    float | None,
    typer.Option("--rate", help="Budget exchange rate: your currency for one unit of the price's."),
]
Unit = Annotated[str, typer.Option("--unit", help="The unit of the results, such as EUR/t.")]
Indexed = Annotated[
    bool,
    typer.Option("--index", help="Show the last known price as 100, to share without prices."),
]
