"""Following trusted checkouts in a long-lived process. While nothing changes, a look is a few `stat`s."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from graph.errors import Error
from memory.repository.following import follow
from memory.repository.ledger import Ledger
from memory.repository.results import Waiting
from memory.repository.survey import Survey
from memory.repository.tree import Tree, with_parents
from memory.repository.worktree import Worktree
from memory.tiers.long_term import LongTermMemory

log = logging.getLogger("memory")


class Sight(NamedTuple):
    survey: Survey | None
    """The latest reading of the files, whose new rules may not be in force yet."""
    is_behind: bool
    news: list[Waiting]
    """What has begun to wait since the last look that was not behind."""
    problems: list[str]
    """Those that no look has given before."""


@dataclass
class _Watch:
    survey: Survey | None = None
    followed_since: datetime | None = None
    """The trust under which `survey` was taken in. None until it has been."""
    work: Future[None] | None = None
    news: list[Waiting] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)


class Watcher:
    """Safe to share between threads. Close it before the store."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(thread_name_prefix="memory-repository")
        self._lock = threading.Lock()
        self._watches: dict[tuple[str, str], _Watch] = {}

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def look(
        self,
        long_term: LongTermMemory,
        checkout: Worktree,
        ledger: Ledger,
        *,
        near: Iterable[str] = (),
        walk: bool = False,
        patience: float,
    ) -> Sight:
        """Take in any edits, and wait that many seconds for it.

        A nested file binds only what touches its folder. So it is enough to look for new ones around the
        paths in `near`, and to `walk` now and then.
        """
        deadline, tree = time.monotonic() + patience, Tree(checkout.real)
        around = {folder for path in near for folder in with_parents(path)}
        folders = {*ledger.folders, *filter(tree.instructs_in, around)}
        watch = self._watches.setdefault((long_term.namespace.name, checkout.key), _Watch())
        is_own_work = False
        while not is_own_work:
            with self._lock:
                if watch.work is None or watch.work.done():
                    if not (walk or _is_stale(watch, ledger, folders)):
                        break
                    watch.work = self._pool.submit(
                        _catch_up, watch, long_term, checkout, ledger, folders, walk
                    )
                    is_own_work = True
                work = watch.work
            if not wait([work], max(deadline - time.monotonic(), 0)).done:
                return Sight(watch.survey, True, [], [])
        with self._lock:
            problems = [each for each in watch.problems if walk or each not in watch.told]
            news, watch.news, watch.told = watch.news, [], watch.problems
            return Sight(watch.survey, watch.followed_since is None, news, problems)


def _is_stale(watch: _Watch, ledger: Ledger, folders: set[str]) -> bool:
    if watch.survey is None or watch.followed_since != ledger.trusted_at:
        return True
    return not folders <= watch.survey.folders or watch.survey.tree.has_changed()


def _catch_up(
    watch: _Watch,
    long_term: LongTermMemory,
    checkout: Worktree,
    ledger: Ledger,
    folders: set[str],
    walk: bool,
) -> None:
    """No file may keep the stored rules from being checked, so a failure is only reported."""
    watch.followed_since = None
    try:
        known = watch.survey.folders if watch.survey and not walk else ()
        watch.survey = survey = Survey.of(checkout.real, {*folders, *known}, walk=walk)
        watch.news += follow(long_term, checkout, survey)
        watch.problems, watch.followed_since = survey.problems, ledger.trusted_at
    except Exception as error:  # noqa: BLE001
        # Another library's message may quote a file, and a purge doesn't reach the log.
        cause = str(error) if isinstance(error, Error) else type(error).__name__
        log.error("The files of %s were not taken in: %s", checkout.top, cause)
        watch.problems = [cause]
