"""From a user's turn to what is stored of it. `observe` and import share these steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graph.analysis import Span
from graph.namespace import Namespace
from graph.reading.analyse import utterance_of
from graph.reading.statements import Reading, Utterance
from graph.records import Memory
from graph.view import View
from memory.requests import NewMemory
from memory.tiers.long_term import quoting
from memory.tiers.long_term.writing import Prepared, Writer
from memory.tiers.messages import DETAILS

REASON = "The user said it in a conversation."
WITHHELD = "Words that the user asked not to have remembered were left out."
TURNS_BEFORE = 2
LOOK_BACK = 8
"""How many episodes are searched for those turns, since tools' results lie between them."""


def conversation(episodes: Sequence[Memory]) -> list[Memory]:
    """The last of these that a reader should see before the next turn."""
    spoken = (
        each for each in episodes if not {"tool", "system"} & {each.details.get(DETAILS, {}).get("role")}
    )
    return [each for each in spoken if not each.details.get(DETAILS, {}).get("calls")][-TURNS_BEFORE:]


def turns_before(view: View, turn: Memory) -> list[Memory]:
    ids = view.index.session(turn.session) if turn.session else []
    place = ids.index(turn.id) if turn.id in ids else 0
    return conversation(view.many(ids[max(place - LOOK_BACK, 0) : place]))


def utterances_of(namespace: Namespace, turns: Sequence[Memory]) -> list[Utterance]:
    """Stored turns as a reader gets them: after the turns before, and without what was forgotten."""
    with namespace.read() as view:
        windows = [[*turns_before(view, turn), turn] for turn in turns]
    cleaned = ([each.replace(text=quoting.without_forgotten(each)) for each in window] for window in windows)
    return [utterance_of(turn, namespace.zone, before) for *before, turn in cleaned]


def skimmed(namespace: Namespace, writer: Writer, item: Prepared, before: Sequence[Memory]) -> Prepared:
    """A user's turn, less what they ask not to have remembered. Those words never reach the journal."""
    reading = writer.local_reader.skim(utterance_of(item.memory, namespace.zone, before))
    if reading.private:
        reading = replace(reading, warnings=(WITHHELD,))
    return replace(item, memory=quoting.withheld(item.memory, reading.private), reading=reading)


def statements_of(
    writer: Writer, turn: Memory, reading: Reading, key: str | None = None, **labels: Any
) -> list[Prepared]:
    """A memory for each lasting statement. `labels` are further arguments of `remember`."""
    items = []
    for statement in {each.text: each for each in reading.lasting}.values():
        request = NewMemory.of(
            text=statement.text,
            memory_type=statement.kind,
            at=turn.at,
            # With no name, "I" is the same person as in a plain `remember`.
            speaker=None if turn.speaker == "user" else turn.speaker,
            session=turn.session,
            importance=max(turn.importance, 0.5),
            reason=REASON,
            idempotency_key=key and f"{key}:{statement.text}",
            **labels,
        )
        claims = tuple(claim._replace(span=Span(0, len(statement.text))) for claim in statement.claims)
        alone = replace(reading, statements=(replace(statement, claims=claims),), mentions=())
        items.append(replace(writer.prepare(request, derived_from=[turn.id]), reading=alone))
    return items
