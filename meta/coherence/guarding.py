"""A decorator that checks each call of a tool function before it runs, and records it."""

from __future__ import annotations

import asyncio
import functools
import inspect
import logging
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

from meta.coherence.verdict import ActionBlocked, Verdict

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

logger = logging.getLogger("memory")


class Admission(NamedTuple):
    """A verdict on a call that, unless it was blocked, counts from now on."""

    verdict: Verdict
    finish: Callable[[object, bool], None] = lambda result, ok: None
    """Takes its result, and whether it succeeded."""


def log_warning(verdict: Verdict) -> None:
    """Log ids only: the text of a rule may be private, and a purge can't reach a log."""
    ids = [violation.memory_id for violation in verdict.violations] + verdict.unchecked
    logger.warning("A guarded call goes ahead with a warning from these memories: %s", ", ".join(ids))


def guard(
    admit: Callable[[dict[str, Any], str | None, Callable[..., Any]], Admission],
    *,
    name: str | None = None,
    on_warn: Callable[[Verdict], object] = log_warning,
    session: str | Callable[[], str | None] | None = None,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Check each call as `{"tool": name, "args": {...}}`, and raise `ActionBlocked` in place of running it.

    On a warning, `on_warn` gets the verdict and may raise to stop the call.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)
        tool = name or getattr(function, "__name__", type(function).__name__)

        def admitted(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Admission:
            action = {"tool": tool, "args": _by_name(signature, args, kwargs)}
            admission = admit(action, session() if callable(session) else session, function)
            if admission.verdict.decision == "block":
                raise ActionBlocked(admission.verdict)
            return admission

        def warned(verdict: Verdict) -> object:
            return on_warn(verdict) if verdict.decision == "warn" else None

        @functools.wraps(function)
        def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            verdict, finish = admitted(args, kwargs)
            try:
                warned(verdict)
                result = function(*args, **kwargs)
            except Exception:  # an interrupted call may have had its effect, so it stays counted
                finish(None, False)
                raise
            finish(result, True)
            return result

        @functools.wraps(function)
        async def guarded_async(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
            verdict, finish = await asyncio.to_thread(admitted, args, kwargs)
            try:
                if inspect.isawaitable(reply := warned(verdict)):
                    await reply
                result = await cast(Any, function(*args, **kwargs))
            except Exception:
                await asyncio.to_thread(finish, None, False)
                raise
            await asyncio.to_thread(finish, result, True)
            return result

        return cast(Any, guarded_async if inspect.iscoroutinefunction(function) else guarded)  # type: ignore[no-any-return]

    return decorate


def _by_name(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    named: dict[str, Any] = {}
    for key, value in bound.arguments.items():
        if signature.parameters[key].kind is inspect.Parameter.VAR_KEYWORD:
            named.update(value)
        elif key not in ("self", "cls"):
            named[key] = value
    return named
