"""Reading a chat message in the OpenAI, Anthropic, LangChain or LlamaIndex shape as plain turns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import groupby
from typing import Any, Literal

from graph.errors import InvalidInput
from graph.language.encoded import without_encoded
from graph.records import Authority, Memory
from graph.validation import Name, Text, checked
from memory.tiers import blocks
from memory.tiers.blocks import Block, Part, as_block, kind_of, part_of
from memory.tiers.fence import without_context

TurnRole = Literal["user", "assistant", "tool", "system"]

DETAILS = "turn"
NO_OUTPUT = "(no output)"

# Role names, from the message formats that the providers publish.
_ROLES: dict[str, TurnRole] = {
    **dict.fromkeys(("user", "human", "user.message"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "chatbot", "agent.message"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer", "system.message"), "system"),
}
_ANY_ROLE = ("message", "chat", "agent_message")
"""Types of message whose role may be any word. One that is not known is another agent's name."""
_STREAM_EVENTS = ("response.", "message_start", "message_delta", "message_stop", "content_block_")
_BESIDE_CONTENT = ("tool_calls", "function_call", "tool_call_id", "name", "refusal", "audio", "tool_outputs")
_AUTHORITIES = {"user": Authority.USER, "tool": Authority.TOOL}


@dataclass(frozen=True, slots=True)
class Turn:
    """What one party said."""

    role: TurnRole
    text: str
    name: str | None = None
    calls: dict[str, str] = field(default_factory=dict)
    """The tools that it calls, by the id of each call."""
    call_id: str | None = None
    """For a tool's result: the call that it answers."""
    failed: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)
    """Those of each call, by its id. A result may bring its own, under an empty id."""
    unknown: tuple[str, ...] = ()
    """The types of its parts that no reader knows. Each is a placeholder in the text."""
    result: object = None
    """What a tool returned, where the text only tells of it."""
    is_final: bool = False
    """A coding agent's report at the end of its turn, which the next session's hand-off quotes."""

    @property
    def authority(self) -> Authority:
        """A system prompt has the agent's: it often quotes documents, and the user didn't say it."""
        return _AUTHORITIES.get(self.role, Authority.AGENT)

    def details(self) -> dict[str, Any]:
        """The stored form of `details["turn"]`."""
        known = {"role": self.role, "calls": self.calls, "call_id": self.call_id, "failed": self.failed}
        return {key: value for key, value in (known | {"final": self.is_final}).items() if value}


def role_of(memory: Memory) -> TurnRole | None:
    """The role of an observed turn. Any other memory has none."""
    return _ROLES.get(memory.details.get(DETAILS, {}).get("role"))


def turns_of(message: object) -> list[Turn]:
    """A message's words and calls, and each tool result as a turn of its own. Context blocks are left out.

    The list is empty when the message holds only recalled context or a model's private reasoning.
    """
    turns = [turn for fields in _messages(message) for turn in _read(fields)]
    for turn in turns:
        checked("message.content", turn.text, Text)
    return turns


def is_blank(message: object) -> bool:
    """Whether a message has no content, call or result. `turns_of` refuses such a one."""
    return all(
        _role(fields) not in (None, "tool") and not _own_blocks(fields) for fields in _messages(message)
    )


def _messages(message: object) -> list[Block]:
    """A whole response stands for the messages in it."""
    fields = _fields(message)
    if fields.get("object") == "response" and isinstance(fields.get("output"), list):
        return [_as_message(_fields(item)) for item in fields["output"] if not is_blank(item)]
    if fields.get("object") == "chat.completion" and isinstance(fields.get("choices"), list):
        return [_fields(_fields(choice).get("message")) for choice in fields["choices"][:1]]
    return [_as_message(fields)]


def _fields(message: object) -> Block:
    fields = as_block(message)
    if not isinstance(fields, Mapping):
        raise InvalidInput(f"message: must be a dict with role and content, not {type(message).__name__}")
    # LangChain and LlamaIndex keep here what they have no field for, and calls that could not be parsed.
    extras = fields.get("additional_kwargs")
    if not isinstance(extras, Mapping) or fields.get("invalid_tool_calls"):
        return fields
    return {
        **fields,
        **{key: extras[key] for key in _BESIDE_CONTENT if key in extras and not fields.get(key)},
    }


def _as_message(fields: Block) -> Block:
    """An item of OpenAI's Responses API is a message with one block."""
    kind = _message_type(fields) or ("item_reference" if fields.keys() - {"type"} == {"id"} else "")
    if kind.startswith(_STREAM_EVENTS) or fields.get("object") == "chat.completion.chunk":
        raise InvalidInput("message: is one event of a stream. Observe the finished message or item.")
    is_message = kind in (*_ROLES, *_ANY_ROLE, "") or ("role" in fields and kind != "additional_tools")
    return (
        fields
        if is_message
        else {"role": "assistant", "content": [{**fields, "type": kind_of(fields) or kind}]}
    )


def _message_type(fields: Block) -> str:
    """That of LangChain's `AIMessageChunk` is `ai`, as a whole message's is."""
    return kind_of({"type": fields.get("type")}).removesuffix("MessageChunk").lower()


def _role_name(fields: Block) -> str:
    role = fields.get("role", _message_type(fields))
    return str(role.value if isinstance(role, Enum) else role)


def _role(fields: Block) -> TurnRole | None:
    role = _ROLES.get(_role_name(fields).lower())
    return role or ("assistant" if _message_type(fields) in _ANY_ROLE else None)


def _read(fields: Block) -> list[Turn]:
    role = _role(fields)
    if role is None:
        raise InvalidInput("message.role: must be user, assistant, tool or system")
    if role == "tool":
        return [_result(fields)]
    parts = _own_blocks(fields)
    if not parts:
        raise InvalidInput("message.content: must not be empty")
    if role == "user":  # its results answer the message before, and its words are one turn
        parts.sort(key=lambda block: part_of(block) is not Part.RESULT)
    other = fields.get("author") if _message_type(fields) == "agent_message" else fields.get("role")
    other = None if _role_name(fields).lower() in _ROLES else other
    name = _name(fields.get("name") or other)
    turns: list[Turn] = []
    for are_results, group in groupby(parts, key=lambda block: part_of(block) is Part.RESULT):
        run = list(group)
        turns += map(_result, run) if are_results else _spoken(role, name, run)
    return [replace(turn, is_final=True) for turn in turns] if fields.get("is_final") is True else turns


def _own_blocks(fields: Block) -> list[Block]:
    content = blocks.blocks_of(fields.get("content") or fields.get("blocks") or fields.get("refusal"))
    if not _message_type(fields) and not all(map(kind_of, content)):  # it is in no SDK's shape
        raise InvalidInput("message.content: each block must have a type, such as text")
    if isinstance(audio := as_block(fields.get("audio")), Mapping):
        content.append({"type": "audio", "transcript": None if content else audio.get("transcript")})
    content = [*blocks.blocks_of(fields.get("tool_outputs")), *content]
    content += [{"type": "invalid_tool_call"}] if fields.get("invalid_tool_calls") else []
    return _with_calls(content, _listed_calls(fields))


def _listed_calls(fields: Block) -> list[Block]:
    calls = fields.get("tool_calls") or fields.get("function_call") or []
    listed: list[Block] = []
    for call in map(as_block, calls if isinstance(calls, list | tuple) else [calls]):
        function = (
            as_block(call.get("function") or call.get("custom") or call)
            if isinstance(call, Mapping)
            else None
        )
        if not isinstance(function, Mapping):
            raise InvalidInput("message.tool_calls: must be a list of dicts, each with a tool's name")
        listed.append({**function, "id": call.get("id") or call.get("tool_id"), "type": "tool_call"})
    return listed


def _with_calls(content: list[Block], listed: list[Block]) -> list[Block]:
    """LangChain gives a call both in the content and beside it. After a stream, only the second is whole."""
    ids = [blocks.call_of(call)[0] for call in listed]
    return [
        block for block in content if part_of(block) is not Part.CALL or blocks.call_of(block)[0] not in ids
    ] + listed


def _spoken(role: TurnRole, name: str | None, parts: list[Block]) -> Iterator[Turn]:
    """Words and calls, up to and after each call that holds its own result."""
    start = 0
    for end, block in enumerate(parts, 1):
        result = blocks.own_result(block) if part_of(block) is Part.CALL else None
        if result or end == len(parts):
            turn, start = _words(role, name, parts[start:end]), end
            if turn.text:
                yield turn
            if result:
                call_id, tool = [*turn.calls.items()][-1]
                yield replace(_result(result), name=tool, call_id=call_id)


def _words(role: TurnRole, name: str | None, parts: list[Block]) -> Turn:
    calls: dict[str, str] = {}
    given: dict[str, Any] = {}
    lines = [blocks.words_of(block) for block in parts if part_of(block) is not Part.CALL]
    for id, named, arguments in (blocks.call_of(block) for block in parts if part_of(block) is Part.CALL):
        tool = _name(named) or "tool"
        key = str(id or f"{tool}#{len(calls)}")
        if key not in calls:
            calls[key], given[key] = tool, arguments
            lines.append(f"Called {tool}({blocks.as_text(arguments)})")
    unknown = tuple(kind_of(block) or "unknown" for block in parts if part_of(block) is Part.UNKNOWN)
    return Turn(role, _kept("\n".join(filter(None, lines))), name, calls, arguments=given, unknown=unknown)


def _result(fields: Block) -> Turn:
    call_id = blocks.answered_call(fields)
    # A search that the provider ran has no id that its call shares, so the two are paired by name.
    name = "tool_search" if kind_of(fields) == "tool_search_output" else _name(fields.get("name"))
    own = {"": fields["arguments"]} if fields.get("arguments") is not None else {}
    text = _kept(blocks.output_of(fields)) or NO_OUTPUT
    turn = Turn("tool", text, name, {}, str(call_id) if call_id else None, blocks.has_failed(fields), own)
    return replace(turn, result=fields.get("result")) if fields.get("role") == "tool" else turn


def _name(given: object) -> str | None:
    name: str | None = checked("message.name", given or None, Name | None)
    return name


def _kept(text: str) -> str:
    return without_encoded(without_context(text)).strip()
