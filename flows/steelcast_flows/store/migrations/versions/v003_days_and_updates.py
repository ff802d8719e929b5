"""Prices by day, and the updates of an issued forecast."""

import sqlalchemy as sa
from alembic import op

revision = "003"
down_revision = "002"


def upgrade() -> None:
    op.create_table(
        "archived_days",
        sa.Column("series", sa.Text, primary_key=True),
        sa.Column("ingestion", sa.Integer, sa.ForeignKey("ingestions.id"), primary_key=True),
        sa.Column("packed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "updates",
        sa.Column("entry", sa.String(32), sa.ForeignKey("ledger.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("as_of", sa.Date, nullable=False),
        sa.Column("issued_at", sa.DateTime, nullable=False),
        sa.Column("backdated", sa.Boolean, nullable=False),
        sa.Column("recipe", sa.JSON, nullable=False),
        sa.Column("code_version", sa.Text, nullable=False),
        sa.Column("archive_state", sa.Integer, sa.ForeignKey("ingestions.id"), nullable=False),
        sa.Column("archive_checksum", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("forecast_checksum", sa.Text, nullable=False),
        sa.Column("skill", sa.Text, nullable=False),
        sa.Column("verdict", sa.Text),
        sa.Column("notices", sa.JSON, nullable=False),
        sa.Column("moves", sa.JSON, nullable=False),
        sa.Column("forecast", sa.JSON, nullable=False),
    )
