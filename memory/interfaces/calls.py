"""Arguments and results that HTTP and MCP share, where the library's call has no model of its own."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from graph.records import Hit, Record
from graph.validation import Name, Number, Request, Time
from meta.narrative import NarrativeState

MAX_PAGE = 1000
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE), Number]


def _text_or_call(action: object) -> object:
    """Said once, where the union would complain for each of its members."""
    if not (isinstance(action, dict) or (isinstance(action, str) and action.strip())):
        raise ValueError('must be a sentence, a shell command, or {"tool": name, "args": {...}}')
    return action


ActionInput = Annotated[str | dict[str, Any], BeforeValidator(_text_or_call)]


class Check(Request):
    action: ActionInput
    """A sentence, a shell command, or `{"tool": name, "args": {...}}`."""
    narrative_state: NarrativeState | None = None
    """Rules that count beside the stored ones."""
    now: Time | None = None
    """When the action would happen."""
    session: Name | None = None
    """Whose earlier calls and turns the policies see."""


class Recalled(Record):
    hits: list[Hit]
    """The best first."""


class PromptContext(Record):
    text: str
    """Ready to put in a prompt."""


class Removed(Record):
    removed: int
    """How many memories were removed."""
