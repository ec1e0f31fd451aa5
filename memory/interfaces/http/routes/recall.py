"""Asking. These take POST, which keeps a question out of URLs and logs, and a read key may call them."""

from memory.answering import Question, Topic
from memory.interfaces.calls import Limit, PromptContext, Recalled
from memory.interfaces.http.access import ReadAccess, api_router
from memory.requests import Recall
from memory.tiers.context import ContextRequest
from reasoning.answer import Answer

router = api_router("recall")


class BoundedRecall(Recall):
    k: Limit = 5


class BoundedQuestion(Question):
    k: Limit = 5
    """The most memories to give as evidence."""


@router.post("/recall")
def recall(body: BoundedRecall, mem: ReadAccess) -> Recalled:
    """The current memories that best answer a query. With a read key, nothing is reinforced."""
    return Recalled(hits=mem.recall(**dict(body)))


@router.post("/context")
def get_context(body: ContextRequest, mem: ReadAccess) -> PromptContext:
    """Prompt-ready text within a budget of tokens: rules, goals, the profile, recent turns and recall."""
    return PromptContext(text=mem.context(**dict(body)))


@router.post("/reason")
def reason(body: BoundedQuestion, mem: ReadAccess) -> Answer:
    """Answer a question that may take several memories, with the evidence and the hops between it."""
    return mem.reason(**dict(body))


@router.post("/synthesize")
def synthesize(body: Topic, mem: ReadAccess) -> Answer:
    """Sum up what is known about a topic or a period, and what changed."""
    return mem.synthesize(**dict(body))
