"""Where each agent keeps its configuration, and what goes into it: a module each, with `edits`."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from types import ModuleType

from memory.interfaces.connect.installation import Edit, Installation


def edits_for(client: str, installation: Installation | None) -> dict[Path, Edit]:
    """Each of a client's files, with the edit that connects it. With no installation, they disconnect it."""
    return dict(_module_of(client).edits(installation))


def left_to_do(client: str) -> list[str]:
    """What only the user may do before a connected client runs our hooks, such as trusting them."""
    return list(getattr(_module_of(client), "left_to_do", list)())


def note_on(client: str) -> str:
    """What connecting changes in a client, beyond adding to it."""
    return str(getattr(_module_of(client), "NOTE", ""))


def _module_of(client: str) -> ModuleType:
    return import_module(f"{__name__}.{client.replace('-', '_')}")
