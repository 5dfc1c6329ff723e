"""API tokens and browsers' sessions. Both are long and random, so a quick hash keeps them safely."""

import hashlib
import secrets
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import delete, insert, or_, select

from privobs.errors import NotFoundError
from privobs.store.database import Database
from privobs.store.named import Name, Spec
from privobs.store.schema.access import signing_key, tokens, users
from privobs.store.users import User, user_from_row

TOKEN_PREFIX = "privobs_"
SESSION = timedelta(hours=12)


class TokenSpec(Spec):
    name: Name = Field(description="What it is for")
    days: int | None = Field(default=None, ge=1, le=3_650, description="How long it lasts; for ever if left out")


class Token(BaseModel):
    id: int
    name: str
    created_at: datetime
    expires_at: datetime | None


class NewToken(Token):
    token: str = Field(description="Shown this once")


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _store(database: Database, user: User, name: str | None, lasts: timedelta | None) -> tuple[int, str]:
    secret, now = TOKEN_PREFIX + secrets.token_urlsafe(32), datetime.now(UTC)
    values = {"name": name, "digest": _digest(secret), "created_at": now, "expires_at": now + lasts if lasts else None}
    with database.write() as connection:
        connection.execute(delete(tokens).where(tokens.c.name.is_(None), tokens.c.expires_at < now))
        statement = insert(tokens).values(user_id=user.id, **values).returning(tokens.c.id)
        return connection.execute(statement).scalar_one(), secret


def create_token(database: Database, user: User, spec: TokenSpec) -> NewToken:
    token_id, secret = _store(database, user, spec.name, timedelta(days=spec.days) if spec.days else None)
    with database.read() as connection:
        row = connection.execute(select(tokens).where(tokens.c.id == token_id)).one()
    return NewToken(**row._asdict(), token=secret)


def list_tokens(database: Database, user: User) -> list[Token]:
    query = select(tokens).where(tokens.c.user_id == user.id, tokens.c.name.is_not(None)).order_by(tokens.c.id)
    with database.read() as connection:
        return [Token(**row._asdict()) for row in connection.execute(query)]


def revoke_token(database: Database, user: User, token_id: int) -> None:
    theirs = delete(tokens).where(tokens.c.id == token_id, tokens.c.user_id == user.id, tokens.c.name.is_not(None))
    with database.write() as connection:
        if not connection.execute(theirs).rowcount:
            raise NotFoundError(f"{user.name} has no token {token_id}.")


def open_session(database: Database, user: User) -> str:
    return _store(database, user, None, SESSION)[1]


def close_session(database: Database, secret: str) -> None:
    with database.write() as connection:
        connection.execute(delete(tokens).where(tokens.c.digest == _digest(secret), tokens.c.name.is_(None)))


def holder_of(database: Database, secret: str, *, is_session: bool) -> User | None:
    """A session does not pass for a token, nor a token for a session."""
    query = select(users).join(tokens).where(tokens.c.digest == _digest(secret), tokens.c.name.is_(None) == is_session)
    query = query.where(or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > datetime.now(UTC)))
    with database.read() as connection:
        return next(map(user_from_row, connection.execute(query).all()), None)


def signing_secret(database: Database) -> str:
    """Generated on first use."""
    first = database.insert(signing_key).values(id=1, secret=secrets.token_urlsafe(48)).on_conflict_do_nothing()
    with database.write() as connection:
        connection.execute(first)
        return str(connection.scalar(select(signing_key.c.secret)))
