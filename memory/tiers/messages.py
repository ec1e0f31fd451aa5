"""Reading a chat message in the OpenAI, Anthropic or LangChain shape as plain turns."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from graph.errors import InvalidInput
from graph.records import Authority, Memory
from graph.validation import Name, Text, checked
from memory.tiers.fence import without_context

TurnRole = Literal["user", "assistant", "tool", "system"]
Block = Mapping[str, Any]

DETAILS = "turn"
NO_OUTPUT = "(no output)"

# Role and block names, from the message formats that the three providers publish.
_ROLES: dict[str, TurnRole] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_TEXT_BLOCKS = ("text", "input_text", "output_text", "refusal")
_PRIVATE_BLOCKS = ("thinking", "redacted_thinking", "reasoning")
_CALL_SUFFIXES = ("tool_use", "tool_call", "function_call")
_RESULT_SUFFIXES = ("tool_result", "_call_output")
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

    @property
    def authority(self) -> Authority:
        """A system prompt has the agent's: it often quotes documents, and the user didn't say it."""
        return _AUTHORITIES.get(self.role, Authority.AGENT)

    def details(self) -> dict[str, Any]:
        """The stored form of `details["turn"]`."""
        known = {"role": self.role, "calls": self.calls, "call_id": self.call_id, "failed": self.failed}
        return {key: value for key, value in known.items() if value}


def role_of(memory: Memory) -> TurnRole | None:
    """The role of an observed turn. Any other memory has none."""
    return _ROLES.get(memory.details.get(DETAILS, {}).get("role"))


def turns_of(message: object) -> list[Turn]:
    """Each tool result in a message, then its author's own words. Context blocks are left out.

    The list is empty when the message holds only recalled context or a model's private reasoning.
    """
    turns = _read(_fields(message))
    for turn in turns:
        checked("message.content", turn.text, Text)
    return turns


def is_blank(message: object) -> bool:
    """Whether a message has no content, call or result. `turns_of` refuses such a one."""
    fields = _fields(message)
    if _ROLES.get(str(fields.get("role", _kind(fields))).lower()) in (None, "tool"):
        return False
    return not _own_blocks(fields)


def _read(fields: Block) -> list[Turn]:
    kind = _kind(fields)
    if "role" not in fields and kind.endswith(_CALL_SUFFIXES + _RESULT_SUFFIXES + _PRIVATE_BLOCKS):
        fields = {"role": "assistant", "content": [fields]}  # an item of OpenAI's Responses API
    role = _ROLES.get(str(fields.get("role", kind)).lower())
    if role is None:
        raise InvalidInput("message.role: must be user, assistant, tool or system")
    if role == "tool":
        return [_result(fields)]

    blocks = _own_blocks(fields)
    if not blocks:
        raise InvalidInput("message.content: must not be empty")
    results = [_result(block) for block in blocks if _kind(block).endswith(_RESULT_SUFFIXES)]
    own = [block for block in blocks if not _kind(block).endswith(_RESULT_SUFFIXES)]
    words = _words(role, _name(fields), own)
    return [*results, words] if words.text else results


def _own_blocks(fields: Block) -> list[Block]:
    return _blocks(fields.get("content") or fields.get("refusal")) + _listed_calls(fields)


def _fields(message: object) -> Block:
    if isinstance(message, BaseModel):
        return message.model_dump(exclude_none=True)
    if not isinstance(message, Mapping):
        raise InvalidInput(f"message: must be a dict with role and content, not {type(message).__name__}")
    return message


def _kind(block: Block) -> str:
    return str(block.get("type", "text" if "text" in block else ""))


def _name(fields: Block) -> str | None:
    name: str | None = checked("message.name", fields.get("name") or None, Name | None)
    return name


def _blocks(content: object) -> list[Block]:
    if content is None or isinstance(content, str):
        return [{"text": content}] if content and not content.isspace() else []
    parts = content if isinstance(content, list | tuple) else [content]
    if not all(isinstance(part, str | Mapping | BaseModel) for part in parts):
        raise InvalidInput("message.content: must be text, or a list of content blocks")
    return [{"text": part} if isinstance(part, str) else _fields(part) for part in parts]


def _listed_calls(fields: Block) -> list[Block]:
    calls = fields.get("tool_calls") or fields.get("function_call") or []
    blocks: list[Block] = []
    for call in calls if isinstance(calls, list | tuple) else [calls]:
        function = call.get("function", call.get("custom", call)) if isinstance(call, Mapping) else None
        if not isinstance(function, Mapping):
            raise InvalidInput("message.tool_calls: must be a list of dicts, each with a tool's name")
        blocks.append({**function, "id": call.get("id"), "type": "tool_call"})
    return blocks


def _words(role: TurnRole, name: str | None, blocks: list[Block]) -> Turn:
    calls: dict[str, str] = {}
    given: dict[str, Any] = {}
    lines = list(_prose([block for block in blocks if not _kind(block).endswith(_CALL_SUFFIXES)]))
    for block in blocks:
        if not _kind(block).endswith(_CALL_SUFFIXES):
            continue
        tool = _name(block) or "tool"
        key = str(block.get("call_id") or block.get("id") or f"{tool}#{len(calls)}")
        if key not in calls:  # LangChain lists a call both in the content and beside it
            calls[key] = tool
            given[key] = next((block[k] for k in ("input", "arguments", "args") if k in block), "")
            lines.append(f"Called {tool}({_as_text(given[key])})")
    return Turn(role, without_context("\n".join(lines)).strip(), name, calls, arguments=given)


def _prose(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        kind = _kind(block)
        if kind in _TEXT_BLOCKS:
            text = block.get("text", block.get("refusal"))
            if not isinstance(text, str):
                raise InvalidInput("message.content: a text block must hold text")
            yield text
        elif not kind.replace("_", "").replace("-", "").isalnum():
            raise InvalidInput("message.content: each block must have a type, such as text")
        elif kind not in _PRIVATE_BLOCKS:
            yield f"[{kind}]"  # an image or a file: neither its bytes nor its words are the speaker's


def _result(fields: Block) -> Turn:
    output = fields.get("content", fields.get("output"))
    parts = output if isinstance(output, list) and output else [output]
    text = without_context("\n".join(map(_output_text, parts))).strip()
    call_id = fields.get("tool_call_id") or fields.get("tool_use_id") or fields.get("call_id")
    failed = bool(fields.get("is_error")) or fields.get("status") == "error"
    own = {"": fields["arguments"]} if fields.get("arguments") is not None else {}
    return Turn("tool", text or NO_OUTPUT, _name(fields), {}, call_id and str(call_id), failed, own)


def _output_text(part: object) -> str:
    if isinstance(part, Mapping):
        if part.get("type") in _TEXT_BLOCKS and isinstance(part.get("text"), str):
            return str(part["text"])
        if part.get("type") in ("image", "image_url", "input_image", "audio"):
            return f"[{part['type']}]"
    return _as_text(part)


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError):
        raise InvalidInput("message.content: a tool's arguments and output must be text or JSON") from None
