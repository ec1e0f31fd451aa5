"""`memory studio`."""

from __future__ import annotations

import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from graph.errors import NotFound
from memory.interfaces.cli.commands.serve import check_port
from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, say

if TYPE_CHECKING:
    from memory.interfaces.keys import Keys


def add_commands(commands: Commands) -> None:
    parser = commands.add("studio", studio, "see and correct the memory in a browser")
    parser.add_argument("--port", type=int, default=0, help="a port on loopback (default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the link")


def studio(arguments: Arguments) -> None:
    check_port(arguments.port)

    from memory.interfaces.http import listen, serve, url_of
    from memory.interfaces.keys import Keys
    from memory.interfaces.studio import create_studio

    with listen(arguments.port) as listener, open_manager(arguments) as mem:
        keys = Keys(mem.settings.store)
        app = create_studio(mem, keys)
        with _token_for_this_run(keys) as token:
            link = f"{url_of(listener)}/#key={token}"  # a browser never sends the fragment
            if arguments.json:
                print_json({"url": link})
            else:
                say(f"Studio is at {link}\nThe link holds a key, which ends when you stop this with Ctrl+C.")
            sys.stdout.flush()
            if not arguments.no_browser:
                # Opening waits for some browsers to exit, and they wait for this server.
                threading.Thread(target=_open, args=(link,), daemon=True).start()
            serve(app, listener)


@contextmanager
def _token_for_this_run(keys: Keys) -> Iterator[str]:
    """The link outlives the run in the terminal and the browser's history, so its key must not."""
    token, key = keys.create(f"studio-{secrets.token_hex(4)}", role="admin")
    try:
        yield token
    finally:
        with suppress(NotFound):  # its owner revoked it first
            keys.revoke(key.id)


def _open(link: str) -> None:
    import webbrowser

    if not webbrowser.open(link):
        say("No browser could be started. Open the link in one.", error=True)
