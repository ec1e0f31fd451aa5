"""The hint for a project that may have been moved before its namespace had a record of it."""

from __future__ import annotations

import os

from memory.interfaces.hooks.trusted_files import Whereabouts
from memory.manager import MemoryManager
from memory.projects import records, unlinked
from memory.projects.checkout import checkout_at

MOST_TOLD = 3


def if_moved(mem: MemoryManager, where: Whereabouts) -> str:
    """Nothing shows that a folder which is gone has become this one, so the user decides."""
    if not (
        where.is_start and (start := where.project or where.folder) and mem.namespace.startswith("project:")
    ):
        return ""
    with mem.long_term.namespace.read() as view:
        if len(view.index):
            return ""
    root, journal = checkout_at(start).root, mem.long_term.namespace.storage.journal
    likely = [
        name
        for name, folder in unlinked.folders(journal, records.read(journal), root).items()
        if not (folder and os.path.lexists(folder))
        if (folder and folder.parent == root.parent) or name.rpartition("-")[0] == f"project:{root.name}"
    ]
    commands = " or ".join(f"`memory project --use {name}`" for name in likely[:MOST_TOLD])
    return commands and f"this project has no memories yet. If you moved it here, {commands} finds them."
