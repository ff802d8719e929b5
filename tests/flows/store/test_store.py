import shutil
from datetime import date

import pandas as pd
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from steelcast_flows.store import upgrading
from steelcast_flows.store.cache import WatchedCache
from steelcast_flows.store.ledger import archive_checksum
from steelcast_flows.store.schema import METADATA
from steelcast_flows.workspace.backup import back_up
from steelcast_schemas.alerts import Episode
from steelcast_schemas.errors import SteelcastError
from steelcast_schemas.tables import OBSERVATIONS
from tests.support.desk import Desk

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "999", "{previous}"
def upgrade():
    op.add_column("ledger", sa.Column("added", sa.Text))
    {then}
"""


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "ws")
    desk.ingest()
    return desk


def pretend_upgrade(monkeypatch, tmp_path, then="pass"):
    migrations = shutil.copytree(upgrading.MIGRATIONS, tmp_path / "migrations")
    source = NEXT_MIGRATION.format(previous=upgrading.SCHEMA_VERSION, then=then)
    (migrations / "versions" / "v999.py").write_text(source)
    monkeypatch.setattr(upgrading, "MIGRATIONS", migrations)
    monkeypatch.setattr(upgrading, "SCHEMA_VERSION", "999")


def ledger_columns(desk):
    return [row[1] for row in desk.sql("PRAGMA table_info(ledger)")]


def test_the_migrations_build_the_declared_schema(desk):
    head = ScriptDirectory(str(upgrading.MIGRATIONS)).get_current_head()
    assert head == upgrading.SCHEMA_VERSION
    with desk.workspace.engine.connect() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": upgrading.VERSION_TABLE}
        )
        assert compare_metadata(context, METADATA) == []


def test_a_newer_store_is_refused_untouched(desk, cli):
    desk.sql("UPDATE steelcast_version SET version_num = '999'")
    before = desk.files()
    assert "newer steelcast" in cli(*desk.arguments(), ok=False).stderr
    with pytest.raises(SteelcastError, match="Upgrade steelcast"):
        desk.entries()
    assert desk.files() == before
    assert not (desk.root / ".prefect").exists()


def test_a_backup_precedes_a_migration(desk, monkeypatch, tmp_path):
    rows = desk.sql("SELECT * FROM archive")
    pretend_upgrade(monkeypatch, tmp_path)
    assert desk.entries() == []
    (backup,) = map(Desk.at, (desk.root / "backups").iterdir())
    assert "added" in ledger_columns(desk)
    assert "added" not in ledger_columns(backup)
    assert desk.sql("SELECT * FROM archive") == backup.sql("SELECT * FROM archive") == rows


def test_a_migration_that_fails_changes_nothing(desk, monkeypatch, tmp_path):
    pretend_upgrade(monkeypatch, tmp_path, then="raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        desk.entries()
    assert "added" not in ledger_columns(desk)


def test_a_damaged_database_is_one_line(desk):
    (desk.root / "steelcast.db").write_bytes(b"not a database" * 100)
    with pytest.raises(SteelcastError, match=r"steelcast\.db failed: .* restore a backup"):
        desk.entries()


def test_reading_a_new_workspace_creates_nothing(tmp_path):
    desk = Desk(tmp_path)
    before = set(tmp_path.iterdir())
    assert desk.entries() == []
    with pytest.raises(SteelcastError, match="steelcast run"):
        desk.workspace.history("steel")
    assert set(tmp_path.iterdir()) == before


def test_an_archive_state_outlasts_a_revision_on_the_same_day(desk):
    archive = desk.workspace.store.archive
    state, before = archive.last_ingestion().id, archive.read()
    for value in (1.0, float("nan")):
        archive.append(before.tail(1).assign(value=value), date(2024, 7, 12))
    pd.testing.assert_frame_equal(archive.read(state=state), before)
    after = OBSERVATIONS.validate(archive.read())
    assert after["value"].tail(3).fillna(-1).tolist() == [before["value"].iloc[-1], 1, -1]
    assert archive_checksum(after) != archive_checksum(before)


def test_an_ingestion_is_stored_whole_or_not_at_all(desk):
    archive = desk.workspace.store.archive
    last, rows = archive.last_ingestion(), archive.read()
    with pytest.raises(SteelcastError):
        archive.append(pd.concat([rows, rows.tail(1)]), date(2024, 8, 1))
    assert (archive.last_ingestion(), len(archive.read())) == (last, len(rows))


def test_the_cache_holds_only_what_was_last_used(desk):
    stored = desk.workspace.store.cache
    stored.save("other", {"old": b"0"}, only=True)
    stored.save("steel", {"kept": b"2"}, only=True)
    stored.save("steel", {"old": b"1"}, only=False)
    cache = WatchedCache(stored.load("steel"))
    assert (cache.get("kept"), cache.get("new")) == (b"2", None)
    cache["new"] = b"3"
    stored.save("steel", cache.used, only=True)
    assert stored.load("steel") == {"kept": b"2", "new": b"3"}
    assert stored.load("other") == {"old": b"0"}


def test_an_episode_keeps_its_place_when_it_changes(desk):
    store = desk.workspace.store.alerts
    first, second = (Episode(kind="bias", message=text, opened=date(2024, 1, 1)) for text in "ab")
    cleared = first.model_copy(update={"cleared": date(2024, 2, 1)})
    for episode in (first, second, cleared):
        store.save_episode(episode)
    assert store.episodes() == [cleared, second]


def test_episodes_can_be_read_by_target_or_series(desk):
    store, common = desk.workspace.store.alerts, {"message": "", "opened": date(2024, 1, 1)}
    member = Episode(kind="failing_member", target="rebar", subject="ann", **common)
    ore, coal = (Episode(kind="stale_series", subject=name, **common) for name in ("ore", "coal"))
    for episode in (member, ore, coal):
        store.save_episode(episode)
    assert store.about("rebar", "coal").episodes() == [member, coal]


def test_a_backup_leaves_out_a_transaction_in_progress(desk, tmp_path):
    with desk.workspace.engine.begin() as connection:
        connection.execute(sa.text("UPDATE archive SET value = 0 WHERE period = '2024-01'"))
        copy = Desk.at(back_up(desk.workspace, tmp_path / "copy"))
    assert copy.sql("SELECT count(*) FROM archive WHERE value = 0") == [(0,)]
    assert set(copy.files()) == {"steelcast.toml", "steelcast.db", "steel.csv"}


@pytest.mark.parametrize("place", [".", "steel.csv", "outputs/copy"])
def test_a_backup_overwrites_nothing_and_stays_out_of_itself(desk, place):
    with pytest.raises(SteelcastError, match="Name a"):
        back_up(desk.workspace, desk.root / place)


def test_a_backup_logs_to_no_shared_tracking_server_until_it_is_told_to(desk, tmp_path):
    with (desk.root / "steelcast.toml").open("a") as settings:
        settings.write('\n[storage]\nmlflow = "http://127.0.0.1:9"\n')
    copy = back_up(desk.workspace, tmp_path / "copy")
    assert desk.workspace.tracker.is_server
    assert not Desk.at(copy).workspace.tracker.is_server
    (copy / "mlflow-server.txt").unlink()
    assert Desk.at(copy).workspace.tracker.is_server
