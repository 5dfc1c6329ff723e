"""Users and their roles. A password is kept only as its Argon2 hash."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import AfterValidator, BaseModel, Field, SecretStr
from sqlalchemy import Connection, Row, delete, select

from privobs.store.database import Database
from privobs.store.named import ConflictError, NamedTable, Reference, Spec
from privobs.store.schema.access import tokens, users
from privobs.studies.result import storable

USERS = NamedTable(users, "user", "users")
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1_000


def _user_name(name: str) -> str:
    if not re.fullmatch(r"[\w.@+-]{1,100}", name := name.strip().lower()):
        raise ValueError("Use 1 to 100 letters, digits and . _ @ + -, with no space")
    return name


def _long_enough(password: SecretStr) -> SecretStr:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise ValueError(f"Use at least {SHORTEST_PASSWORD} characters, and at most {LONGEST_PASSWORD:,}")
    return password


UserName = Annotated[str, AfterValidator(_user_name)]
Password = Annotated[
    SecretStr, AfterValidator(_long_enough), Field(description=f"{SHORTEST_PASSWORD} characters or more")
]


class Role(StrEnum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    RESEARCHER = "researcher"
    ADMINISTRATOR = "administrator"

    def covers(self, needed: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(needed)


class NewUser(Spec):
    name: UserName
    role: Role = Role.VIEWER
    password: Password


class UserChange(Spec):
    """What is left out stays. A new password ends the user's sessions and JWTs, and revokes their tokens."""

    role: Role | None = None
    password: Password | None = None


class User(BaseModel):
    id: int
    name: str
    role: Role
    created_at: datetime
    password_hash: str = Field(exclude=True, repr=False)

    def has_password(self, password: str) -> bool:
        with suppress(VerificationError):
            return PasswordHasher().verify(self.password_hash, _typed(password))
        return False


def _typed(password: str) -> bytes:
    """Keyboards compose accents in different ways."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def hash_password(password: str) -> str:
    return PasswordHasher().hash(_typed(password))


def user_from_row(row: Row[Any]) -> User:
    return User.model_validate(row._asdict())


def list_users(database: Database) -> list[User]:
    with database.read() as connection:
        return [user_from_row(row) for row in connection.execute(select(users).order_by(users.c.name))]


def find_user(database: Database, reference: Reference) -> User:
    with database.read() as connection:
        return user_from_row(_find(connection, reference))


def _find(connection: Connection, reference: Reference) -> Row[Any]:
    return USERS.find(connection, storable(reference.strip().lower()) if isinstance(reference, str) else reference)


def has_administrator(database: Database) -> bool:
    with database.read() as connection:
        return connection.scalar(select(users.c.id).where(users.c.role == Role.ADMINISTRATOR)) is not None


def add_user(database: Database, new: NewUser) -> User:
    values = {"name": new.name, "role": new.role, "password_hash": hash_password(new.password.get_secret_value())}
    with database.write() as connection:
        user_id = USERS.write(connection, None, values | {"created_at": datetime.now(UTC)})
    return find_user(database, user_id)


def change_user(database: Database, reference: Reference, change: UserChange) -> User:
    password_hash = change.password and hash_password(change.password.get_secret_value())
    with database.write() as connection:
        old = _find(connection, reference)
        if change.role not in (None, Role.ADMINISTRATOR):
            _keep_an_administrator(connection, old)
        if password_hash:
            connection.execute(delete(tokens).where(tokens.c.user_id == old.id))
        USERS.write(
            connection, old.id, {"role": change.role or old.role, "password_hash": password_hash or old.password_hash}
        )
    return find_user(database, old.id)


def delete_user(database: Database, reference: Reference) -> None:
    with database.write() as connection:
        row = _find(connection, reference)
        _keep_an_administrator(connection, row)
        connection.execute(delete(users).where(users.c.id == row.id))


def _keep_an_administrator(connection: Connection, leaving: Row[Any]) -> None:
    administrators = select(users.c.id).where(users.c.role == Role.ADMINISTRATOR).order_by(users.c.id)
    if connection.scalars(administrators.with_for_update(key_share=True)).all() == [leaving.id]:
        raise ConflictError(f"{leaving.name} is the only administrator. Make another one first.")
