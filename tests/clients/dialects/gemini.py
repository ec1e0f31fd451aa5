"""Google's Gemini API."""

from tests.clients.model import Call, Step


def tools_in(request: dict) -> list[str]:
    return [
        each["name"] for tool in request.get("tools") or () for each in tool.get("functionDeclarations", ())
    ]


def respond(path: str, request: dict, step: Step) -> dict | list | None:
    is_call = isinstance(step, Call)
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if is_call else {"text": step}
    response = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
    }
    return {"generateContent": response, "streamGenerateContent": [(None, response)]}.get(
        path.rpartition(":")[2]
    )
