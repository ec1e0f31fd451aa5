"""`memory keys ...`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from memory.interfaces.keys import Keys


def add_commands(commands: Commands) -> None:
    keys = Commands(
        commands.add("keys", list_keys, "list, create and revoke the server's keys"), required=False
    )
    keys.add("list", list_keys, "list the keys")
    keys.add("token", show_token, "print the owner's admin token")
    keys.add("revoke", revoke_key, "end a key at once").add_argument("key", help="its name or id")
    parser = keys.add("create", create_key, "make a key, and print its token once")
    parser.add_argument("name", help="who or what will hold it")
    parser.add_argument("--role", choices=("read", "write", "admin"), default="read", help="default: read")
    parser.add_argument(
        "--only", action="append", metavar="NAMESPACE", help="limit it to this namespace; may be repeated"
    )
    parser.add_argument(
        "--authority",
        choices=("user", "agent", "tool"),
        default="user",
        help="the highest that it writes with; an agent can't lift rules (default: user)",
    )


def list_keys(arguments: Arguments) -> None:
    keys = _keys(arguments).list()
    if arguments.json:
        print_json(keys)
        return
    rows = [
        (
            key.id,
            key.name,
            key.role,
            "" if key.role == "read" else key.authority,
            ", ".join(key.namespaces or ["(all)"]),
        )
        for key in keys
    ]
    print_table(("id", "name", "role", "writes as", "namespaces"), rows, empty="No keys yet.")


def create_key(arguments: Arguments) -> None:
    # --namespace reads as a limit too, and to ignore it would make a key for all namespaces.
    only = [*(arguments.only or []), *([] if arguments.namespace is None else [arguments.namespace])]
    token, key = _keys(arguments).create(
        arguments.name, role=arguments.role, namespaces=only or None, authority=arguments.authority
    )
    if arguments.json:
        print_json({"token": token, "key": key})
        return
    say(token)
    reach = ", ".join(key.namespaces or ["all namespaces"])
    say(f"Made the {key.role} key {key.name!r} for {reach}. Its token can't be shown again.", error=True)


def revoke_key(arguments: Arguments) -> None:
    key = _keys(arguments).revoke(arguments.key)
    if arguments.json:
        print_json(key)
    else:
        say(f"Revoked {key.name!r}.")


def show_token(arguments: Arguments) -> None:
    token = _keys(arguments).owner_token()
    if arguments.json:
        print_json({"token": token})
    else:
        say(token)


def _keys(arguments: Arguments) -> Keys:
    """Opening the store first refuses a folder that is not one."""
    from memory.interfaces.keys import Keys

    with open_manager(arguments) as mem:
        return Keys(mem.settings.store)
