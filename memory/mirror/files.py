"""Reading and replacing a file that an agent or an editor may be writing."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from graph.files import is_writable, put_in_place
from memory.importers.items import Unreadable
from memory.locations import make_private

MAX_BYTES = 1 << 20
SETTLE_SECONDS = 0.05
"""How long another program may take between opening a file and writing to it."""
LOCK_SECONDS = 10.0


def read(path: Path) -> str | None:
    """None if there is no such file. One that is being written is not taken for a shorter one."""
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise Unreadable(f"it is not a file of at most {MAX_BYTES:,} bytes")
    content = path.read_bytes()
    if abs(time.time() - path.stat().st_mtime) < SETTLE_SECONDS:
        time.sleep(SETTLE_SECONDS)
        content = path.read_bytes()
    try:
        text = content.decode()
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8, which the agent needs too") from None
    if "\0" in text:
        raise Unreadable("it is not UTF-8 text: it holds a NUL character")
    return text


def replace(path: Path, seen: str | None, text: str, lock: Path | None = None) -> bool:
    """Write the file whole, if it still is as it was seen. False leaves the other writer's version."""
    path = Path(os.path.realpath(path))  # a link into a folder of dotfiles stays a link
    if seen is None:
        make_private(path.parent)
        path.touch(mode=0o600)
    if not is_writable(path):
        raise PermissionError(0, "it is read-only")
    expected, ours = (seen or "").encode(), text.encode()
    with _locked(lock) if lock else nullcontext(), _draft(path, ours) as draft, path.open("rb") as old:
        if old.read() != expected or not os.path.samestat(os.fstat(old.fileno()), path.stat()):
            return False
        if sys.platform == "win32":  # where an open file can't be replaced
            old.close()
        draft.replace(path)
        if old.closed:
            return True
        # A writer that had the file open has written to the one that we displaced.
        time.sleep(SETTLE_SECONDS)
        old.seek(0)
        if (late := old.read()) == expected:
            return True
        if late.startswith(expected):
            with path.open("ab") as file:
                file.write(late[len(expected) :])
        elif path.read_bytes() == ours:
            with _draft(path, late) as theirs:
                put_in_place(theirs, path)
        return False


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(stat.S_IMODE(path.stat().st_mode))
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """As Hermes takes it. `filelock` may delete the file, which would let two holders in."""
    deadline = time.monotonic() + LOCK_SECONDS
    with path.open("a+") as file:
        while not _try_locking(file.fileno()):
            if time.monotonic() > deadline:
                raise TimeoutError(0, f"another program holds {path.name}")
            time.sleep(SETTLE_SECONDS)
        yield


def _try_locking(handle: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
