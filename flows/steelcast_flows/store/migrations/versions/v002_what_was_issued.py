"""What an entry needs to be shown again as it was issued, and the day on which it became void."""

import sqlalchemy as sa
from alembic import op

revision = "002"
down_revision = "001"


def upgrade() -> None:
    op.add_column("ledger", sa.Column("unit", sa.Text))
    op.add_column("ledger", sa.Column("model_name", sa.Text))
    op.add_column("ledger", sa.Column("verdict", sa.Text))
    op.add_column("ledger", sa.Column("scores", sa.JSON))
    op.add_column("ledger", sa.Column("voided", sa.Date))
