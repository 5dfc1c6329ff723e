import socket

import pytest
from typer.testing import CliRunner

from privobs.cli.main import build
from privobs.errors import PrivobsError
from privobs.store.users import find_user
from tests.support.archive import command


def with_password(password, *words):
    return CliRunner().invoke(build(), ["users", *words], input=f"{password}\n", catch_exceptions=False).stdout


def test_the_first_user_is_an_administrator_and_the_last_one_stays(database):
    assert "as administrator" in with_password("the first password", "add", "Ada")
    assert "as viewer" in with_password("the other password", "add", "bo")
    with pytest.raises(PrivobsError, match="only administrator"):
        command("users", "remove", "ada")
    command("users", "role", "bo", "administrator")
    command("users", "remove", "ada")
    with_password("cafe\u0301 au lait, s'il", "password", "bo")
    assert find_user(database, "bo").has_password("café au lait, s'il")
    assert command("users").split()[3:5] == ["bo", "administrator"]


def test_a_short_password_is_refused_without_being_repeated():
    with pytest.raises(PrivobsError, match="at least 10 characters") as refusal:
        with_password("hunter2", "add", "ada")
    assert "hunter2" not in str(refusal.value)


def test_serve_says_that_its_port_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(PrivobsError, match="another --port"):
        command("serve", "--port", taken.getsockname()[1])
