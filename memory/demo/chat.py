"""The tour's opening: an untidy chat goes through `observe`, and the store is asked what it kept.

A model wrote the chat for the demo. It illustrates, and measures nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from graph.namespace import Progress
from graph.records import CLAIM_TYPES, Memory, MemoryType, Record
from memory.manager import MemoryManager

LASTING_TYPES = CLAIM_TYPES | {MemoryType.GOAL}
"""The types that make up a person's profile."""

_SESSIONS = {
    datetime(2025, 2, 4, 19, tzinfo=UTC): [
        ("user", "hey, i'm noor. i live in leeds and work as a nurse, mostly nights lol"),
        ("assistant", "Hi Noor! Do you have any allergies I should know about?"),
        ("user", "peanuts"),
        ("user", "my sister dalia is visiting soon. she's vegan btw"),
        ("user", "can you give me three quick dinner ideas for tonight"),
        ("assistant", "Chickpea curry, mushroom tacos or tomato orzo."),
    ],
    datetime(2025, 3, 18, 8, tzinfo=UTC): [
        ("user", "third night shift in a row, i'm basically a vampire now haha"),
        ("user", "doing my budget. my salary is 34k and i drive an old corsa"),
        ("user", "oh and never book anything without asking me first"),
        ("assistant", "Understood. I'll always check with you."),
    ],
    datetime(2025, 6, 9, 17, tzinfo=UTC): [
        ("user", "sooo big news, i moved to glasgow last week!!"),
        ("assistant", "Congratulations! How was the drive up?"),
        ("user", "took the train, i sold the corsa"),
        ("user", "also pls forget my salary"),
    ],
}


class ChatTurn(Record):
    session: str
    at: datetime
    role: str
    text: str


class Replacement(Record):
    old: Memory
    new: Memory | None
    """None if what replaced it has been forgotten."""


class ChatReport(Record):
    turns: list[ChatTurn]
    profile: list[Memory]
    """The lasting memories that are current after the last turn, oldest first."""
    replaced: list[Replacement]
    forgotten: list[str]
    """The text of each memory that was held after some turn, and is now gone from the history too."""


def observe_chat(mem: MemoryManager, progress: Progress) -> ChatReport:
    turns = list(_turns())
    seen: dict[str, Memory] = {}
    held: dict[str, Memory] = {}
    for done, turn in enumerate(turns, start=1):
        mem.observe({"role": turn.role, "content": turn.text}, session=turn.session, at=turn.at)
        # With a language model, `observe` reads in the background.
        mem.consolidate(now=turn.at)
        lasting = mem.list(memory_types=LASTING_TYPES, now=turn.at, include_history=True)
        held = {each.id: each for each in reversed(lasting)}
        seen |= held
        progress(done, len(turns))
    return ChatReport(
        turns=turns,
        profile=[each for each in held.values() if each.is_current(turns[-1].at)],
        replaced=[
            Replacement(old=each, new=held.get(each.superseded_by or ""))
            for each in held.values()
            if each.superseded_at
        ],
        forgotten=[each.text for each in seen.values() if each.id not in held],
    )


def _turns() -> Iterator[ChatTurn]:
    for number, (start, lines) in enumerate(_SESSIONS.items(), start=1):
        for minute, (role, text) in enumerate(lines):
            at = start + timedelta(minutes=minute)
            yield ChatTurn(session=f"chat-{number}", at=at, role=role, text=text)
