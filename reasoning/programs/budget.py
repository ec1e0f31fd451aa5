"""Holding one answer to its limits of calls, tokens and time."""

from __future__ import annotations

import contextvars
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dspy
from dspy.clients.requests import build_request
from dspy.lm15 import Message, RefusalPart, Request, Response
from dspy.utils.exceptions import DSPyError

from reasoning.programs.failures import TIMED_OUT, ProgramFailure, failure_from
from reasoning.programs.reply_limit import USUAL_TOKENS, ReplyLimit, reply_limit

CHARACTERS_PER_TOKEN = 3
"""English takes about four, so an estimate errs towards stopping early."""


@dataclass(frozen=True)
class Limits:
    """What one answer may spend."""

    seconds: float
    calls: int
    tokens: int

    @classmethod
    def of(cls, settings: Any) -> Limits:
        return cls(settings.lm_timeout, settings.lm_max_calls, settings.lm_max_tokens)


class BoundedLM(dspy.BaseLM):
    """Stands in for a model during one answer, and refuses a reply that is late, cut off or declined."""

    def __init__(self, lm: dspy.BaseLM, limits: Limits) -> None:
        super().__init__(model=lm.model, model_type=lm.model_type)
        self.kwargs = dict(lm.kwargs)
        self.calls_left, self.tokens_left = limits.calls, limits.tokens
        self._deadline = time.monotonic() + limits.seconds
        self._reserved = 0
        self._settled = threading.Condition()
        # Retries would be calls that nobody counts. The time-out frees the socket of an abandoned call.
        takes_timeout = isinstance(lm.engine, str) and "timeout" not in lm.kwargs
        self._lm = lm.copy(num_retries=0, **({"timeout": limits.seconds} if takes_timeout else {}))

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.0)

    def __call__(self, prompt: Request | str, **options: Any) -> Response | list[str]:
        if isinstance(prompt, str):
            return [self._complete(build_request(self._lm, prompt, options)).text]
        return self._complete(prompt, **options)

    def _build_adapter_request(self, prompt: Any, options: dict[str, Any] | None) -> Request:
        """DSPy's hook for a stand-in: the real model knows how its provider spells each option."""
        return build_request(self._lm, prompt, options)

    def _complete(self, request: Request, **options: Any) -> Response:
        sent = _estimate(request.system, request.messages)
        limit = reply_limit(request, sent)
        allowed = self._reserve(sent, limit)
        longest = allowed if allowed < limit.most else limit.unless_short
        request = replace(request, config=replace(request.config, max_tokens=longest))
        used = sent + min(allowed, USUAL_TOKENS)  # a call that fails doesn't say what it cost
        try:
            response = _within(self.seconds_left, partial(self._lm, request, **options))
            used = response.usage.total_tokens or sent + _estimate(None, [response.message])
        finally:
            with self._settled:
                self._reserved -= sent + allowed
                self.tokens_left -= used
                self._settled.notify_all()
        return _whole(response)

    def _reserve(self, sent: int, limit: ReplyLimit) -> int:
        """Set aside one call and its tokens. The sandbox's calls run side by side as far as those go."""
        with self._settled:
            self._settled.wait_for(
                lambda: not self._reserved or self._reserved + sent + limit.most <= self.tokens_left,
                self.seconds_left,
            )
            if not self.seconds_left:
                raise ProgramFailure(TIMED_OUT)
            if self.calls_left < 1:
                raise ProgramFailure("the limit on calls was reached")
            allowed = min(limit.most, self.tokens_left - self._reserved - sent)
            if allowed < limit.least:
                raise ProgramFailure("the limit on tokens was reached")
            self.calls_left -= 1
            self._reserved += sent + allowed
            return allowed


@contextmanager
def bounded(lm: dspy.BaseLM | None, limits: Limits) -> Iterator[BoundedLM]:
    """Send this thread's DSPy calls to a model, within limits. A nested block shares the outer budget."""
    model = dspy.settings.lm
    if not isinstance(model, BoundedLM):
        if lm is None and model is None:
            raise ProgramFailure("no language model is set: pass lm= or set MEMORY_LM")
        model = BoundedLM(lm or model, limits)
    # DSPy's default adapter asks again in JSON and repairs what comes back, which hides a broken reply.
    with dspy.context(lm=model, adapter=dspy.ChatAdapter(use_json_adapter_fallback=False)):
        try:
            yield model
        except DSPyError as error:
            raise failure_from(error) from error


@contextmanager
def unrecorded(lm: dspy.BaseLM, limits: Limits) -> Iterator[None]:
    """As `bounded`, with a fresh budget, and with no prompt kept where a purge could not reach it."""
    with dspy.context(lm=None, disable_history=True, trace=None), bounded(lm.copy(cache=False), limits):
        yield


def _within(seconds: float, call: Callable[[], Response]) -> Response:
    """A socket's time-out is per read, so only another thread can hold a slow reply to a deadline."""
    outcome: Future[Response] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise ProgramFailure(TIMED_OUT) from None
    except DSPyError:
        raise
    except Exception as error:
        raise failure_from(error) from error


def _whole(response: Response) -> Response:
    if response.finish_reason == "length":
        raise ProgramFailure("the language model's reply was cut off")
    parts = response.message.parts
    if response.finish_reason == "content_filter" or any(isinstance(part, RefusalPart) for part in parts):
        raise ProgramFailure("the language model refused")
    return response


def _estimate(system: object, messages: Iterable[Message]) -> int:
    texts = [getattr(part, "text", "") for message in messages for part in message.parts]
    return len("".join([str(system or ""), *texts]).encode(errors="replace")) // CHARACTERS_PER_TOKEN
