"""Where a memory came from and what became of it."""

from __future__ import annotations

from datetime import date, datetime
from typing import Literal

from graph import lineage
from graph.analysis import Analysis
from graph.namespace import Namespace
from graph.records import Authority, Memory, Record, Usage, utc_now
from graph.search.query import Filters
from graph.view import View

Status = Literal["current", "superseded", "ended", "archived"]


class AuditEntry(Record):
    """One journal entry. It names what changed and holds none of its text."""

    seq: int
    at: datetime
    action: str
    subject: str
    """A memory's id, or the name of a piece of the namespace's state."""


class Explanation(Record):
    memory: Memory
    summary: str
    """Why it is held, who said it and what it replaced, in words."""
    status: Status
    speaker: str | None
    authority: Authority
    source: str | None
    reason: str | None
    replaced: list[Memory]
    replaced_by: Memory | None
    conflicts: list[Memory]
    sources: list[Memory]
    """What it was derived from."""
    derived: list[Memory]
    """What was derived from it."""
    previous_turn: Memory | None
    next_turn: Memory | None
    entities: list[str]
    facts: list[tuple[str, str, str]]
    event_dates: list[tuple[date, date]]
    """The first and last day of each time that the text tells of."""
    usage: Usage
    changes: list[AuditEntry]


def status_of(memory: Memory, now: datetime) -> Status:
    if memory.superseded_at:
        return "superseded"
    if memory.archived:
        return "archived"
    return "current" if memory.is_current(now) else "ended"


def history(namespace: Namespace, memory_id: str) -> list[Memory]:
    with namespace.read() as view:
        versions = lineage.versions(view, memory_id)
    versions.sort(key=lambda memory: (memory.at, memory.learned_at, memory.order))
    return [memory.detached() for memory in versions]


def audit(namespace: Namespace, *, subject: str | None, before: int | None, limit: int) -> list[AuditEntry]:
    entries = namespace.storage.journal.trail(namespace.name, subject=subject, before=before, limit=limit)
    return [
        AuditEntry(seq=e.seq, at=datetime.fromisoformat(e.written_at), action=e.action, subject=e.subject)
        for e in entries
    ]


def explain(namespace: Namespace, memory_id: str) -> Explanation:
    with namespace.read() as view:
        memory, analysis = view.get(memory_id), view.analysis(memory_id)
        referrers = sorted(view.many(view.index.referrers([memory_id])), key=lambda other: other.order)
        before, after = view.index.turns_around(memory_id)
        explanation = Explanation(
            memory=memory,
            summary="",
            status=status_of(memory, utc_now()),
            speaker=memory.speaker,
            authority=memory.authority,
            source=memory.source,
            reason=memory.reason,
            replaced=[other for other in referrers if other.superseded_by == memory_id],
            replaced_by=view.find(memory.superseded_by or ""),
            conflicts=view.many(dict.fromkeys(memory.conflicts)),
            sources=view.many(dict.fromkeys(memory.derived_from)),
            derived=[other for other in referrers if memory_id in other.derived_from],
            previous_turn=view.find(before or ""),
            next_turn=view.find(after or ""),
            entities=sorted(mention.name for mention in analysis.mentions),
            facts=_facts(view, analysis),
            event_dates=list(analysis.dates),
            usage=view.index.usage.get(memory_id, Usage()),
            changes=audit(namespace, subject=memory_id, before=None, limit=100),
        )
    return explanation.replace(summary=_summary(explanation)).detached()


def _facts(view: View, analysis: Analysis) -> list[tuple[str, str, str]]:
    entities = view.index.mentions(Filters(utc_now())).described([each.key for each in analysis.mentions])
    return sorted(
        (entities[c.subject].name, f"not {c.relation}" if c.negated else c.relation, entities[c.object].name)
        for c in analysis.claims
        if c.subject and c.object
    )


def _summary(about: Explanation) -> str:
    memory = about.memory
    teller = memory.speaker or ("a tool" if memory.authority is Authority.TOOL else f"the {memory.authority}")
    parts = [f"This {memory.memory_type} is {about.status}.", f"Said by {teller} on {memory.at:%Y-%m-%d}."]
    if memory.repeated_at:
        parts.append(f"Said {len(memory.repeated_at) + 1} times, last on {memory.last_said:%Y-%m-%d}.")
    for label, note in (("Source", about.source), ("Kept because", about.reason)):
        if note:
            parts.append(f"{label}: {note.rstrip('.')}.")
    for label, others in (
        ("It replaced", about.replaced),
        ("It was replaced by", [about.replaced_by] if about.replaced_by else []),
        ("It conflicts with", about.conflicts),
        ("It was derived from", about.sources),
    ):
        if others:
            more = f" and {len(others) - 1} more" if len(others) > 1 else ""
            parts.append(f'{label} "{_opening(others[0].text)}"{more}.')
    return " ".join(parts)


def _opening(text: str, width: int = 120) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
