"""Alembic's entry point. The store hands over a connection that is inside a transaction."""

from alembic import context

from steelcast_flows.store.schema import METADATA

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=METADATA,
    version_table=context.config.attributes["version_table"],
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
