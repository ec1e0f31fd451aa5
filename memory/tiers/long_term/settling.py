"""The explicit calls that settle a conflict or undo that, each with its check of the caller's right."""

from __future__ import annotations

from graph.namespace import Namespace
from graph.records import Memory, utc_now
from graph.view import Draft
from meta.authority import Caller
from meta.conflicts import settle


def resolve(namespace: Namespace, keep: str, retire: str, caller: Caller, *, if_open: bool) -> Memory:
    def decide(draft: Draft) -> Memory:
        if if_open:
            settle.require_open(draft, keep, retire)
        revived = [memory for memory in draft.many([keep]) if not memory.is_current(utc_now())]
        caller.require_right_to_change([draft.get(retire), *revived])
        return settle.resolve(draft, keep, retire)

    return namespace.write(decide).detached()


def reinstate(namespace: Namespace, memory_id: str, caller: Caller) -> Memory:
    def decide(draft: Draft) -> Memory:
        caller.require_right_to_change([draft.get(memory_id)])
        return settle.reinstate(draft, memory_id)

    return namespace.write(decide).detached()


def dismiss(namespace: Namespace, first: str, second: str, caller: Caller) -> None:
    def decide(draft: Draft) -> None:
        settle.require_open(draft, first, second)
        caller.require_right_to_change(draft.many([first, second]))
        settle.dismiss(draft, first, second)

    namespace.write(decide)


def reopen(namespace: Namespace, first: str, second: str, caller: Caller) -> None:
    def decide(draft: Draft) -> None:
        caller.require_right_to_change([draft.get(first), draft.get(second)])
        settle.reopen(draft, first, second)

    namespace.write(decide)
