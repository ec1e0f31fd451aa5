"""`memory serve`."""

from __future__ import annotations

import ipaddress
import sys
from typing import TYPE_CHECKING

from graph.errors import InvalidInput
from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, say

if TYPE_CHECKING:
    from memory.interfaces.http import Options

DEFAULT_PORT = 8765
PORTS = range(65536)


def add_commands(commands: Commands) -> None:
    parser = commands.add("serve", serve, "serve the HTTP API, and MCP at /mcp")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, help="0 takes a free one (default: %(default)s)"
    )
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="server processes (default: 1)")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a name that clients reach it by"
    )
    parser.add_argument(
        "--rate", type=float, metavar="N", help="requests a second for each key; 0 for no limit"
    )
    parser.add_argument("--max-body-bytes", type=int, metavar="N", help="the largest request")


def serve(arguments: Arguments) -> None:
    from graph.language.warming import FOR_WRITES, behind_a_server
    from memory.interfaces.http import announced, create_app, listen, url_of
    from memory.interfaces.http import serve as serve_here
    from memory.interfaces.http.workers import supervise
    from memory.interfaces.keys import Keys

    options = _options(arguments)
    with listen(arguments.port, arguments.host) as listener, open_manager(arguments) as mem:
        store, url = mem.settings.store, url_of(listener)
        keys = Keys(store)
        keys.owner_token()
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            say("Other machines can connect, in plain HTTP: put a TLS proxy in front.", error=True)
            say("Give each name that they reach this server by with --allow-host.", error=True)
        with announced(store, url):
            if arguments.json:
                print_json({"url": url, "token_file": keys.token_file})
            else:
                say(f"Serving {store} at {url}\nThe admin token is in {keys.token_file}")
            sys.stdout.flush()
            if arguments.workers == 1:
                app = create_app(mem, keys, options)
                with behind_a_server(mem.settings.models, *FOR_WRITES):
                    serve_here(app, listener)
            else:
                mem.close()
                supervise(store, mem.namespace, options, listener, arguments.workers)


def check_port(port: int) -> None:
    if port not in PORTS:
        raise InvalidInput(f"--port: must be from 0 to {PORTS[-1]}")


def _options(arguments: Arguments) -> Options:
    from memory.interfaces.http import Options

    if arguments.workers < 1:
        raise InvalidInput("--workers: must be at least 1")
    check_port(arguments.port)
    if not arguments.host.strip():
        raise InvalidInput("--host: must be an address, such as 127.0.0.1")
    bound = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    named = [] if arguments.host in ("0.0.0.0", "::") else [bound]
    limits = {"rate": arguments.rate, "max_body_bytes": arguments.max_body_bytes}
    return Options.of(
        allowed_hosts=[*arguments.allow_host, *named],
        **{name: value for name, value in limits.items() if value is not None},
    )
