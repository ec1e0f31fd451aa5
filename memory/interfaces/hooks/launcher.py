"""Starting the warm server once, finding it, and stopping it."""

from __future__ import annotations

import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from graph.errors import Error
from memory.interfaces.hooks.places import Places
from memory.locations import make_private

INSIDE_SERVER = "MEMORY_HOOK_INSIDE_SERVER"
"""Set for the server, so that an agent that it runs as its language model doesn't call back into it."""
PROTOCOL = 2
"""Raise it when a hook begins to send what an earlier server would refuse."""
POLL_SECONDS = 0.02
_MAX_ADDRESS_BYTES = 100


def python_running(module: str) -> list[str]:
    """A command for this installation. With -P, a project's own `memory.py` is never run in its place."""
    return [sys.executable, "-P", "-m", module]


@contextmanager
def address_of(path: Path) -> Iterator[str]:
    """A socket's address holds about 100 bytes, so a longer path is given from its own folder."""
    if len(bytes(path)) <= _MAX_ADDRESS_BYTES:
        yield str(path)
    else:
        with chdir(path.parent):
            yield path.name


def start(places: Places) -> None:
    """Start a detached server, unless one is alive. Its socket takes connections as soon as this returns."""
    make_private(places.server)
    with _lock(places) as lock:
        if lock is None:
            return
        with _listener(places.socket) as listener:
            process = _spawn(places, lock, listener.fileno())
            os.write(lock, str(process).encode())
            places.protocol.write_text(f"{PROTOCOL} {process}", encoding="ascii")


def dismiss_outdated(places: Places) -> bool:
    """Tell a server of another version to leave. False if the one that runs is of ours."""
    started = places.protocol.read_text(encoding="ascii") if places.protocol.exists() else ""
    if is_outdated := started != f"{PROTOCOL} {server_id(places)}":
        places.socket.unlink(missing_ok=True)
    return is_outdated


def is_running(places: Places) -> bool:
    if not places.lock.exists():
        return False
    with _lock(places) as lock:
        return lock is None


def server_id(places: Places) -> int | None:
    """The live server's process id, which is written a moment after it is started."""
    text = places.lock.read_text(encoding="ascii") if is_running(places) else ""
    return int(text) if text else None


def stop(places: Places, patience: float = 120.0) -> bool:
    """End the server once it has finished what it is storing. False if there was none.

    It leaves when its socket is gone. A signal could hit another process, if it runs in a container.
    """
    process, deadline = server_id(places), time.monotonic() + patience
    if process is None:
        return False
    places.socket.unlink(missing_ok=True)
    while server_id(places) == process:
        if time.monotonic() > deadline:
            raise Error(f"The server, process {process}, has not stopped after {patience:g} s.")
        time.sleep(POLL_SECONDS)
    return True


@contextmanager
def _lock(places: Places) -> Iterator[int | None]:
    """The emptied lock file, or None if it is held. A child that inherits it holds it until it ends."""
    import fcntl

    handle = os.open(places.lock, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
        else:
            os.ftruncate(handle, 0)
            yield handle
    finally:
        os.close(handle)


@contextmanager
def _listener(path: Path) -> Iterator[socket.socket]:
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with address_of(path) as address:
            listener.bind(address)
        path.chmod(0o600)
        listener.listen(socket.SOMAXCONN)
        yield listener


def _spawn(places: Places, lock: int, listener: int) -> int:
    import subprocess

    # The agent waits until a hook's pipes close, so the server must inherit none of them.
    with os.fdopen(os.open(places.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as log:
        return subprocess.Popen(
            [*python_running("memory.interfaces.hooks"), str(places.store), str(listener)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=(lock, listener),
            cwd=places.server,
            env=os.environ | {INSIDE_SERVER: "1"},
            start_new_session=True,
        ).pid
