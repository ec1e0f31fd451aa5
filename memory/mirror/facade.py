"""`MemoryManager.mirror`."""

from __future__ import annotations

from pathlib import Path

from graph.errors import InvalidInput
from graph.validation import Location, checked
from memory.mirror.ledger import all_ledgers, ledger_of
from memory.mirror.notebooks import Agent, notebook_at
from memory.mirror.rounds import Mirrored, keep_in_step
from memory.tiers.long_term import LongTermMemory


def mirror(long_term: LongTermMemory, path: object, agent: object, *, withdraw: bool) -> list[Mirrored]:
    named: Agent | None = checked("agent", agent, Agent | None)
    files: list[tuple[Path, Agent | None]]
    with long_term.namespace.read() as view:
        if path is None:
            # A file that was deleted has no line to lose, and its folder may be gone with its project.
            files = [(Path(each.path), each.agent) for each in all_ledgers(view) if Path(each.path).exists()]
        else:
            file = notebook_at(checked("path", path, Location)).path
            known = ledger_of(view, file)
            files = [(file, named or (known.agent if known else None))]
    if path is not None and not files[0][0].parent.is_dir():
        raise InvalidInput(f"path: there is no folder {files[0][0].parent}")
    return [keep_in_step(long_term, notebook_at(*each), withdraw=withdraw) for each in files]
