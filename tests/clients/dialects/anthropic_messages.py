"""Anthropic's Messages API."""

import json
import uuid

from tests.clients.model import Call, Step


def tools_in(request: dict) -> list[str]:
    return [tool.get("name") for tool in request.get("tools") or ()]


def respond(path: str, request: dict, step: Step) -> dict | list | None:
    if not path.endswith("/messages"):
        return None
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": step.id, "name": step.tool, "input": step.arguments}
        opening = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, opening = {"type": "text", "text": step}, {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step}
    stop = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "usage": usage}
    message["model"] = request["model"]
    if not request.get("stream"):
        return message | {"content": [block]} | stop
    events = {
        "message_start": {"message": message | {"content": [], "stop_reason": None}},
        "content_block_start": {"index": 0, "content_block": opening},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": stop, "usage": usage},
        "message_stop": {},
    }
    return [(name, {"type": name} | fields) for name, fields in events.items()]
