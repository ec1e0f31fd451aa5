"""Checking actions against rules, and settling conflicts."""

import fastapi
from pydantic import StrictBool

from graph.records import Authority, Memory
from graph.validation import Name, Request, Time
from memory.interfaces.calls import Check
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by
from memory.interfaces.http.line import urgent
from memory.interfaces.http.paging import Page
from meta.coherence import Rule, Verdict
from meta.conflicts import Conflict

router = api_router("coherence")


class Resolution(Request):
    keep: Name
    retire: Name
    if_open: StrictBool = False
    """Refuse a pair that is not in conflict, as when another caller has settled it."""


class Dismissal(Request):
    first: Name
    second: Name
    authority: Authority | None = None
    """The default is the key's."""


@router.post("/check")
@urgent
def check_action(body: Check, mem: ReadAccess, request: fastapi.Request, record: bool = True) -> Verdict:
    """Check an action against rules and goals. With a read key or `record=false`, it leaves no event."""
    view = mem if record else mem.scope(mem.namespace, read_only=True)
    verdict = view.check_coherence(**dict(body))
    request.app.state.metrics.verdicts.labels(verdict.decision).inc()
    return verdict


@router.get("/rules")
def list_rules(mem: ReadAccess, page: Page, now: Time | None = None) -> list[Rule]:
    """The rules in force, each with how it is checked."""
    return mem.rules(now=now)[page]


@router.get("/rules/shared")
def list_shared_rules(mem: ReadAccess, now: Time | None = None) -> dict[str, list[Rule]]:
    """For each shared namespace that the key reaches, its rules. They bind this namespace too."""
    return mem.long_term.shared_rules(now=now)


@router.get("/rules/untrusted")
def list_untrusted_rules(mem: ReadAccess, page: Page) -> list[Memory]:
    """The rules that are not enforced because a tool or an untrusted file said them."""
    return mem.long_term.untrusted_rules()[page]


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


@router.post("/conflicts/reopen", status_code=204)
def reopen_conflict(body: Dismissal, mem: WriteAccess, key: CurrentKey) -> None:
    """Undo a dismissal."""
    mem.reopen_conflict(**written_by(key, body))
