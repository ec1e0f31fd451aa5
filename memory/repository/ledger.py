"""What a namespace knows of the files that it follows. It holds ids and digests, and no line's text."""

from __future__ import annotations

from datetime import datetime

from pydantic import Field

from graph.namespace import Namespace
from graph.records import Memory, Record, utc_now
from graph.view import Draft, View
from memory.repository.results import Waiting
from memory.repository.survey import words_of
from memory.repository.worktree import Worktree
from meta.conflicts.labels import FILE_LINE

_STATE = "repository.ledger."


class Seen(Record):
    """One checkout, at its latest reading."""

    held: list[str]
    """The memories that its files have held since the trust."""
    waiting: dict[str, str | None] = Field(default_factory=dict)
    """By rule: the place of the line that goes against it, or None if its own line is gone."""


class Ledger(Record):
    key: str
    trusted_at: datetime = Field(default_factory=utc_now)
    repositories: list[str] = Field(default_factory=list)
    folders: list[str] = Field(default_factory=list)
    """Those that have had instruction files."""
    lines: dict[str, str] = Field(default_factory=dict)
    """Each line's memory, or "" if it has none."""
    against: dict[str, list[str]] = Field(default_factory=dict)
    """The rules that a line would loosen, if it was added since the trust."""
    in_place_of: dict[str, list[str]] = Field(default_factory=dict)
    """By a rule that was added since the trust: those that it may be a rewording of."""
    replaced: dict[str, list[str]] = Field(default_factory=dict)
    """By a line's memory: the other rules that it has retired."""
    checkouts: dict[str, Seen] = Field(default_factory=dict)

    @classmethod
    def of(cls, view: View, namespace: Namespace, checkout: Worktree) -> Ledger:
        """A project's clones share one. A namespace with a name of its own may serve many projects."""
        key = _STATE + ("project" if namespace.name.startswith("project:") else checkout.ids[0])
        return next(
            (each for each in cls.all(view) if each.key == key or each.trusts(checkout)), cls(key=key)
        )

    @classmethod
    def all(cls, view: View) -> list[Ledger]:
        return list(map(cls.model_validate, view.states(_STATE).values()))

    def trusts(self, checkout: Worktree) -> bool:
        return any(each in self.repositories for each in checkout.ids)

    def save(self, draft: Draft) -> None:
        if (value := self.model_dump(mode="json")) != draft.state(self.key):
            draft.set_state(self.key, value)

    def memories(self, view: View) -> dict[str, Memory]:
        """Those of its lines that are current."""
        now, found = utc_now(), view.many(dict.fromkeys(self.lines.values()))
        return {memory.id: memory for memory in found if memory.is_current(now)}

    def lifted(self, view: View) -> dict[str, str]:
        """The memories that the user has lifted or forgotten, by the `words_of` their lines."""
        current = self.memories(view)
        return {words_of(key): id for key, id in self.lines.items() if id and id not in current}

    def waiting(self, view: View, checkout: str | None = None) -> list[Waiting]:
        """In one checkout, or in all."""
        seen = (each for key, each in self.checkouts.items() if checkout in (None, key))
        places = {id: place for each in seen for id, place in each.waiting.items()}
        return [
            Waiting(rule_id=rule.id, rule=rule.text, change="contradicted", place=place)
            if (place := places[rule.id])
            else Waiting(rule_id=rule.id, rule=rule.text, change="removed", place=file_of(rule))
            for rule in view.many(places)
            if rule.is_current(utc_now())
        ]


def file_of(memory: Memory) -> str:
    return str(memory.details[FILE_LINE]["file"])


def source_of(memory: Memory) -> str:
    """Its file, or the one that imports that."""
    return str(memory.details[FILE_LINE]["source"])


def is_personal(memory: Memory) -> bool:
    """From a file that other checkouts are not expected to have."""
    return bool(memory.details[FILE_LINE].get("is_personal"))
