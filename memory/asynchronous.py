"""`MemoryManager` for asyncio programs. Each call runs the ordinary one in a worker thread."""

from __future__ import annotations

import asyncio
import functools
import os
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from memory.manager import MemoryManager

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _threaded(
    method: Callable[Concatenate[MemoryManager, Arguments], Result],
) -> Callable[Concatenate[AsyncMemoryManager, Arguments], Coroutine[Any, Any, Result]]:
    @functools.wraps(method, assigned=("__name__", "__doc__"))
    async def call(self: AsyncMemoryManager, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await asyncio.to_thread(method, self.sync, *args, **kwargs)

    return call


class _ThreadedCalls:
    """One of the manager's small objects, such as `goals`, with each of its calls awaitable."""

    def __init__(self, target: object) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._target, name)
        return functools.partial(asyncio.to_thread, value) if callable(value) else value


def _part(name: str) -> Any:
    return property(lambda self: _ThreadedCalls(getattr(self.sync, name)))


class AsyncMemoryManager:
    """Takes `MemoryManager`'s arguments, or an open manager. Cancelling a call doesn't undo its write."""

    def __init__(self, path: MemoryManager | str | os.PathLike[str] | None = None, **settings: Any) -> None:
        if isinstance(path, MemoryManager) and not settings:
            self.sync = path
        else:
            self.sync = MemoryManager(path, **settings)  # type: ignore[arg-type]  # it refuses a manager

    def scope(self, namespace: str) -> Self:
        return type(self)(self.sync.scope(namespace))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    remember = _threaded(MemoryManager.remember)
    remember_many = _threaded(MemoryManager.remember_many)
    recall = _threaded(MemoryManager.recall)
    feedback = _threaded(MemoryManager.feedback)
    get = _threaded(MemoryManager.get)
    list = _threaded(MemoryManager.list)
    moments = _threaded(MemoryManager.moments)
    history = _threaded(MemoryManager.history)
    explain = _threaded(MemoryManager.explain)
    audit = _threaded(MemoryManager.audit)
    update = _threaded(MemoryManager.update)
    forget = _threaded(MemoryManager.forget)
    preview_forget = _threaded(MemoryManager.preview_forget)
    trust = _threaded(MemoryManager.trust)
    erase = _threaded(MemoryManager.erase)
    stats = _threaded(MemoryManager.stats)
    reindex = _threaded(MemoryManager.reindex)
    namespaces = _threaded(MemoryManager.namespaces)
    import_files = _threaded(MemoryManager.import_files)
    mirror = _threaded(MemoryManager.mirror)
    backup = _threaded(MemoryManager.backup)
    restore = _threaded(MemoryManager.restore)
    conflicts = _threaded(MemoryManager.conflicts)
    resolve = _threaded(MemoryManager.resolve)
    dismiss_conflict = _threaded(MemoryManager.dismiss_conflict)
    reopen_conflict = _threaded(MemoryManager.reopen_conflict)
    reinstate = _threaded(MemoryManager.reinstate)
    check_coherence = _threaded(MemoryManager.check_coherence)
    rules = _threaded(MemoryManager.rules)
    declare_tools = _threaded(MemoryManager.declare_tools)
    compile_rules = _threaded(MemoryManager.compile_rules)
    correct = _threaded(MemoryManager.correct)
    replay = _threaded(MemoryManager.replay)
    observe = _threaded(MemoryManager.observe)
    context = _threaded(MemoryManager.context)
    consolidate = _threaded(MemoryManager.consolidate)
    get_context_for_agent = _threaded(MemoryManager.get_context_for_agent)
    save_interaction = _threaded(MemoryManager.save_interaction)
    reason = _threaded(MemoryManager.reason)
    synthesize = _threaded(MemoryManager.synthesize)
    close = _threaded(MemoryManager.close)

    goals = _part("goals")
    narrative = _part("narrative")
    graph = _part("graph")
    procedures = _part("procedures")
    questions = _part("questions")
    events = _part("events")
    work = _part("work")
    repository = _part("repository")
