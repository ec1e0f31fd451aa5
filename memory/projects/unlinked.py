"""Namespaces that have no record of a checkout, and whose names hold only a hash of a folder's path."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

from graph.errors import DamagedStore
from graph.journal.entries import Diverged, Head
from graph.journal.log import Journal
from memory.projects.checkout import Checkout

ENTRIES_READ = 200
_NAME = re.compile(r"project:(.+)-[0-9a-f]{12}")


def folders(journal: Journal, linked: Collection[str], near: Path) -> dict[str, Path | None]:
    """Each one's folder, if that is beside `near` or its first sessions named it. The hash tells for sure."""
    names = filter(None, (_NAME.fullmatch(each) for each in journal.namespaces() if each not in linked))
    return {name[0]: _folder(journal, name[0], name[1], near) for name in names}


def _folder(journal: Journal, namespace: str, label: str, near: Path) -> Path | None:
    paths = re.compile(rb'(?<=[\s"=])(?=(/[^"\\\n]{0,400}/%b)(?![\w-]))' % re.escape(os.fsencode(label)))
    found = {near.parent / label}
    with suppress(DamagedStore, Diverged):  # another project's trouble is told to its own sessions
        for entry in islice(journal.between(namespace, Head(), journal.head(namespace)), ENTRIES_READ):
            for path in paths.findall((entry.payload or b"").partition(b"\n")[0]):
                found |= {Path(os.fsdecode(path)), *Path(os.fsdecode(path)).parents}
    return next((each for each in found if next(Checkout(each, None).names()) == namespace), None)
