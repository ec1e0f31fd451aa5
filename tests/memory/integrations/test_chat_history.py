"""`MemoryChatHistory` under LangChain's own runnable."""

import asyncio

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables.history import RunnableWithMessageHistory

from memory import InvalidInput
from memory.integrations.langchain import MemoryChatHistory


async def read_async(chunks):
    return [chunk async for chunk in chunks]


WAYS = {
    "invoke": lambda chain, *given: chain.invoke(*given),
    "stream": lambda chain, *given: list(chain.stream(*given)),
    "astream": lambda chain, *given: asyncio.run(read_async(chain.astream(*given))),
}


@pytest.mark.filterwarnings("ignore:RunnableWithMessageHistory is deprecated")
@pytest.mark.parametrize("with_prompt", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_each_question_and_reply_is_stored_once(space, way, with_prompt):
    model, keys = FakeListChatModel(responses=["Good morning.", "Goodbye."]), {}
    if with_prompt:
        model = ChatPromptTemplate([("placeholder", "{history}"), ("user", "{question}")]) | model
        keys = {"input_messages_key": "question", "history_messages_key": "history"}
    chain = RunnableWithMessageHistory(model, lambda session_id: MemoryChatHistory(space, session_id), **keys)
    for text in ("Hello.", "I must go."):
        given = {"question": text} if with_prompt else [HumanMessage(text)]
        WAYS[way](chain, given, {"configurable": {"session_id": "s"}})
    stored = [(each.type, each.content) for each in MemoryChatHistory(space, "s").messages]
    assert stored == [
        ("human", "Hello."),
        ("ai", "Good morning."),
        ("human", "I must go."),
        ("ai", "Goodbye."),
    ]


def test_a_bad_reply_stores_nothing_of_its_exchange(space):
    with pytest.raises(InvalidInput, match="NUL"):
        MemoryChatHistory(space, "s").add_messages([HumanMessage("Hello."), AIMessage("Go\0od.")])
    assert space.list() == []
