"""The tables as they are today. A change here needs a migration."""

import sqlalchemy as sa

METADATA = sa.MetaData()

# One row for each run that took data in. Its id names a state of the archive.
INGESTIONS = sa.Table(
    "ingestions",
    METADATA,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("as_of", sa.Date, nullable=False),
    sa.Column("recorded_at", sa.DateTime, nullable=False),
)

ARCHIVE = sa.Table(
    "archive",
    METADATA,
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("period", sa.String(7), primary_key=True),
    sa.Column("known_at", sa.Date, primary_key=True),
    sa.Column("ingestion", sa.ForeignKey(INGESTIONS.c.id), primary_key=True),
    sa.Column("value", sa.Double),
    sa.Column("assumed", sa.Boolean, nullable=False),
)

# What one ingestion added to a series' prices by day, in the format of `days.py`.
DAYS = sa.Table(
    "archived_days",
    METADATA,
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("ingestion", sa.ForeignKey(INGESTIONS.c.id), primary_key=True),
    sa.Column("packed", sa.LargeBinary, nullable=False),
)

LEDGER = sa.Table(
    "ledger",
    METADATA,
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
    sa.Column("archive_state", sa.ForeignKey(INGESTIONS.c.id), nullable=False),
    sa.Column("archive_checksum", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("forecast_checksum", sa.Text, nullable=False),
    sa.Column("prices", sa.JSON, nullable=False),
    sa.Column("skill", sa.Text, nullable=False),
    sa.Column("notices", sa.JSON, nullable=False),
    sa.Column("mlflow_run", sa.Text),
    sa.Column("unit", sa.Text),
    sa.Column("model_name", sa.Text),
    sa.Column("verdict", sa.Text),
    sa.Column("scores", sa.JSON),
    sa.Column("voided", sa.Date),
    sa.UniqueConstraint("target", "origin", "revision", name="one_forecast_per_origin"),
)

ISSUED = sa.Table(
    "issued_forecasts",
    METADATA,
    sa.Column("entry", sa.ForeignKey(LEDGER.c.id), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("horizon", sa.Integer, nullable=False),
    sa.Column("forecast", sa.Double, nullable=False),
    sa.Column("lo80", sa.Double, nullable=False),
    sa.Column("hi80", sa.Double, nullable=False),
    sa.Column("lo95", sa.Double, nullable=False),
    sa.Column("hi95", sa.Double, nullable=False),
)

# A later view from an entry's origin. A column that the ledger has too stands in its place.
UPDATES = sa.Table(
    "updates",
    METADATA,
    sa.Column("entry", sa.ForeignKey(LEDGER.c.id), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("as_of", sa.Date, nullable=False),
    sa.Column("issued_at", sa.DateTime, nullable=False),
    sa.Column("backdated", sa.Boolean, nullable=False),
    sa.Column("recipe", sa.JSON, nullable=False),
    sa.Column("code_version", sa.Text, nullable=False),
    sa.Column("archive_state", sa.ForeignKey(INGESTIONS.c.id), nullable=False),
    sa.Column("archive_checksum", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("forecast_checksum", sa.Text, nullable=False),
    sa.Column("skill", sa.Text, nullable=False),
    sa.Column("verdict", sa.Text),
    sa.Column("notices", sa.JSON, nullable=False),
    sa.Column("moves", sa.JSON, nullable=False),
    sa.Column("forecast", sa.JSON, nullable=False),
)

CACHE = sa.Table(
    "cache",
    METADATA,
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.LargeBinary, nullable=False),
)

ALERTS = sa.Table(
    "alerts",
    METADATA,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("about", sa.Text, nullable=False, index=True),
    sa.Column("body", sa.Text, nullable=False),
    sa.UniqueConstraint("id", name="one_row_per_episode"),
)

APPROVALS = sa.Table(
    "approvals",
    METADATA,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("approved_on", sa.Date, nullable=False),
    sa.Column("period", sa.Text, nullable=False),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("costs", sa.JSON, nullable=False),
)
