import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.settings import Settings, folder_name

SERIES = {name: {"source": "fred", "id": "X"} for name in ("steel", "ore")}


def parse(**given):
    return Settings.parse({"targets": {"steel": {}}, "series": SERIES, **given})


def test_a_target_forecasts_the_series_of_its_name_unless_told_otherwise():
    targets = parse(targets={"steel": {}, "Çelik sac": {"series": "ore"}}).targets
    assert [target.series for target in targets.values()] == ["steel", "ore"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"modle": {}}, "Did you mean 'model'"),
        ({"targets": {}}, "targets"),
        ({"targets": {"steel": {"driver": []}}}, "Did you mean 'drivers'"),
        ({"targets": {"steel": {"drivers": ["oer"]}}}, "Did you mean 'ore'"),
        ({"targets": {"steel": {"drivers": ["steel"]}}}, "uses 'steel' twice"),
        ({"targets": {"ore": {"series": "steel", "drivers": ["ore"]}}}, "uses 'ore' twice"),
        ({"targets": {"steel": {}, "STEEL": {"series": "ore"}}}, "but for case"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(SteelcastError, match=message):
        parse(**given)


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", ".", "", "NUL", "index.html", "x" * 61])
def test_a_name_that_is_no_safe_folder_is_refused(name):
    with pytest.raises(SteelcastError, match="cannot be a folder"):
        parse(targets={name: {"series": "steel"}})


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=70) | st.text("con.html _/", max_size=12))
def test_the_name_that_is_suggested_is_accepted(text):
    name = folder_name(text)
    assert name in parse(targets={name: {"series": "steel"}}).targets


@pytest.mark.parametrize("url", ["postgresql://me:{}@db/steel", "postgresql://db/x?password={}"])
def test_a_password_must_come_from_the_environment(url):
    assert parse(storage={"database": url.format("${SECRET}")})
    with pytest.raises(SteelcastError, match="password does not belong") as refusal:
        parse(storage={"mlflow": url.format("hunter2")})
    assert "hunter2" not in str(refusal.value)
