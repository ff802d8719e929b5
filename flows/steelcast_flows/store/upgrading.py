"""Bringing a store to this version's schema."""

from pathlib import Path

import sqlalchemy as sa

from steelcast_schemas.errors import SteelcastError

# Migrations are numbered in order, so the usual case needs no import of Alembic.
SCHEMA_VERSION = "004"
# Not Alembic's usual name, which MLflow takes when the two share a database.
VERSION_TABLE = "steelcast_version"
MIGRATIONS = Path(__file__).with_name("migrations")


def schema_version(engine: sa.Engine) -> str | None:
    """The store's version, or None if it has no tables yet. A newer store is refused."""
    with engine.connect() as connection:
        if not sa.inspect(connection).has_table(VERSION_TABLE):
            return None
        found: str | None = connection.scalar(
            sa.table(VERSION_TABLE, sa.column("version_num")).select()
        )
    if found is not None and found > SCHEMA_VERSION:
        raise SteelcastError(
            f"This workspace was written by a newer steelcast (schema {found}; this one knows "
            f"{SCHEMA_VERSION}) and was left untouched. Upgrade steelcast, or restore a backup."
        )
    return found


def upgrade(engine: sa.Engine) -> None:
    """Apply every missing migration in one transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        config.attributes.update(connection=connection, version_table=VERSION_TABLE)
        command.upgrade(config, "head")
