"""Bringing a stored schema up to the present one."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from privobs.errors import PrivobsError


def upgrade(connection: Connection) -> None:
    """Runs inside the caller's transaction, so a migration that fails changes nothing."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise PrivobsError(
            f"The database belongs to another version of privobs ({error}). Use the newest on every machine, "
            "and run `privobs doctor` once to upgrade the database."
        ) from error
