"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "ingestions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("as_of", sa.Date, nullable=False),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "archive",
        sa.Column("series", sa.Text, primary_key=True),
        sa.Column("period", sa.String(7), primary_key=True),
        sa.Column("known_at", sa.Date, primary_key=True),
        sa.Column("ingestion", sa.Integer, sa.ForeignKey("ingestions.id"), primary_key=True),
        sa.Column("value", sa.Double),
        sa.Column("assumed", sa.Boolean, nullable=False),
    )
    op.create_table(
        "ledger",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("origin", sa.String(7), nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("as_of", sa.Date, nullable=False),
        sa.Column("issued_at", sa.DateTime, nullable=False),
        sa.Column("backdated", sa.Boolean, nullable=False),
        sa.Column("made_afterwards", sa.Boolean, nullable=False),
        sa.Column("recipe", sa.JSON, nullable=False),
        sa.Column("code_version", sa.Text, nullable=False),
        sa.Column("archive_state", sa.Integer, sa.ForeignKey("ingestions.id"), nullable=False),
        sa.Column("archive_checksum", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("forecast_checksum", sa.Text, nullable=False),
        sa.Column("prices", sa.JSON, nullable=False),
        sa.Column("skill", sa.Text, nullable=False),
        sa.Column("notices", sa.JSON, nullable=False),
        sa.Column("mlflow_run", sa.Text),
        sa.UniqueConstraint("target", "origin", "revision", name="one_forecast_per_origin"),
    )
    op.create_table(
        "issued_forecasts",
        sa.Column("entry", sa.String(32), sa.ForeignKey("ledger.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("horizon", sa.Integer, nullable=False),
        sa.Column("forecast", sa.Double, nullable=False),
        sa.Column("lo80", sa.Double, nullable=False),
        sa.Column("hi80", sa.Double, nullable=False),
        sa.Column("lo95", sa.Double, nullable=False),
        sa.Column("hi95", sa.Double, nullable=False),
    )
    op.create_table(
        "cache",
        sa.Column("target", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "alerts",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("about", sa.Text, nullable=False, index=True),
        sa.Column("body", sa.Text, nullable=False),
        sa.UniqueConstraint("id", name="one_row_per_episode"),
    )
