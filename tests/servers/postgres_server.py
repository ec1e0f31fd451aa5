"""Real PostgreSQL servers on free local ports, which a test can restart, replicate and promote."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest


def program_folder():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL is not installed")
    return found[-1].resolve().parent


class PostgresServer:
    def __init__(self, folder):
        self._programs, self._data = program_folder(), Path(folder, "data")
        # PostgreSQL refuses to run as root.
        self._account = {"user": "nobody"} if os.geteuid() == 0 else {}
        if self._account:
            shutil.chown(folder, **self._account)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def url(self, database="postgres"):
        return f"postgresql://memory@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def sql(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def create(self, primary=None):
        if primary:
            self._run("pg_basebackup", "-d", primary.url(), "-R", "--checkpoint=fast", "--no-sync")
        else:
            self._run("initdb", "-U", "memory", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        options += " -c fsync=off"  # tests kill the server, and the system's cache outlives that
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", self._data.with_name("log"))

    def crash(self):
        if (self._data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def promote(self):
        self._run("pg_ctl", "promote", "-w")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._data, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self._data.parent, **self._account)


@contextmanager
def running_postgres(primary=None):
    """A new server, or a streaming standby of `primary`."""
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = PostgresServer(folder)
        server.create(primary)
        try:
            server.start()
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    return postgres_server.new_database()
