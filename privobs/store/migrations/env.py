"""Alembic runs this file to migrate the connection that `upgrade` hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
