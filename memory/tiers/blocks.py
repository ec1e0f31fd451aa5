"""The parts of a message, under the names that OpenAI, Anthropic, LangChain and LlamaIndex give them."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from pydantic import BaseModel

from graph.errors import InvalidInput
from meta.actions.built_in import RESULT_KEYS, built_in_call, is_built_in

Block = Mapping[str, Any]


class Part(Enum):
    TEXT = auto()
    CALL = auto()
    RESULT = auto()
    PRIVATE = auto()
    """A model's reasoning, or a mark for the framework. Nothing is stored."""
    OPAQUE = auto()
    """Only its type is stored: neither its bytes nor its words are the speaker's."""
    UNKNOWN = auto()


_MEDIA = """image image_url image_file input_image computer_screenshot audio input_audio output_audio video
    input_video_reference"""
_PARTS = {
    kind: part
    for part, kinds in {
        Part.TEXT: "text input_text output_text incomplete_text refusal",
        Part.RESULT: "program_output tool_search_output",
        Part.PRIVATE: """thinking redacted_thinking incomplete_thinking reasoning reasoning_text summary_text
            cache cachePoint remove""",
        Part.OPAQUE: f"""{_MEDIA} file input_file document text-plain search_result citable citation
            container_upload compaction compaction_trigger encrypted_content item_reference
            invalid_tool_call incomplete_tool_use incomplete_server_tool_use incomplete_mcp_tool_use
            non_standard redacted content_part_buffer_reference
            additional_tools tool_addition tool_removal mcp_list_tools mcp_tool_listing mcp_approval_request
            mcp_approval_response computer_use_approval_request computer_use_approval_request_result
            configuration_update current_time_reminder reasoning_deadline fallback""",
    }.items()
    for kind in kinds.split()
}
_CALL_SUFFIXES = ("tool_use", "_call", "tool_call_chunk")
_RESULT_SUFFIXES = ("tool_result", "_call_output")
_ARGUMENT_KEYS = ("input", "arguments", "args", "tool_kwargs")
_ANSWERED_KEYS = ("tool_call_id", "tool_use_id", "call_id", "mcp_tool_use_id", "custom_tool_use_id")
_FAILED = ("error", "failed", "incomplete")
_TYPE = re.compile(r"[\w.:/-]{1,80}")


def as_block(value: object) -> Any:
    """An SDK's object as a dict. Pydantic would warn of one whose type is newer than the SDK."""
    return value.model_dump(exclude_none=True, warnings=False) if isinstance(value, BaseModel) else value


def kind_of(block: Block) -> str:
    kind = block.get("type") or block.get("block_type")
    if kind is None and ("text" in block or "cachePoint" in block):
        return "text" if "text" in block else "cachePoint"
    return kind if isinstance(kind, str) and _TYPE.fullmatch(kind) else ""


def part_of(block: Block) -> Part:
    kind = kind_of(block)
    if kind in _PARTS:
        return _PARTS[kind]
    if kind.endswith(_CALL_SUFFIXES) or is_built_in(kind):
        return Part.CALL
    return Part.RESULT if kind.endswith(_RESULT_SUFFIXES) else Part.UNKNOWN


def blocks_of(content: object) -> list[Block]:
    if content is None or isinstance(content, str):
        return [{"text": content}] if content and not content.isspace() else []
    parts = content if isinstance(content, list | tuple) else [content]
    blocks = [{"text": part} if isinstance(part, str) else as_block(part) for part in parts]
    if not all(isinstance(block, Mapping) for block in blocks):
        raise InvalidInput("message.content: must be text, or a list of content blocks")
    return list(map(_unwrapped, blocks))


def words_of(block: Block) -> str:
    """What a block that is no call or result adds to its speaker's turn."""
    kind, part = kind_of(block), part_of(block)
    if part is Part.TEXT:
        text = block.get("text", block.get("refusal"))
        if isinstance(text, Mapping):  # OpenAI's Assistants API gives it with its annotations
            text = text.get("value")
        if not isinstance(text, str):
            raise InvalidInput("message.content: a text block must hold text")
        return text
    if kind.endswith("audio") and isinstance(spoken := block.get("transcript"), str) and spoken.strip():
        return spoken
    return "" if part is Part.PRIVATE else f"[{kind or 'unknown'}]"


def call_of(block: Block) -> tuple[object, object, Any]:
    """The id of a call, its tool's name and its arguments."""
    id = block.get("call_id") or block.get("tool_call_id") or block.get("id")
    if "name" not in block and "type" in block and is_built_in(kind_of(block)):
        return id, *built_in_call(block)
    given = next((block[key] for key in _ARGUMENT_KEYS if key in block), "")
    # LangChain leaves the arguments of a streamed Anthropic call as text, beside an empty `input`.
    return id, block.get("name", block.get("tool_name")), given or block.get("partial_json", given)


def own_result(call: Block) -> Block | None:
    """The result inside the item of a tool that the provider ran, once it has finished."""
    kind = kind_of(call)
    if call.get("call_id") or kind == "tool_search_call" or not (kind == "mcp_call" or is_built_in(kind)):
        return None
    found = {key: call[key] for key in RESULT_KEYS if call.get(key) is not None}
    if isinstance(action := call.get("action"), Mapping) and action.get("sources"):
        found.setdefault("results", action["sources"])
    status = call.get("status")
    if status not in ("completed", *_FAILED) and (status or not found):
        return None
    if kind == "image_generation_call" and "result" in found:
        found["result"] = "[image]"
    output = next(iter(found.values())) if len(found) == 1 and "exit_code" not in found else found or None
    failed = status in _FAILED or bool(found.get("error") or found.get("exit_code"))
    return {"output": output, "is_error": failed}


def answered_call(result: Block) -> object:
    """The id of the call that a result answers."""
    id = next(filter(None, map(result.get, _ANSWERED_KEYS)), None)
    return id or (result.get("id") if kind_of(result) == "local_shell_call_output" else None)


def output_of(result: Block) -> str:
    keys = ("content", "blocks", "output", "result", "tools", "error")
    output = next((result[key] for key in keys if result.get(key) is not None), None)
    parts = output if isinstance(output, list | tuple) and output else [output]
    return "\n".join(_output_text(as_block(part)) for part in parts)


def has_failed(result: Block) -> bool:
    """By a flag, or by what a built-in tool reports. What a program's own tool returns is only data."""
    if result.get("is_error") or result.get("status") in _FAILED or result.get("error"):
        return True
    kind = kind_of(result)
    if kind == "shell_call_output":
        outputs = map(as_block, result["output"]) if isinstance(result.get("output"), list | tuple) else ()
        outcomes = (as_block(each.get("outcome")) for each in outputs if isinstance(each, Mapping))
        return any(isinstance(each, Mapping) and each.get("exit_code") != 0 for each in outcomes)
    report = as_block(result.get("content"))
    if kind.endswith("_tool_result") and isinstance(report, Mapping):
        return kind_of(report).endswith("_error") or bool(report.get("return_code"))
    return False


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False, default=_as_json)
    except (TypeError, ValueError, RecursionError):
        raise InvalidInput("message.content: a tool's arguments and output must be text or JSON") from None


def _as_json(value: object) -> object:
    if isinstance(value, bytes | bytearray | memoryview):
        return f"[{len(value):,} bytes]"
    return as_block(value) if isinstance(value, BaseModel) else str(value)


def _output_text(part: object) -> str:
    if isinstance(part, Mapping):
        if (
            part_of(part) is Part.TEXT
            and {"type", "block_type"} & part.keys()
            and isinstance(part.get("text"), str)
        ):
            return str(part["text"])
        if kind_of(part) in _MEDIA.split():
            return f"[{kind_of(part)}]"
    return as_text(part)


def _unwrapped(block: Block) -> Block:
    """LangChain wraps a provider's block for which it has no type of its own."""
    inner = block.get("value")
    return (
        inner if kind_of(block) == "non_standard" and isinstance(inner, Mapping) and kind_of(inner) else block
    )
