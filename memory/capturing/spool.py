"""Captures that wait to be stored: a file each, in a folder for each namespace, with no secret in them."""

from __future__ import annotations

import json
import math
import os
from contextlib import suppress
from pathlib import Path

from graph.errors import StoreError
from graph.journal.names import digest
from memory.capturing.captures import CaptureKind, Json, message_of, seconds_of
from memory.locations import make_private, spool_folder

KINDS: tuple[CaptureKind, ...] = ("prompt", "tool", "remark", "end")
"""In the order of replay. A prompt may hold a rule, so it doesn't wait behind tool outcomes."""
MAX_TOOL_OUTCOMES = 5000
"""For one namespace, so that a server that never starts doesn't fill the disk."""
_SET_ASIDE = ".failed"


def put(store: Path, namespace: str, capture: Json) -> None:
    """Keep a capture. Putting it again replaces it, so a hook and the server may both do so."""
    folder, kind = _folder(store, namespace), capture["kind"]
    if kind == "tool" and len(waiting(store, kind, namespace)) >= MAX_TOOL_OUTCOMES:
        raise StoreError(f"{MAX_TOOL_OUTCOMES:,} tool outcomes are already waiting in {folder}.")
    entry = {"namespace": namespace, "session": capture["session"], "message": message_of(capture)}
    draft = folder / f"{capture['id']}.{os.urandom(8).hex()}.draft"
    try:
        make_private(folder)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(json.dumps(entry).encode())
        with suppress(FileNotFoundError):  # a purge has swept the draft
            draft.replace(folder / f"{capture['id']}.{kind}")
    except OSError as error:
        raise StoreError(f"Can't write to {folder}: {error}") from error


def waiting(store: Path, kind: CaptureKind, namespace: str | None = None) -> list[Path]:
    """The files of one kind, oldest first. A file's stem is its capture's id."""
    folders = "*" if namespace is None else _folder(store, namespace).name
    return sorted(spool_folder(store).glob(f"{folders}/*.{kind}"), key=lambda path: path.name)


def set_aside(path: Path) -> None:
    """Keep a file that can't be replayed, where a purge still reaches it."""
    with suppress(FileNotFoundError):
        path.replace(path.with_name(path.name + _SET_ASIDE))


def count_set_aside(store: Path) -> int:
    return len(list(spool_folder(store).glob(f"*/*{_SET_ASIDE}")))


def holds_any(store: Path, namespace: str) -> bool:
    return any(_folder(store, namespace).glob("*"))


def sweep(store: Path, namespace: str, before: float = math.inf) -> None:
    """Delete a namespace's captures from before a Unix time. A session's end holds no text, and stays."""
    try:
        with suppress(FileNotFoundError):
            for path in list(_folder(store, namespace).iterdir()):
                if path.suffix != ".end" and _made_at(path) <= before:
                    path.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"The purge is recorded, but a hook's capture is left: {error}") from error


def _made_at(path: Path) -> float:
    try:
        return seconds_of(path.name)
    except ValueError:  # a stray file, such as an editor's copy of a capture
        return 0


def _folder(store: Path, namespace: str) -> Path:
    return spool_folder(store) / digest(namespace)
