"""Telegram's Bot API, as much of it as a chat needs."""

import itertools
import json
import queue
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BOT = {"id": 99, "is_bot": True, "first_name": "Bot", "username": "scripted_bot"}


class ScriptedTelegram(ThreadingHTTPServer):
    """`sent` is the text of each message from the bot. A chat with a negative id is a group."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.updates, self.ids, self.sent = queue.Queue(), itertools.count(1), []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def say(self, sender: int, chat: int, text: str, **fields: object) -> None:
        self.say_at_once(sender, chat, {"text": text, **fields})

    def say_at_once(self, sender: int, chat: int, *contents: dict) -> None:
        person = {"id": sender, "is_bot": False, "first_name": f"Person {sender}"}
        messages = [self._message(chat) | {"from": person} | content for content in contents]
        self.updates.put([{"update_id": each["message_id"], "message": each} for each in messages])

    def answer(self, method: str, request: dict) -> object:
        if method == "getUpdates":
            try:
                return self.updates.get(timeout=1)
            except queue.Empty:
                return []
        if "text" in request and "chat_id" in request:
            self.sent.append(request["text"])
            return self._message(int(request["chat_id"]))
        return {"getMe": BOT, "getWebhookInfo": {"url": ""}}.get(method, True)

    def _message(self, chat: int) -> dict:
        place = {"id": chat, "type": "private" if chat > 0 else "group"}
        return {"message_id": next(self.ids), "date": int(time.time()), "chat": place}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        result = self.server.answer(self.path.partition("?")[0].rpartition("/")[2], request)
        body = json.dumps({"ok": True, "result": result}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(BrokenPipeError):  # a gateway that stops leaves its poll behind
            self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *arguments: object) -> None:
        """The gateway's log has them."""
