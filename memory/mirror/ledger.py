"""Which memory each line of a notebook stands for. It is the namespace's state, and holds no text."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from graph.records import Memory, Record
from graph.view import Draft, View
from memory.mirror import MIRROR_STATES
from memory.mirror.notebooks import Agent
from memory.mirror.pages import digest


class Link(NamedTuple):
    id: str
    """Empty for a line from before an erase, which is neither taken in nor touched."""
    wording: str
    """A digest of the memory's text when the link was made."""
    file: str | None = None
    """Where the line was last seen. A link outlives its line, so that a stale copy brings nothing back."""

    @classmethod
    def to(cls, memory: Memory, file: str | None = None) -> Link:
        return cls(memory.id, digest(memory.text), file)

    def is_stale(self, view: View) -> bool:
        """Its memory was forgotten, superseded or reworded. One that has only faded is still true."""
        memory = view.find(self.id)
        is_gone = memory is None or bool(memory.superseded_at) or digest(memory.text) != self.wording
        return bool(self.id) and is_gone


class Ledger(Record):
    path: str
    agent: Agent
    lines: dict[str, Link] = Field(default_factory=dict)
    """The agent's own, by their keys."""
    shown: dict[str, Link] = Field(default_factory=dict)
    """Ours, by the digests of their words."""
    revision: str | None = None
    dismissed: list[str] = Field(default_factory=list)
    """Memories whose lines were deleted, and that the file may not retire."""
    untold: list[str] = Field(default_factory=list)
    """Memories whose lines were removed, until a hook has told the user."""

    def save(self, draft: Draft) -> None:
        """In two parts, since the agent's lines are many and ours change often."""
        value = self.model_dump(mode="json")
        for key, part in ((f"{_key(self.path)}.lines", value.pop("lines")), (_key(self.path), value)):
            if draft.state(key) != part:
                draft.set_state(key, part)


def ledger_of(view: View, path: Path | str) -> Ledger | None:
    value = view.state(_key(path))
    return Ledger(**value, lines=view.state(f"{_key(path)}.lines") or {}) if value else None


def all_ledgers(view: View) -> list[Ledger]:
    paths = (value["path"] for key, value in view.states(MIRROR_STATES).items() if not key.endswith(".lines"))
    return [ledger for path in paths if (ledger := ledger_of(view, path))]


def _key(path: Path | str) -> str:
    return MIRROR_STATES + digest(ascii(str(path)))
