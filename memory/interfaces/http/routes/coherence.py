"""Checking actions against rules, and settling conflicts."""

import fastapi

from graph.records import Authority, Memory
from graph.validation import Name, Request, Time
from memory.interfaces.calls import Check
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by
from memory.interfaces.http.paging import Page
from meta.coherence import Rule, Verdict
from meta.conflicts import Conflict

router = api_router("coherence")


class Resolution(Request):
    keep: Name
    retire: Name


class Dismissal(Request):
    first: Name
    second: Name
    authority: Authority | None = None
    """The default is the key's."""


@router.post("/check")
def check_action(body: Check, mem: ReadAccess, request: fastapi.Request) -> Verdict:
    """Check an action against remembered rules and goals. With a read key, the verdict is not recorded."""
    verdict = mem.check_coherence(**dict(body))
    request.app.state.metrics.verdicts.labels(verdict.decision).inc()
    return verdict


@router.get("/rules")
def list_rules(mem: ReadAccess, page: Page, now: Time | None = None) -> list[Rule]:
    """The rules in force, each with how it is checked."""
    return mem.rules(now=now)[page]


@router.get("/conflicts")
def list_conflicts(mem: ReadAccess, page: Page, now: Time | None = None) -> list[Conflict]:
    """Pairs of current memories that contradict each other."""
    return mem.conflicts(now=now)[page]


@router.post("/conflicts/resolve")
def resolve_conflict(body: Resolution, mem: WriteAccess, key: CurrentKey) -> Memory:
    """Settle a conflict: `keep` supersedes `retire`."""
    return mem.resolve(**written_by(key, body))


@router.post("/conflicts/dismiss", status_code=204)
def dismiss_conflict(body: Dismissal, mem: WriteAccess, key: CurrentKey) -> None:
    """Close a conflict whose two memories are both true."""
    mem.dismiss_conflict(**written_by(key, body))
