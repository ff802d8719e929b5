"""How steelcast's experiments open in MLflow's UI, which by default shows no metric."""

import json
import time
from collections.abc import Sequence

_VIEW = "headline"
_NAME = "attributes.`Run Name`"
_NAME_WIDTH, _COLUMN_WIDTH = 320, 145
# Without it, the UI opens on its pages for language models.
_MODE = "workflowType=machine_learning"


def experiment_tags(
    about: str, kind: str, metrics: Sequence[str], tags: Sequence[str], order_by: str = ""
) -> dict[str, str]:
    """A description, and a saved view of the runs of one kind with these columns.

    `order_by` is a column, with a minus in front for the largest first. Sorting also lists child
    runs, which otherwise stay folded inside their parent.
    """
    columns = [*(f"metrics.`{name}`" for name in metrics), *(f"tags.`{name}`" for name in tags)]
    state: dict[str, object] = {
        "searchFilter": f"tags.kind = '{kind}'",
        "selectedColumns": columns,
        "columnOrder": [_NAME, *columns],
        "columnWidths": {_NAME: _NAME_WIDTH, **dict.fromkeys(columns, _COLUMN_WIDTH)},
    }
    if order_by:
        state |= {"orderByKey": order_by.lstrip("-"), "orderByAsc": not order_by.startswith("-")}
    view = {"name": "Headline", "createdAt": int(1000 * time.time()), "state": json.dumps(state)}
    return {
        "mlflow.note.content": f"{about} Views > Headline shows the main figures.",
        "mlflow.experimentKind": "custom_model_development",
        f"mlflow.sharedViewState.{_VIEW}": json.dumps(view),
    }


def experiment_link(address: str, experiment_id: str) -> str:
    return f"{address}/#/experiments/{experiment_id}/runs?{_MODE}&viewStateShareKey={_VIEW}"


def run_link(address: str, experiment_id: str, run_id: str) -> str:
    return f"{address}/#/experiments/{experiment_id}/runs/{run_id}?{_MODE}"
