"""The neutral protocol, for plugins: a `HookEvent`'s fields in, and a `Reply`'s fields out."""

from __future__ import annotations

from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from graph.errors import InvalidInput
from memory.capturing.captures import Json
from memory.interfaces.hooks.events import HookEvent, Moment, Reply, name_of, session_of, text_in

EVENTS: dict[str, Moment] = {moment: moment for moment in get_args(Moment)}

_FIELDS = {name: kind for name, kind in get_type_hints(HookEvent).items() if name not in ("moment", "agent")}
_UNLESS_TOLD: Json = {"author": "agent", "can_ask": False}
"""A plugin that leaves these out must not make a rule, or let a warned call through."""


def read(name: str, payload: Json) -> HookEvent:
    given = {field: value for field, value in payload.items() if value is not None}
    for field, value in given.items():
        if field not in _FIELDS:
            raise InvalidInput(f"the hook's input has an unknown field, {name_of(field)}")
        if not _fits(value, _FIELDS[field]):
            raise InvalidInput(f"the hook's input has a wrong value for {field}")
    fields: Json = _UNLESS_TOLD | given | {"session": session_of(text_in(given, "session"))}
    return HookEvent(EVENTS[name], **fields)


def write(name: str, reply: Reply) -> Json:
    return {field: value for field, value in reply._asdict().items() if value}


def _fits(value: object, kind: Any) -> bool:
    """Importing pydantic would take longer than the rest of a hook."""
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if isinstance(kind, UnionType):
        return any(_fits(value, each) for each in get_args(kind))
    return kind is Any or isinstance(value, get_origin(kind) or kind)
