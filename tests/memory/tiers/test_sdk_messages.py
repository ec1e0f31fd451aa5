"""Every message, item and block that the SDKs declare. A new type fails here until it is listed."""

import inspect
import warnings

import pytest
from anthropic import types as anthropic
from anthropic.types import beta as anthropic_beta
from anthropic.types.beta import sessions
from langchain_core import messages as langchain
from llama_index.core.base.llms import types as llamaindex
from openai.types import beta, chat, conversations, live, realtime, responses
from openai.types.beta import threads

from memory.tiers.messages import is_blank, turns_of
from meta.actions import read_action
from tests.sdk_types import exported, is_model, members, parts_of, samples, type_of

KINDS = {
    "words": "text input_text output_text incomplete_text refusal",
    "message": "message agent_message",
    "nothing": "reasoning thinking redacted_thinking incomplete_thinking reasoning_text summary_text cache",
    "call": """function_call custom_tool_call computer_call shell_call local_shell_call apply_patch_call
        program tool_search_call clock_call video_metadata_call video_read_call multi_agent_call tool_use
        server_tool_use mcp_tool_use tool_call tool_call_chunk server_tool_call server_tool_call_chunk""",
    "hosted": """web_search_call file_search_call code_interpreter_call image_generation_call mcp_call
        computer_use_call command_execution create_subagent_call send_subagent_input_call
        resume_subagent_call wait_for_subagents_call interrupt_subagent_call close_subagent_call""",
    "result": """function_call_output custom_tool_call_output computer_call_output shell_call_output
        local_shell_call_output apply_patch_call_output program_output tool_search_output clock_call_output
        video_metadata_call_output video_read_call_output multi_agent_call_output tool_result
        web_search_tool_result web_fetch_tool_result code_execution_tool_result advisor_tool_result
        bash_code_execution_tool_result text_editor_code_execution_tool_result tool_search_tool_result
        mcp_tool_result server_tool_result""",
    "placeholder": """image image_url input_audio audio video file document text-plain search_result citable
        citation container_upload compaction compaction_trigger item_reference invalid_tool_call non_standard
        additional_tools tool_addition tool_removal mcp_list_tools mcp_tool_listing mcp_approval_request
        mcp_approval_response computer_use_approval_request computer_use_approval_request_result
        configuration_update current_time_reminder reasoning_deadline fallback image_file input_image
        input_file input_video_reference encrypted_content incomplete_tool_use incomplete_server_tool_use
        incomplete_mcp_tool_use computer_screenshot output_audio redacted content_part_buffer_reference""",
}
EXPECTED = {kind: outcome for outcome, kinds in KINDS.items() for kind in kinds.split()}


def declared(*unions):
    kinds = dict.fromkeys(member for union in unions for member in members(union))
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


def forms(kind):
    """Each sample as a dict, and as the SDK's own object where it has one."""
    for sample in samples(kind):
        yield sample, sample
        if is_model(kind):
            yield sample, kind.model_construct(**sample)


def check(sample, given, turns):
    kind = sample.get("type") or sample["block_type"]
    roles, outcome = [turn.role for turn in turns], EXPECTED[kind]
    assert not any(turn.unknown for turn in turns)
    assert not any("some-encrypted" in turn.text for turn in turns)
    match outcome:
        case "nothing":
            assert turns == []
        case "placeholder":
            text = (kind.endswith("audio") and sample.get("transcript")) or f"[{kind}]"
            assert [(turn.text, turn.authority) for turn in turns] == [(text, "agent")]
        case "words":
            assert [turn.text for turn in turns] in (["some-text"], ["some-refusal"], ["some-value"])
        case "message":
            assert len(turns) <= 1
            assert (roles == ["user"]) <= (sample.get("role") == "user")
            content = sample["content"]
            if isinstance(content, str) or content[0]["type"] in ("text", "input_text", "output_text"):
                assert turns[0].text in ("some-content", "some-text")
        case "result":
            assert roles == ["tool"]
        case "call" | "hosted":
            ((call_id, tool),) = turns[0].calls.items()
            is_over = sample.get("status") in ("completed", "failed", "incomplete")
            if outcome == "call":
                assert roles == ["assistant"]
            elif is_over:
                assert [(turn.role, turn.call_id, turn.name) for turn in turns[1:]] == [
                    ("tool", call_id, tool)
                ]
            if not kind.endswith("chunk"):
                assert read_action(given).tool == tool != "tool"


def holding(union, *kinds):
    return any(type_of(member) in kinds for member in members(union))


OPENAI = (responses, conversations, realtime, live, chat, beta, threads)
# The SDK lists a shell call's action, `exec`, among its parsed items. No response holds one there.
ITEMS = [
    member
    for union in exported(OPENAI, "Item")
    for member in members(union)
    if holding(union, "message") and type_of(member) != "exec"
]
CHAT = [*exported((chat, threads, anthropic), "Message"), *exported([anthropic_beta], "BetaMessage")]
EVENTS = exported([sessions], "MessageEvent", "ToolUseEvent", "ToolResultEvent")
MESSAGES = [kind for union in CHAT for kind in members(union)]
MESSAGES += [kind for kind in (*ITEMS, *EVENTS) if str(type_of(kind)).endswith("message")]
PARTS = [part for kind in MESSAGES for part in parts_of(kind)]
BLOCKS = [
    union
    for union in exported((*OPENAI, anthropic, anthropic_beta), "Content", "ContentPart", "ContentBlock")
    if len(members(union)) > 1 and holding(union, *KINDS["words"].split())
]


def test_the_walk_finds_the_sdks_unions():
    assert {*members(responses.ResponseOutputItem), *members(realtime.ConversationItem)} <= {*ITEMS}
    assert all(each in BLOCKS for each in (anthropic.ContentBlock, chat.ChatCompletionContentPartParam))


@declared(*ITEMS)
def test_every_openai_item_is_taken(kind):
    for sample, given in forms(kind):
        check(sample, given, turns_of(given))


@declared(*BLOCKS, *PARTS, langchain.ContentBlock, llamaindex.ContentBlock)
def test_every_content_block_is_taken(kind):
    for sample, given in forms(kind):
        with warnings.catch_warnings(action="error"):
            check(sample, given, turns_of({"role": "assistant", "content": [given]}))


@declared(*CHAT)
def test_every_chat_message_is_taken(kind):
    roles = {"developer": "system", "function": "tool"}
    for sample, given in list(forms(kind))[2:]:
        turns = turns_of(given)
        assert {turn.role for turn in turns} <= {roles.get(sample["role"], sample["role"]), "tool"}
        assert not any(turn.unknown for turn in turns)
        if isinstance(sample["content"], str):
            assert "some-content" in turns[0].text
        if sample.get("tool_calls"):
            assert turns[0].calls == {"some-id": "some-name"}


@declared(*EVENTS)
def test_every_message_of_an_anthropic_agent_session_is_taken(kind):
    for sample, given in forms(kind):
        [turn] = turns_of(given)
        speaker, _, what = sample["type"].partition(".")
        assert not turn.unknown
        if what == "message":
            assert turn.role == {"agent": "assistant"}.get(speaker, speaker)
            assert turn.text in ("some-text", f"[{sample['content'][0]['type']}]")
        elif what.endswith("tool_use"):
            assert turn.calls == {"some-id": "some-name"}
        else:
            assert (turn.role, turn.call_id.endswith("tool_use_id")) == ("tool", True)


LANGCHAIN_ROLES = {"AI": "assistant", "Human": "user", "System": "system", "Chat": "user"}
LANGCHAIN_ROLES |= {"Tool": "tool", "Function": "tool"}
LANGCHAIN = [
    kind
    for kind in (getattr(langchain, name) for name in langchain.__all__)
    if inspect.isclass(kind)
    and issubclass(kind, langchain.BaseMessage)
    and not kind.__name__.startswith("Base")
]


@pytest.mark.parametrize("kind", LANGCHAIN)
def test_every_langchain_message_and_chunk_is_taken(kind):
    if kind is langchain.RemoveMessage:
        assert turns_of(kind(id="m")) == []
        return
    needed = {"role": "user", "tool_call_id": "c", "name": "ls"}
    message = kind(content="Hello.", **{key: needed[key] for key in needed if key in kind.model_fields})
    role = LANGCHAIN_ROLES[kind.__name__.partition("Message")[0]]
    for given in (message, message.model_dump()):
        assert [(turn.role, turn.text) for turn in turns_of(given)] == [(role, "Hello.")]
    assert is_blank(message.model_copy(update={"content": ""})) == (role != "tool")


@pytest.mark.parametrize("role", llamaindex.MessageRole)
def test_every_llamaindex_role_is_taken(role):
    message = llamaindex.ChatMessage(role=role, content="Hello.", additional_kwargs={"tool_call_id": "c"})
    roles = {"developer": "system", "function": "tool", "chatbot": "assistant", "model": "assistant"}
    for given in (message, message.model_dump(mode="json")):
        [turn] = turns_of(given)
        assert (turn.role, turn.text) == (roles.get(role.value, role.value), "Hello.")
        assert turn.call_id == ("c" if turn.role == "tool" else None)
