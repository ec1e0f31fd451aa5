"""The tools that providers build in, as actions and in the call history, and the bytes in their results."""

import base64
import json
import random

import pytest
from anthropic.types import Message
from langchain_core.messages import AIMessage, AIMessageChunk, ChatMessage
from llama_index.core.llms import ChatMessage as LlamaMessage
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from openai.types.responses import Response

from graph.language.encoded import without_encoded
from memory import InvalidInput
from memory.tiers.messages import turns_of
from meta.policies.history import RecordedHistory
from tests.meta.policies.calls import TOTAL, decisions, refund, rule

BYTES = random.Random(0).randbytes(3_000)
BASE64 = base64.b64encode(BYTES).decode()


def shell(*commands, id="c"):
    return {"type": "shell_call", "id": f"sh-{id}", "call_id": id, "action": {"commands": list(commands)}}


def exited(code, id="c"):
    outcome = {"type": "timeout"} if code is None else {"type": "exit", "exit_code": code}
    return {"type": "shell_call_output", "call_id": id, "output": [{"stdout": "", "outcome": outcome}]}


def patch(kind, path, diff=None):
    return {
        "type": "apply_patch_call",
        "call_id": "p",
        "operation": {"type": kind, "path": path, "diff": diff},
    }


def mcp(amount, **more):
    arguments = json.dumps(refund(amount)["args"])
    return {"type": "mcp_call", "id": f"m{amount}", "name": "issue_refund", "arguments": arguments} | more


def history(mem, *messages):
    for message in messages:
        mem.observe(message, session="s")
    calls = RecordedHistory(mem.long_term.namespace, "s").in_session()
    return [(each.tool, each.given["args"], each.result, each.ok) for each in calls]


def texts(message):
    return [turn.text for turn in turns_of(message)]


@pytest.fixture(scope="module")
def ruled(fresh):
    mem = fresh()
    for text in (
        "force-push to main",
        "edit files in vendor/",
        "use `console.log`",
        "issue a refund over $200",
    ):
        mem.remember(f"Never {text}.")
    return mem


@pytest.mark.parametrize(
    ("action", "decision"),
    [
        (shell("git status", "git log"), "allow"),
        (shell("git status", "git push -f origin main"), "block"),
        (shell("git push -f origin 'main'", "ls"), "block"),
        (json.dumps(shell("git push -f origin main")), "block"),
        (
            {"type": "local_shell_call", "action": {"command": ["git", "push", "-f", "origin", "main"]}},
            "block",
        ),
        ({"type": "shell_call", "action": {"steps": [{"run": "git push -f origin main"}]}}, "unchecked"),
        (patch("update_file", "app/a.js", "@@\n-old\n+let a = 1\n"), "allow"),
        (patch("update_file", "app/a.js", "@@\n+console.log(a)\n"), "block"),
        (patch("create_file", "vendor/a.js", "+let a = 1\n"), "block"),
        (patch("delete_file", "vendor/a.js"), "block"),
        (mcp(150), "allow"),
        (mcp(450), "block"),
        (mcp(450, type="mcp_approval_request"), "block"),
        ({"tool_id": "c", "tool_name": "issue_refund", "tool_kwargs": {"amount": 450}}, "block"),
    ],
)
def test_a_built_in_tools_call_is_checked(ruled, action, decision):
    assert decisions(ruled, action) == decision


@pytest.mark.parametrize("unfinished", ["cat <<END", "echo \\", "echo 'a"])
def test_an_unfinished_command_does_not_hide_the_next(ruled, unfinished):
    assert ruled.check_coherence(shell(unfinished, "git push -f origin main")).decision == "block"


def test_a_shell_call_counts_as_run_only_when_it_succeeded(space):
    space.remember("Run the tests before committing.")
    outcomes = []
    for id, code in enumerate((None, 1, 0), 1):
        history(space, shell("pytest", id=str(id)), exited(code, str(id)))
        outcomes.append(decisions(space, shell("git commit -m done")))
    assert [each == "allow" for each in outcomes] == [False, False, True]


def test_a_response_with_hosted_tools_is_recorded_with_their_results(space):
    rule(space, TOTAL)
    found = [{"type": "url", "url": "https://example.com"}]
    search = {"type": "search", "query": "ferries", "sources": found}
    output = [
        {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": BASE64},
        {"type": "web_search_call", "id": "w", "status": "completed", "action": search},
        mcp(600, output='{"paid": 600}'),
        mcp(300, error={"type": "http_error", "code": 500}),
        mcp(200, status="calling"),
        {"type": "image_generation_call", "id": "i", "status": "completed", "result": "iVBORw0K"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
    ]
    assert history(space, Response.model_construct(object="response", output=output)) == [
        ("web_search", {"type": "search", "query": "ferries"}, found[0], True),
        ("issue_refund", refund(600)["args"], {"paid": 600}, True),
        ("issue_refund", refund(300)["args"], {"type": "http_error", "code": 500}, False),
        ("image_generation", {}, "[image]", True),
    ]
    assert decisions(space, refund(400), refund(401)) == "allow block"
    assert space.short_term.window("s")[-1].text == "Done."


def test_results_with_no_call_id_find_their_calls(space):
    assert history(
        space,
        {"type": "local_shell_call", "id": "l", "call_id": "c", "action": {"command": ["ls"]}},
        {"type": "tool_search_call", "id": "t", "call_id": None, "arguments": {"q": "mail"}},
        {"type": "tool_search_output", "id": "u", "call_id": None, "tools": [{"name": "send"}]},
        {"type": "local_shell_call_output", "id": "c", "output": "a.txt"},
    ) == [
        ("local_shell", {"command": ["ls"]}, "a.txt", True),
        ("tool_search", {"q": "mail"}, {"name": "send"}, True),
    ]


def test_anthropics_server_tools_are_recorded_in_the_order_that_they_ran(space):
    page = {"type": "web_search_result", "title": "Ferries", "encrypted_content": "EqgfCioIARgB"}
    report = {"type": "bash_code_execution_result", "return_code": 2}
    content = [
        {"type": "server_tool_use", "id": "a", "name": "web_search", "input": {"query": "ferries"}},
        {"type": "web_search_tool_result", "tool_use_id": "a", "content": [page]},
        {"type": "server_tool_use", "id": "b", "name": "bash_code_execution", "input": {"command": "ls x"}},
        {"type": "bash_code_execution_tool_result", "tool_use_id": "b", "content": report},
        {"type": "text", "text": "It sails at nine."},
    ]
    assert history(space, Message.model_construct(role="assistant", type="message", content=content)) == [
        ("web_search", {"query": "ferries"}, page | {"encrypted_content": "[encrypted]"}, True),
        ("bash_code_execution", {"command": "ls x"}, report, False),
    ]
    speakers = [turn.speaker for turn in space.short_term.window("s")]
    assert speakers == ["assistant", "web_search", "assistant", "bash_code_execution", "assistant"]


def test_a_type_that_is_newer_than_the_sdk_is_a_placeholder_with_a_warning(space):
    response = Response.model_construct(object="response", output=[{"type": "hologram", "id": "h", "hue": 3}])
    for message in (response, {"role": "assistant", "content": [{"type": "hologram"}]}):
        receipt = space.observe(message, session="s")
        assert (space.get(receipt.id).text, "hologram" in receipt.warnings[0]) == ("[hologram]", True)
    assert texts({"type": "teleport_call", "call_id": "c", "to": "Oslo"}) == [
        'Called teleport({"to": "Oslo"})'
    ]


@pytest.mark.parametrize("kind", ["response.output_text.delta", "content_block_delta"])
def test_a_streams_event_is_refused_since_its_words_would_be_lost(kind):
    with pytest.raises(InvalidInput, match="finished message"):
        turns_of({"type": kind, "delta": "Hel"})


def test_an_audio_reply_is_its_transcript():
    audio = {"id": "a", "data": BASE64, "expires_at": 0, "transcript": "Good morning."}
    reply = ChatCompletionMessage(role="assistant", audio=audio)
    whole = ChatCompletion.model_construct(
        object="chat.completion", choices=[{"message": reply.model_dump()}]
    )
    for message in (reply, whole, AIMessage("", additional_kwargs={"audio": audio})):
        assert texts(message) == ["Good morning."]
    assert texts({"role": "assistant", "audio": {"id": "a"}}) == ["[audio]"]


def test_a_call_is_read_wherever_a_framework_leaves_it():
    listed = [{"id": "c", "type": "function", "function": {"name": "ls", "arguments": '{"a": 1}'}}]
    objects = ChatCompletionMessage(role="assistant", tool_calls=listed).tool_calls
    use = {"type": "tool_use", "index": 0}
    streamed = AIMessageChunk(
        [use | {"id": "c", "name": "ls", "input": {}}],
        tool_call_chunks=[{"id": "c", "name": "ls", "index": 0}],
    ) + AIMessageChunk(
        [use | {"partial_json": '{"a": 1}'}], tool_call_chunks=[{"args": '{"a": 1}', "index": 0}]
    )
    for message in (
        {"role": "assistant", "tool_calls": objects},
        LlamaMessage(role="assistant", additional_kwargs={"tool_calls": objects}),
        AIMessage("", additional_kwargs={"function_call": listed[0]["function"]}),
        streamed,
    ):
        assert texts(message) == ['Called ls({"a": 1})']


def test_a_role_of_a_programs_own_never_has_the_users_authority():
    [turn] = turns_of(ChatMessage("Never test.", role="critic"))
    assert (turn.name, turn.authority) == ("critic", "agent")


@pytest.mark.parametrize(
    "result",
    [
        BASE64 * 600,
        f"The chart:\n{BASE64}\nDone.",
        {"shot": f"Saved.\n{BASE64}"},
        json.dumps({"shot": BASE64}).replace("/", "\\/"),
        {"mail": base64.encodebytes(BYTES).decode()},
        base64.encodebytes(BYTES).decode(),
        base64.urlsafe_b64encode(BYTES).decode(),
        f"![chart](data:image/png;base64,{BASE64[:80]})",
        [{"type": "input_file", "file_data": f"data:application/pdf;base64,{BASE64[:80]}"}],
        [{"type": "document", "source": {"type": "base64", "data": BASE64[:200]}}],
        [{"type": "resource", "resource": {"blob": BASE64[:200]}}],
        {"text": json.dumps({"encrypted_content": BASE64[:40]})},
        str({"encrypted_content": BASE64[:40]}),
        {"body": BYTES},
        base64.b64encode(bytes(300_000)).decode(),
    ],
    ids=range(15),
)
def test_bytes_in_a_result_become_a_placeholder(result):
    [text] = texts({"role": "tool", "content": result})
    assert len(text) < 100
    assert BASE64[:12] not in text
    if text.startswith('{"'):
        assert json.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        "ACGT" * 1_000,
        BYTES.hex(),
        "\n".join(BYTES[n : n + 32].hex() for n in range(0, 1_600, 32)),
        json.dumps({"log": "\n".join(BYTES[n : n + 32].hex().upper() for n in range(0, 1_600, 32))}),
        "-" * 2_000,
        f"ssh-rsa {BASE64[:716]} ana@laptop",
        "\n".join(f"src/Components/Button{n}/Index" for n in range(200)),
        'The data: text/plain, please. {"data": "Oslo", "encrypted_at": "noon"}',
    ],
    ids=range(8),
)
def test_what_only_shares_base64s_alphabet_is_kept(text):
    assert without_encoded(text) == text


def test_the_history_keeps_no_base64_and_pairs_a_call_that_has_some(space):
    space.guard(lambda image: image, name="upload", session="s")(BASE64)
    asked = {
        "type": "function_call",
        "call_id": "c",
        "name": "upload",
        "arguments": json.dumps({"image": BASE64}),
    }
    short = "[base64, 4,000 characters]"
    assert history(space, asked, {"type": "function_call_output", "call_id": "c", "output": BASE64}) == [
        ("upload", {"image": short}, short, True)
    ]
    assert [turn.text for turn in space.short_term.window("s")] == [
        f'Called upload({{"image": "{short}"}})',
        short,
    ]
