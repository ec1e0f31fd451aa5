"""One hook's calls to the warm server, within one deadline.

It is HTTP over a Unix socket in the store, which no other user can take over as they could a port.
The request is written by hand, because importing `http.client` would double a hook's start-up time.
"""

from __future__ import annotations

import json
import os
import socket
import time

from graph.errors import Error
from memory.capturing.captures import Json
from memory.interfaces.hooks import launcher
from memory.interfaces.hooks.places import Places

_NOT_UNDERSTOOD = (400, 404, 422)


class ServerLink:
    """`deadline` is a reading of `time.monotonic`. Every failure is an `Error` that tells its cause."""

    def __init__(self, places: Places, namespace: str, deadline: float) -> None:
        self.places, self.namespace, self.deadline = places, namespace, deadline

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def post(self, route: str, body: Json, *, wait_for_start: bool = True) -> Json:
        """Call /v1/hooks/ROUTE, starting the server if there is none, or replacing an outdated one."""
        if not hasattr(socket, "AF_UNIX"):
            raise Error("hooks need Unix sockets, which this system's Python lacks")
        try:
            status, answer = self._exchange(route, body, wait_for_start)
            if status in _NOT_UNDERSTOOD and launcher.dismiss_outdated(self.places):
                status, answer = self._exchange(route, body, wait_for_start)
        except TimeoutError:
            raise Error("the memory server is starting or busy, and did not answer in time") from None
        except ConnectionError:
            raise Error(f"the memory server stopped, and {self.places.log} may say why") from None
        except OSError as error:
            raise Error(f"the memory server can't be reached: {error}") from error
        if status != 200:
            raise Error(f"the memory server answered {status}: {answer.get('detail')}")
        return answer

    def _exchange(self, route: str, body: Json, wait_for_start: bool) -> tuple[int, Json]:
        with self._connected(wait_for_start) as connection:
            request = self._request(route, json.dumps(body).encode())
            connection.settimeout(self.seconds_left())
            connection.sendall(request)
            return _status_and_body(self._response(connection))

    def _connected(self, wait_for_start: bool) -> socket.socket:
        connection = self._try_connecting()
        if connection is not None:
            return connection
        launcher.start(self.places)
        if not wait_for_start:
            raise TimeoutError
        while (connection := self._try_connecting()) is None:  # the last server is still on its way out
            time.sleep(launcher.POLL_SECONDS)
            launcher.start(self.places)
        return connection

    def _try_connecting(self) -> socket.socket | None:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(self.seconds_left())
            if self.places.socket.lstat().st_uid != os.getuid():
                raise PermissionError(f"{self.places.socket} belongs to another user")
            with launcher.address_of(self.places.socket) as address:
                connection.connect(address)
        except OSError as error:
            connection.close()
            if isinstance(error, FileNotFoundError | ConnectionRefusedError | BlockingIOError):
                return None
            raise
        return connection

    def _request(self, route: str, body: bytes) -> bytes:
        namespace = "".join(f"%{byte:02X}" for byte in self.namespace.encode())
        lines = (
            f"POST /v1/hooks/{route}?namespace={namespace} HTTP/1.0",
            "Host: localhost",
            f"Authorization: Bearer {self._token()}",
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
        )
        return "\r\n".join(lines).encode() + b"\r\n\r\n" + body

    def _token(self) -> str:
        """A store's first server makes the token as it starts."""
        while not self.places.token.exists():
            if not launcher.is_running(self.places):
                raise ConnectionError
            time.sleep(min(launcher.POLL_SECONDS, self.seconds_left()))
        return self.places.token.read_text(encoding="utf-8").strip()

    def _response(self, connection: socket.socket) -> bytes:
        parts: list[bytes] = []
        while not parts or parts[-1]:
            connection.settimeout(self.seconds_left())
            parts.append(connection.recv(65536))
        return b"".join(parts)


def _status_and_body(response: bytes) -> tuple[int, Json]:
    head, _, content = response.partition(b"\r\n\r\n")
    try:
        return int(head.split()[1]), dict(json.loads(content))
    except (IndexError, TypeError, ValueError):
        raise ConnectionError from None
