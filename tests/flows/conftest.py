import shutil

import pytest


@pytest.fixture(scope="session", autouse=True)
def mlflow_store_built_once(tmp_path_factory):
    """MLflow takes seconds to build an empty store, so later workspaces get a copy of the first."""
    from steelcast_flows.tracking import database

    build, empty = database._create, tmp_path_factory.mktemp("mlflow") / "mlflow.db"

    def copy(path, artifacts):
        if not empty.exists():
            build(empty, empty.with_name("artifacts"))
        shutil.copy(empty, path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_create", copy)
        yield
