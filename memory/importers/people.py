"""Messages between people. Only those of the speaker whom `me` names are the user's word."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from graph.language.names import entity_key
from graph.language.redaction import redact
from graph.records import Authority, MemoryType
from graph.search.words import ROLES
from graph.validation import MAX_NAME_CHARACTERS
from memory.importers.items import Entry, Item, Person, Skipped
from memory.importers.keys import plain_text
from memory.importers.options import ImportOptions
from memory.requests import NewMemory
from memory.tiers.fence import without_context
from memory.tiers.importance import importance_of
from memory.tiers.messages import Turn

NOTICES = Skipped("a chat program's own notices")
NO_WORDS = Skipped("messages with no words, or only reasoning or recalled context")
NAMES_SHOWN = 10
LONGEST_TITLE = MAX_NAME_CHARACTERS - len(" 2025-03-01")


def person(name: object, options: ImportOptions, id: object = None) -> Person:
    shown = plain_text(str(name or id or "unknown"))
    names = {shown.casefold(), str(id or shown).casefold()}
    is_user = any(plain_text(each).casefold() in names for each in options.me or ())
    return Person(shown, str(id or shown), is_user)


def advice(speakers: Collection[Person], options: ImportOptions) -> str | None:
    """What to tell someone who imported chats in which nobody was taken for them."""
    if not speakers or any(each.is_user for each in speakers):
        return None
    names = sorted({each.name for each in speakers})
    listed = redact(", ".join(names[:NAMES_SHOWN]))[0] + ", ..." * (len(names) > NAMES_SHOWN)
    if options.me:
        return f"No speaker is called {' or '.join(options.me)}. The speakers are: {listed}."
    return f"No facts were drawn from the messages of {listed}. If one of them is you, say so with --me NAME."


def said_by(line: int, who: Person, text: str, **fields: Any) -> Iterator[Item]:
    """Another person's words have a tool's authority: recall finds them, and nothing is drawn from them."""
    turn = Turn("user", without_context(text).strip(), who.name)
    if not turn.text:
        yield NO_WORDS
        return
    # Anyone may call themselves "User", and "I" would then be the user. So it is with a name of no letters.
    is_taken = not who.is_user and entity_key(who.name) in (*ROLES, "")
    request = NewMemory.of(
        text=turn.text,
        memory_type=MemoryType.EPISODE,
        speaker=f"member {who.name}" if is_taken else who.name,
        importance=importance_of(turn),
        authority=Authority.USER if who.is_user else Authority.TOOL,
        **fields,
    )
    yield Entry(line, request, turn if who.is_user else None, person=who)


def said_in(
    title: str, line: int, who: Person, text: str, at: datetime | None, **marks: Any
) -> Iterator[Item]:
    """A chat may run for years, so each of its days is a session. `marks` are fields of `Entry`."""
    session = f"{title[:LONGEST_TITLE]} {at.date() if at else ''}".strip()
    for item in said_by(line, who, text, at=at, session=session, metadata={"title": title}):
        yield replace(item, is_session_made_up=True, **marks) if isinstance(item, Entry) else item
