"""LangChain, LlamaIndex, DSPy's ReAct and asyncio, each with the real package."""

import asyncio

import dspy
import pytest
from dspy.utils import DummyLM
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool

from memory import AsyncMemoryManager, Error, MemoryManager, PermissionDenied
from memory.extras import needs_extra
from memory.integrations import langchain, llamaindex
from memory.integrations.tools import memory_tools


@pytest.fixture
def gate(mem):
    mem.remember("Bo has a cat.")
    return mem.remember("The gate is green.", metadata={"site": 1}).id


def test_the_langchain_retriever_works_in_a_chain(mem, gate):
    chain = langchain.MemoryRetriever(manager=mem, k=1) | (lambda documents: documents[0])
    document = chain.invoke("What colour is the gate?")
    assert (document.id, document.page_content, document.metadata["site"]) == (gate, "The gate is green.", 1)


def test_the_chat_history_keeps_a_sessions_turns_in_order(mem):
    history = langchain.MemoryChatHistory(mem, "s")
    history.add_user_message("Hello there.")
    history.add_message(FakeListChatModel(responses=["Good morning."]).invoke(history.messages))
    turns = [(type(message), message.content) for message in langchain.MemoryChatHistory(mem, "s").messages]
    assert turns == [(HumanMessage, "Hello there."), (AIMessage, "Good morning.")]
    history.clear()
    assert history.messages == []


def test_the_llamaindex_retriever_gives_scored_nodes(mem, gate):
    (found,) = asyncio.run(llamaindex.MemoryRetriever(mem, k=1).aretrieve("What colour is the gate?"))
    assert (found.node_id, found.text, 0 < found.score <= 1) == (gate, "The gate is green.", True)


def test_react_calls_the_plain_tools(mem, gate):
    calls = [
        {"name": "recall", "args": {"query": "gate", "k": 1}},
        {"name": "submit", "args": {"answer": "Green."}},
    ]
    steps = [{"next_thought": "Next.", "tool_calls": {"tool_calls": [call]}} for call in calls]
    adapter = dspy.JSONAdapter()
    with dspy.context(lm=DummyLM(steps, adapter=adapter), adapter=adapter):
        result = dspy.ReAct("question -> answer", tools=memory_tools(mem))(question="Which colour?")
    assert result.answer == "Green."
    assert "The gate is green." in str(result.history)


def test_the_tools_can_add_a_rule_and_not_lift_it(mem):
    tools = {function.__name__: tool(function) for function in memory_tools(mem)}
    tools["remember"].invoke({"text": "Never force-push to main."})
    assert tools["check_action"].invoke({"action": "git push -f origin main"}).startswith("block")
    with pytest.raises(PermissionDenied):
        tools["forget"].invoke({"memory_id": mem.list()[0].id})


def test_the_async_manager_awaits_the_same_calls(store):
    async def main():
        async with AsyncMemoryManager(store) as root:
            mem = root.scope("ana")
            await asyncio.gather(mem.remember("The gate is green."), mem.goals.add("Paint the fence"))
            return (await mem.recall("gate", k=1))[0].text, (await mem.goals.next()).text

    assert asyncio.run(main()) == ("The gate is green.", "Paint the fence")
    unwrapped = {name for name in set(dir(MemoryManager)) - set(dir(AsyncMemoryManager)) if name[0] != "_"}
    assert unwrapped == {"background", "export", "guard", "meta_memory", "rulebook", "short_term"}


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(Error, match=r"pip install '\.\[pdf\]'"), needs_extra("pdf"):
        import not_installed  # noqa: F401
