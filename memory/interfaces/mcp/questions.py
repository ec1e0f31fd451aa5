"""The tools for pinned questions."""

from typing import Annotated

from pydantic import Field

from graph.validation import Name
from memory.interfaces.calls import Removed
from memory.interfaces.mcp.caller import authority, reader, writer
from memory.interfaces.mcp.results import PinnedAnswer, PinnedAnswers
from memory.questions.pins import PinnedText


def pin_question(question: Annotated[PinnedText, Field(description="The whole question.")]) -> PinnedAnswer:
    """Pin a question that keeps coming up, such as "Who is on call?". Each `context` then has its answer."""
    return PinnedAnswer.of(writer().questions.pin(question, authority=authority()))


def pinned_questions() -> PinnedAnswers:
    """List the pinned questions, each with its present answer and the evidence."""
    return PinnedAnswers(questions=[PinnedAnswer.of(each) for each in reader().questions.list()])


def unpin_question(
    id: Annotated[Name, Field(description="The pin's id, from `pinned_questions`.")],
) -> Removed:
    """Remove a pinned question. Only the user can remove one that they pinned."""
    writer().questions.unpin(id, authority=authority())
    return Removed(removed=1)
