"""A model server that follows a script, in any dialect.

A dialect is a module in `dialects/` with two functions:
- `tools_in(request)`: the names of the tools that a request offers.
- `respond(path, request, step)`: a dict to send as JSON, a list of server-sent events, or None for a 404.
  An event is `(name or None, dict or text)`. A GET has the request `{}`.
"""

import json
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import ModuleType

ASIDE = "OK"
"""The answer to a request outside the script, such as for a session's title."""


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:20]}")


Step = Call | str


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers `tool` gets the next step. `heard[n]` is all the text that step n answered."""

    def __init__(self, dialect: ModuleType, tool: str, log: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.dialect, self.tool, self.log = dialect, tool, log
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps: list[Step] = []
        self.heard: list[str] = []
        self.lock = threading.Condition()
        self.held: tuple[str, int] | None = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def script(self, *steps: Step) -> None:
        self.steps, self.heard = list(steps), []

    def hold(self, call: Call, until: int) -> None:
        """Keep whoever made this call waiting until so many steps are taken. A subagent may run beside it."""
        self.held = call.id, until

    def answer(self, path: str, request: dict) -> dict | list | None:
        with self.lock:
            if (held := self.held) and held[0] in json.dumps(request):
                self.lock.wait_for(lambda: len(self.heard) >= held[1], timeout=60)
                self.held = None
            with self.log.open("a") as log:
                print(json.dumps({"path": path, "request": request}), file=log)
            scripted = bool(self.steps) and self.tool in self.dialect.tools_in(request)
            response = self.dialect.respond(path, request, self.steps[0] if scripted else ASIDE)
            if scripted and response is not None:
                self.steps.pop(0)
                self.heard.append("\n".join(_texts(request)))
                self.lock.notify_all()
            return response


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        response = self.server.answer(self.path.partition("?")[0], json.loads(self._body() or "{}"))
        streams = isinstance(response, list)
        body = (
            "".join(_event(*each) for each in response) if streams else json.dumps(response or {})
        ).encode()
        self.send_response(404 if response is None else 200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def _body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def log_message(self, *arguments: object) -> None:
        """The requests have a log of their own."""


def _event(name: str | None, data: dict | str) -> str:
    heading = f"event: {name}\n" if name else ""
    return f"{heading}data: {data if isinstance(data, str) else json.dumps(data)}\n\n"


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
