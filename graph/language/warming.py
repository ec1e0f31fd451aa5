"""Loading models on another thread, ahead of their use."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Literal, TypeAlias

from graph.errors import ModelUnavailable
from graph.language import background
from graph.language.fetch import model_status
from graph.language.models import DEFAULT_EMBEDDER, Models

log = logging.getLogger("memory")

Role: TypeAlias = Literal["embedder", "reader", "parser", "rule_judge"]

FOR_WRITES: tuple[Role, ...] = ("embedder", "reader", "parser")
"""The parser is last, since loading it holds the interpreter's lock."""
HEAD_START_SECONDS = 0.5
"""The request that started a server has the interpreter to itself for this long."""

_SAMPLE = "The build passed."
_USES: dict[Role, Callable[[Models], object]] = {
    "embedder": lambda models: models.embed_query(_SAMPLE),
    "reader": lambda models: models.load_tagger(),
    "parser": lambda models: models.parse([_SAMPLE]),
    "rule_judge": lambda models: models.judge_actions([(_SAMPLE, _SAMPLE)]),
}


def start_loading(models: Models, *roles: Literal["embedder", "reader"]) -> None:
    """Load these on another core, while a command that needs them goes on importing.

    Only those on disk: a download must stay in the thread that Ctrl-C interrupts.
    """

    def load() -> None:
        status = model_status(models)
        for role in roles:
            with suppress(ModelUnavailable):  # the command meets the same failure, and reports it
                if status[role].startswith("ready"):
                    _USES[role](models)

    if models.thread_count > 1 and models.embedder == DEFAULT_EMBEDDER:  # PyTorch would hold the interpreter
        background.start(load, in_background=True)


class _Loader:
    def __init__(self, models: Models) -> None:
        self._models, self._stopped = models, threading.Event()
        self._loads: dict[Role, Future[None]] = {}
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=background.WARMING)
        self._thread.submit(self._stopped.wait, HEAD_START_SECONDS)

    def ask(self, role: Role) -> None:
        earlier = self._loads.get(role)
        if not self._stopped.is_set() and (earlier is None or earlier.done()):
            self._loads[role] = self._thread.submit(self._load, role, is_retry=earlier is not None)

    def _load(self, role: Role, *, is_retry: bool) -> None:
        try:
            _USES[role](self._models)
        except ModelUnavailable as error:
            log.log(logging.DEBUG if is_retry else logging.WARNING, "%s", error)

    def stop(self) -> None:
        self._stopped.set()
        self._thread.shutdown(wait=False, cancel_futures=True)


_servers: dict[Models, _Loader] = {}


@contextmanager
def behind_a_server(models: Models, *roles: Role) -> Iterator[None]:
    """Load these in turn. Within the block, work that can do without a model doesn't wait for one."""
    loader = _servers[models] = _Loader(models)
    try:
        for role in roles:
            loader.ask(role)
        yield
    finally:
        del _servers[models]
        loader.stop()


def is_on_its_way(models: Models, role: Literal["embedder", "rule_judge"]) -> bool:
    """Whether this is a server that has yet to load that model. It then loads behind the caller."""
    loader = _servers.get(models)
    if loader is None or (models.has_embedder if role == "embedder" else models.has_rule_judge):
        return False
    loader.ask(role)
    return True
