"""Pinned questions, and their present answers."""

from graph.records import Authority
from graph.validation import Name, Request
from memory.interfaces.calls import Removed
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by
from memory.questions import PinnedQuestion
from memory.questions.pins import PinnedText

router = api_router("questions")


class NewPin(Request):
    question: PinnedText
    authority: Authority | None = None
    """The default is the key's."""


@router.get("/questions")
def list_questions(mem: ReadAccess) -> list[PinnedQuestion]:
    """The pinned questions with their present answers, oldest first."""
    return mem.questions.list()


@router.post("/questions")
def pin_question(body: NewPin, mem: WriteAccess, key: CurrentKey) -> PinnedQuestion:
    """Pin a question, so that each context shows its answer."""
    return mem.questions.pin(**written_by(key, body))


@router.delete("/questions/{id}")
def unpin_question(id: Name, mem: WriteAccess, key: CurrentKey, purge: bool = False) -> Removed:
    """Remove a pin. `purge` also wipes its question from the store's files."""
    mem.questions.unpin(id, purge=purge, authority=key.authority)
    return Removed(removed=1)
