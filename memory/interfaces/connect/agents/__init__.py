"""Where each agent keeps its configuration, and what goes into it: a module each, with `edits`."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

from memory.interfaces.connect.installation import Edit, Installation


def edits_for(client: str, installation: Installation | None) -> dict[Path, Edit]:
    """Each of a client's files, with the edit that connects it. With no installation, they disconnect it."""
    return dict(import_module(f"{__name__}.{client.replace('-', '_')}").edits(installation))
