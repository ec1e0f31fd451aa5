"""What a reader is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol

from graph.analysis import Claim, Mention, Mood, Span
from graph.definitions import Definition
from graph.records import CLAIM_TYPES, MemoryType


class Relation(StrEnum):
    """How a newer statement stands to an older one."""

    COMPATIBLE = "compatible"
    SAME = "same"
    """It says the older again, and nothing more."""
    REFINES = "refines"
    """It says all that the older did, and more."""
    REPLACES = "replaces"
    PARTLY = "partly"
    """It ends a part of the older, and leaves another part true."""
    CONFLICTS = "conflicts"
    """They seem to disagree, and nothing shows that the older has stopped being true."""


class Utterance(NamedTuple):
    text: str
    speaker: str | None
    """Who "I" is. With none, it is the entity "user"."""
    at: datetime
    """When it was said, in the speaker's time zone."""
    before: tuple[tuple[str, str], ...] = ()
    """The speaker and text of the turns just before it, oldest first."""
    is_turn: bool = False
    """Said in conversation, where only some of it is meant to last. Otherwise all of it is to be kept."""


class Rival(NamedTuple):
    """A stored statement that still holds, and that a new text may bear on."""

    memory_id: str
    """Empty for a statement that has been read and not yet stored."""
    text: str
    speaker: str | None
    at: datetime


@dataclass(frozen=True, slots=True)
class Statement:
    """One thing that a text says, worded so that it makes sense alone."""

    text: str
    span: Span
    kind: MemoryType = MemoryType.FACT
    mood: Mood = Mood.ASSERTED
    lasting: bool = True
    mentions: tuple[Mention, ...] = ()
    claims: tuple[Claim, ...] = ()
    is_doubtful: bool = False
    """The reader is not sure that it lasts, or that it is the speaker's own."""


@dataclass(frozen=True, slots=True)
class Rulings:
    """From a reader that judges as it reads."""

    shown: Sequence[Rival]
    """The stored and earlier statements that it saw. One that it ruled nothing of is compatible."""
    relations: Mapping[tuple[Rival, str], Relation]
    """By the older statement and the newer's text."""


@dataclass(frozen=True, slots=True)
class Reading:
    statements: tuple[Statement, ...] = ()
    mentions: tuple[Mention, ...] = ()
    """Entities that it names outside its statements."""
    to_forget: tuple[str, ...] = ()
    """The topics that the speaker asks to have forgotten, with "" for what they said last."""
    unwanted: tuple[Rival, ...] = ()
    """The same, from a reader that was shown the stored statements and can pick them."""
    private: tuple[Span, ...] = ()
    """What the speaker tells while asking that it not be remembered."""
    rulings: Rulings | None = None
    reader: str = "local"
    reduced: bool = False
    """A model was missing, so it found less than it should."""
    warnings: tuple[str, ...] = ()

    @property
    def lasting(self) -> list[Statement]:
        return [statement for statement in self.statements if statement.lasting]

    @property
    def kind(self) -> MemoryType:
        """The type of a memory that holds the whole text. A rule in it comes first.

        Goals and procedures are compared with nothing, so a text is one only if it is nothing else.
        """
        kinds = [statement.kind for statement in self.lasting]
        kinds = [kind for kind in kinds if kind in CLAIM_TYPES] or kinds
        if MemoryType.CONSTRAINT in kinds:
            return MemoryType.CONSTRAINT
        return next((kind for kind in kinds if kind is not MemoryType.FACT), MemoryType.FACT)


class Reader(Protocol):
    def read(
        self,
        utterances: Sequence[Utterance],
        rivals: Sequence[Rival] = (),
        definitions: Sequence[Definition] = (),
    ) -> list[Reading]:
        """One reading for each utterance. They are in the order said."""
        ...
