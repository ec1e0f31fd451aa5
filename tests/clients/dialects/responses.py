"""OpenAI's Responses API. A call whose arguments are only `input` goes to a tool that takes free text."""

import json
import uuid

from tests.clients.model import Call, Step


def tools_in(request: dict) -> list[str]:
    return [tool.get("name") for tool in request.get("tools") or ()]


def respond(path: str, request: dict, step: Step) -> dict | list | None:
    if not path.endswith("/responses") or not request:
        return None
    item = {"id": f"item_{uuid.uuid4().hex}", **_item(step)}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    response = {"id": f"resp_{uuid.uuid4().hex}", "status": "completed", "output": [item], "usage": usage}
    events = {
        "response.created": {"response": {"id": response["id"]}},
        "response.output_item.done": {"output_index": 0, "item": item},
        "response.completed": {"response": response},
    }
    return [(name, {"type": name} | fields) for name, fields in events.items()]


def _item(step: Step) -> dict:
    if not isinstance(step, Call):
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    namespace, _, name = step.tool.rpartition(".")
    call = {"call_id": step.id, "name": name} | ({"namespace": namespace} if namespace else {})
    if list(step.arguments) == ["input"]:
        return call | {"type": "custom_tool_call", **step.arguments}
    return call | {"type": "function_call", "arguments": json.dumps(step.arguments)}
