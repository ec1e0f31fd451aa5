"""`manager.repository`."""

from __future__ import annotations

import os

from graph.errors import InvalidInput, NotFound
from graph.namespace import Progress
from graph.validation import Location, checked
from memory.repository import trusting
from memory.repository.following import follow
from memory.repository.ledger import Ledger
from memory.repository.results import TrustReport, Waiting
from memory.repository.survey import Survey
from memory.repository.worktree import Worktree
from memory.tiers.long_term import LongTermMemory

Folder = str | os.PathLike[str]


class Repository:
    """A repository's instruction files and policy file, as rules of this namespace.

    Each call takes any folder of the checkout.
    """

    def __init__(self, long_term: LongTermMemory) -> None:
        self._long_term, self._namespace = long_term, long_term.namespace

    def trust(self, folder: Folder = ".", *, progress: Progress | None = None) -> TrustReport:
        """Put the files into force as they now stand, and retire the rules that they no longer have.

        >>> [rule.text for rule in mem.repository.trust().rules if rule.status == "enforced"]
        """
        return trusting.trust(self._long_term, _checkout(folder), progress)

    def withdraw(self, folder: Folder = ".") -> TrustReport:
        """Retire all that came from the files, and follow them no longer. Raises `NotFound`."""
        checkout = _checkout(folder)
        if report := trusting.withdraw(self._namespace, checkout):
            return report
        raise self._not_trusted(checkout)

    def refresh(self, folder: Folder = ".") -> list[Waiting]:
        """Put new rules into force, as the hooks do, and give the changes that wait for `trust`.

        Raises `NotFound` if the checkout is not trusted, and `InvalidInput` after a file that can't be read.
        """
        checkout = _checkout(folder)
        if not self.ledger(checkout):
            raise self._not_trusted(checkout)
        survey = Survey.of(checkout.real, (), walk=True)
        follow(self._long_term, checkout, survey)
        if survey.problems:
            raise InvalidInput(f"The other files were taken in, but not {'; '.join(survey.problems)}")
        return self.waiting(folder)

    def waiting(self, folder: Folder | None = None) -> list[Waiting]:
        """The rules that an edit would have loosened, as of the last hook or `refresh`: here, or anywhere."""
        key = None if folder is None else _checkout(folder).key
        with self._namespace.read() as view:
            return [each for ledger in Ledger.all(view) for each in ledger.waiting(view, key)]

    def ledger(self, checkout: Worktree) -> Ledger | None:
        """None unless the user has trusted this checkout, or another worktree of its repository."""
        with self._namespace.read() as view:
            ledger = Ledger.of(view, self._namespace, checkout)
        return ledger if ledger.trusts(checkout) else None

    def _not_trusted(self, checkout: Worktree) -> NotFound:
        return NotFound(f"{checkout.top} is not trusted in the namespace {self._namespace.name}.")


def _checkout(folder: Folder) -> Worktree:
    path = checked("folder", folder, Location)
    if not os.path.isdir(path):  # noqa: PTH112 - it raises no error
        raise InvalidInput(f"folder: {path} is not a folder")
    return Worktree.holding(path)
