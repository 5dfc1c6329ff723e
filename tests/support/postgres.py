"""A real PostgreSQL server of the tests' own, on a Unix socket."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg2


class Postgres:
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = debian[-1] if debian else shutil.which("initdb")
        assert initdb, "PostgreSQL is not installed; `make test` installs it"
        self.programs, self.folder = Path(initdb).resolve().parent, Path(tempfile.mkdtemp(prefix="privobs-pg-"))
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self.names = (f"test_{number}" for number in count())
        if self.user:
            shutil.chown(self.folder, self.user)

    def __enter__(self):
        self.run("initdb", "--auth=trust", "--username=privobs", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop")
        shutil.rmtree(self.folder)

    def run(self, program, *words):
        command = [self.programs / program, "-D", self.folder / "data", *words]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, action):
        """`start`, `stop` or `restart`; the last two cut every connection."""
        options = f"-c listen_addresses='' -c unix_socket_directories={self.folder} -c fsync=off"
        self.run("pg_ctl", action, "--wait", "--mode=fast", "-l", self.folder / "log", "-o", options)

    def new_database(self):
        """The URL of an empty database."""
        name = next(self.names)
        connection = psycopg2.connect(host=str(self.folder), user="privobs", dbname="postgres")
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        connection.close()
        return f"postgresql://privobs@/{name}?host={self.folder}"
