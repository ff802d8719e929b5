import shutil

import pytest

from tests.support.desk import Desk
from tests.support.pictures import leave_out_pictures


@pytest.fixture(autouse=True)
def pictures_only_where_marked(request, monkeypatch):
    if not request.node.get_closest_marker("pictures"):
        leave_out_pictures(monkeypatch.setattr)


@pytest.fixture
def served(prefect_variables, monkeypatch):
    for name, value in prefect_variables.items():
        monkeypatch.setenv(name, value)
    return prefect_variables["PREFECT_API_URL"]


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("issued"))
    desk.run()
    return desk.root


@pytest.fixture
def issued(first_run, tmp_path):
    """A workspace that has issued its forecast from 2024-06."""
    return Desk.at(shutil.copytree(first_run, tmp_path / "ws"))
