"""Reading sessions back: which there are, and their turns."""

from __future__ import annotations

from datetime import datetime

from graph.errors import NotFound
from graph.namespace import Namespace
from graph.records import Memory, Record
from graph.view import View


class Session(Record):
    name: str
    title: str | None = None
    """The `title` in its first turn's metadata, which an imported chat has."""
    turns: int
    started_at: datetime
    last_at: datetime


class SessionPage(Record):
    items: list[Session]
    next_offset: int | None
    """The `offset` of the next page, or null on the last."""


class TurnPage(Record):
    items: list[Memory]
    offset: int
    """How many turns come before these."""
    next_offset: int | None
    """The `offset` of the next page, or null on the last."""
    session: Session | None
    """Null if it has no turn."""


def sessions(namespace: Namespace, *, limit: int, offset: int) -> SessionPage:
    """From the one whose last turn was said last."""
    with namespace.read() as view:
        names = view.index.latest_sessions()
        items = [_described(view, name) for name in names[offset:][:limit]]
    return SessionPage(items=items, next_offset=offset + limit if len(names) > offset + limit else None)


def turns(namespace: Namespace, session: str, *, limit: int, offset: int, holding: str | None) -> TurnPage:
    """In the order that they were said. With `holding`, the page that has that turn."""
    with namespace.read() as view:
        ids = view.index.session(session)
        if holding is not None:
            if holding not in ids:
                raise NotFound(f"That session has no turn with the id {holding!r}.")
            offset = ids.index(holding) // limit * limit
        return TurnPage(
            items=[turn.detached() for turn in view.many(ids[offset:][:limit])],
            offset=offset,
            next_offset=offset + limit if len(ids) > offset + limit else None,
            session=_described(view, session) if ids else None,
        )


def _described(view: View, name: str) -> Session:
    ids = view.index.session(name)
    first, last = view.get(ids[0]), view.get(ids[-1])
    title = first.metadata.get("title")
    return Session(
        name=name,
        title=title if isinstance(title, str) and title.strip() else None,
        turns=len(ids),
        started_at=first.at,
        last_at=last.at,
    )
