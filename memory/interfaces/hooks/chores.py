"""`memory hook status | namespace | stop-server`, which are for people rather than agents."""

from __future__ import annotations

import argparse

from memory.capturing import spool
from memory.interfaces.cli.terminal import print_json, say
from memory.interfaces.hooks import launcher, options
from memory.interfaces.hooks.places import Places


def do_chore(arguments: argparse.Namespace) -> None:
    places = Places(options.store_of(arguments))
    facts: dict[str, object]
    if arguments.event == "stop-server":
        facts = {"stopped": launcher.stop(places)}
        text = "Stopped the hooks' server." if facts["stopped"] else "No server was running."
    elif arguments.event == "namespace":
        text = options.namespace_of(arguments)
        facts = {"namespace": text}
    else:
        facts = _status(places, options.namespace_of(arguments))
        text = "\n".join(f"{name}: {'not running' if fact is None else fact}" for name, fact in facts.items())
    if arguments.json:
        print_json(facts)
    else:
        say(text)


def _status(places: Places, namespace: str) -> dict[str, object]:
    return {
        "store": places.store,
        "namespace": namespace,
        "server": launcher.server_id(places),
        "waiting": sum(len(spool.waiting(places.store, kind)) for kind in spool.KINDS),
        "failed": spool.count_set_aside(places.store),
        "log": places.log,
    }
