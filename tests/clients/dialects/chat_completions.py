"""OpenAI's chat completions API."""

import json
import uuid

from tests.clients.model import Call, Step


def tools_in(request: dict) -> list[str]:
    return [tool[tool["type"]]["name"] for tool in request.get("tools") or ()]


def respond(path: str, request: dict, step: Step) -> dict | list | None:
    if not path.endswith("/chat/completions"):
        return None
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": step.id, "type": "function", "function": function}
        message, reason = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    else:
        message, reason = {"role": "assistant", "content": step}, "stop"
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": request["model"]}
    usage = {"usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}}
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return head | {"object": "chat.completion", "choices": [choice]} | usage
    head["object"] = "chat.completion.chunk"
    return [
        (None, head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]}),
        (None, head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]} | usage),
        (None, "[DONE]"),
    ]
