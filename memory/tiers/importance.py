"""How much a turn matters, from what was read in it."""

from __future__ import annotations

from graph.reading.statements import Reading
from graph.records import MemoryType
from memory.tiers.messages import Turn

CHATTER, QUESTION, PLAIN = 0.1, 0.3, 0.4
FAILURE = 0.5
"""A tool's error explains what the agent does next."""
LONGEST_CHATTER = 25
"""In characters."""

# The scores only order the kinds: what changes the agent's conduct comes before what informs it.
_KINDS = {
    MemoryType.CORRECTION: 0.9,
    MemoryType.CONSTRAINT: 0.9,
    MemoryType.IDENTITY: 0.9,
    MemoryType.PREFERENCE: 0.8,
    MemoryType.COMMITMENT: 0.7,
    MemoryType.GOAL: 0.7,
}
_LASTING = 0.6
_WEIGHTS = {"user": 1.0, "assistant": 0.8, "system": 0.5}


def importance_of(turn: Turn, reading: Reading | None = None) -> float:
    """From 0 to 1. Only a user's turn is read, so a tool's output can't make itself important."""
    if turn.role == "tool":
        return FAILURE if turn.failed else QUESTION
    if reading and reading.lasting:
        return max(_KINDS.get(statement.kind, _LASTING) for statement in reading.lasting)
    is_question = turn.text.endswith("?")
    if len(turn.text) <= LONGEST_CHATTER and not (is_question or turn.calls):
        return CHATTER
    return round((QUESTION if is_question else PLAIN) * _WEIGHTS[turn.role], 2)
