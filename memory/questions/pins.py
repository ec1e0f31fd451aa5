"""A pin as the namespace's state holds it. This is stored format. An answer is never stored."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, Field

from graph.errors import InvalidInput
from graph.language.redaction import redact
from graph.records import Authority, Record, new_id, utc_now
from graph.validation import Name, Note, Time
from graph.view import Draft, View

STATE_PREFIX = "question:"
MOST_PINS = 20
LONGEST_QUESTION = 300


def _as_pinned(question: str) -> str:
    """Secrets go before the length is checked, since their markers may be longer."""
    line = " ".join(redact(question)[0].split())
    if len(line) > LONGEST_QUESTION:
        raise ValueError(f"must have at most {LONGEST_QUESTION} characters")
    return line


PinnedText = Annotated[Note, AfterValidator(_as_pinned)]


class Pin(Record):
    id: Name = Field(default_factory=new_id)
    question: PinnedText
    authority: Authority = Authority.USER
    """Who pinned it. A lower authority can't unpin it."""
    pinned_at: Time = Field(default_factory=utc_now)

    @property
    def key(self) -> str:
        return STATE_PREFIX + self.id


def pins_in(view: View) -> list[Pin]:
    """Oldest first."""
    return sorted(map(Pin.model_validate, view.states(STATE_PREFIX).values()), key=lambda pin: pin.pinned_at)


def add_pin(draft: Draft, new: Pin) -> Pin:
    """A question that is pinned already keeps its pin, with the higher of the two authorities."""
    pins = pins_in(draft)
    if same := next((pin for pin in pins if pin.id == new.id or _wording(pin) == _wording(new)), None):
        if not new.authority.outranks(same.authority):
            return same
        new = same.replace(authority=new.authority)
    elif len(pins) >= MOST_PINS:
        raise InvalidInput(f"A namespace holds at most {MOST_PINS} pinned questions. Unpin one first.")
    draft.set_state(new.key, new.model_dump(mode="json"))
    return new


def _wording(pin: Pin) -> str:
    return pin.question.casefold().rstrip("?. ")
