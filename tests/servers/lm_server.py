"""A local OpenAI-style chat server that gives scripted replies, so that tests use a real `dspy.LM`."""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Reply:
    content: str | None = None
    finish_reason: str = "stop"
    refusal: str | None = None
    status: int = 200
    tokens: int = 100
    hangs: bool = False
    error: dict | None = None


def fields(**outputs):
    """Output fields, written as DSPy's chat format asks."""
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in outputs.items()}
    return (
        "".join(f"[[ ## {name} ## ]]\n{text}\n\n" for name, text in texts.items()) + "[[ ## completed ## ]]"
    )


class LMServer(ThreadingHTTPServer):
    """Gives `replies` in order, and repeats the last. One is text, a `Reply` or a function of the prompt."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = [Reply(status=500)]
        self.requests = []
        self.closing = threading.Event()

    def script(self, *replies):
        self.replies = list(replies)
        self.requests.clear()

    def lm(self, name="openai/scripted", **options):
        import dspy

        options = {"cache": False} | options
        return dspy.LM(name, model_type="chat", api_base=self.url, api_key="none", **options)

    @property
    def prompts(self):
        """The last message of each request."""
        return [request["messages"][-1]["content"] for request in self.requests]

    def next_reply(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request["messages"][-1]["content"]) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = self.server.next_reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if reply.hangs:
            self.server.closing.wait()
            return
        shape = _claude_message if self.path.endswith("/messages") else _completion
        body = json.dumps(
            shape(reply) if reply.status == 200 else {"error": reply.error or {"message": "No."}}
        ).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        """Keep the tests' output quiet."""


def _completion(reply):
    message = {"role": "assistant", "content": reply.content, "refusal": reply.refusal}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        "usage": {"prompt_tokens": reply.tokens - 1, "completion_tokens": 1, "total_tokens": reply.tokens},
    }


def _claude_message(reply):
    return {
        "id": "scripted",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [{"type": "text", "text": reply.content}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": reply.tokens - 1, "output_tokens": 1},
    }


@pytest.fixture
def lm_server(monkeypatch):
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "true")  # or DSPy downloads a list of prices
    with LMServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def shown(prompt):
    """The lines of a prompt's memories."""
    return json.loads(prompt.split("[[ ## memories ## ]]\n")[1].splitlines()[0])


def number_of(words, prompt):
    """The number under which a prompt shows the memory that has these words."""
    return int(re.search(rf"\[(\d+)\] \([^\[]*{re.escape(words)}", prompt)[1])


def answers(text, *sources):
    """A reply that cites the memories with these words, wherever the prompt has put them."""
    return lambda prompt: fields(answer=text, citations=[number_of(words, prompt) for words in sources])
