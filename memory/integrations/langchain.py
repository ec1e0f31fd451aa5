"""A LangChain retriever and chat history."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from graph.records import Memory, MemoryType
from memory.extras import needs_extra
from memory.integrations.retrieval import hit_metadata
from memory.manager import MemoryManager
from memory.tiers.messages import is_blank, role_of, turns_of

with needs_extra("langchain"):
    from langchain_core.callbacks import CallbackManagerForRetrieverRun
    from langchain_core.chat_history import BaseChatMessageHistory
    from langchain_core.documents import Document
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
    from langchain_core.retrievers import BaseRetriever


class MemoryRetriever(BaseRetriever):
    """Recalls `k` memories as documents. `options` are further arguments of `recall`."""

    manager: MemoryManager
    k: int = 5
    options: dict[str, Any] = Field(default_factory=dict)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        hits = self.manager.recall(query, self.k, **self.options)
        return [Document(id=hit.id, page_content=hit.text, metadata=hit_metadata(hit)) for hit in hits]


class MemoryChatHistory(BaseChatMessageHistory):
    """One session's turns. Each added message is observed, so what matters in it is promoted."""

    def __init__(self, manager: MemoryManager, session: str) -> None:
        self.manager, self.session = manager, session

    @property
    def messages(self) -> list[BaseMessage]:  # type: ignore[override]  # the base class allows a property
        return [_message(turn) for turn in reversed(self._turns())]

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        said = [message.model_dump(exclude_none=True) for message in messages if not is_blank(message)]
        for each in said:  # so that a bad reply doesn't leave half of the exchange stored
            turns_of(each)
        for each in said:
            self.manager.observe(each, session=self.session)

    def clear(self) -> None:
        """Forget the session's turns, and with them whatever was derived from them alone."""
        self.manager.forget([turn.id for turn in self._turns()])

    def _turns(self) -> list[Memory]:
        return self.manager.list(session=self.session, memory_types=[MemoryType.EPISODE])


def _message(turn: Memory) -> BaseMessage:
    """Tool calls are stored as text, and a provider refuses a tool message without its call."""
    match role_of(turn):
        case "assistant":
            return AIMessage(turn.text, id=turn.id)
        case "tool":
            return AIMessage(f"Result of {turn.speaker}: {turn.text}", id=turn.id)
        case "system":
            return SystemMessage(turn.text, id=turn.id)
    return HumanMessage(turn.text, id=turn.id)
