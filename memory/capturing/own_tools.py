"""Telling the memory's MCP tools from others, by the name under which an agent calls them.

Each agent joins a server's name to its tool's in its own way: `mcp__S__T`, `mcp_S_T`, `S_T`, `S-T`, `S/T`.
The user chooses the server's name, and a plugin adds a prefix to it.
"""

from __future__ import annotations

SERVER_NAME = "coherent-memory"
GEMINI_ARGUMENT = "wait_for_previous"
"""Gemini CLI adds it to every tool, for its own scheduling, and passes it on."""

# This repeats the MCP server's tools and their required arguments, whose module is too heavy for a hook.
TOOLS: dict[str, tuple[str, ...]] = {
    "remember": ("text",),
    "recall": ("query",),
    "context": (),
    "check_action": ("action",),
    "rules_to_enforce": (),
    "add_policy": ("rule_id", "breach", "blocks", "allows"),
    "reason": ("question",),
    "pin_question": ("question",),
    "pinned_questions": (),
    "unpin_question": ("id",),
    "explain": ("id",),
    "graph": (),
    "facts": (),
    "reach": ("relation",),
    "relate": ("subject", "relation", "object"),
    "set_kind": ("name", "kind"),
    "define_relation": ("relation",),
    "undefine_relation": ("relation",),
    "goals": (),
    "add_goal": ("text",),
    "update_goal": ("id",),
    "conflicts": (),
    "resolve_conflict": ("keep", "retire"),
    "forget": ("ids",),
}

_JOINERS = str.maketrans("-./:", "____")


def is_own(tool: str) -> bool:
    """Surely ours, since the server has our name. Only such a call may go unchecked."""
    ours = "_" + SERVER_NAME.translate(_JOINERS)
    return any(f"_{server}".endswith(ours) for server, _ in _readings(tool))


def may_be_own(tool: str, arguments: object) -> bool:
    """Shaped like one of ours, on a server of any name. Keeping it could bring back what was forgotten."""
    given = set(arguments) if isinstance(arguments, dict) else set()
    return is_own(tool) or any(given.issuperset(TOOLS[name]) for _, name in _readings(tool))


def _readings(tool: str) -> list[tuple[str, str]]:
    """The ways to read a name as a server's and one of our tools'. Only `__` leaves no doubt."""
    plain = tool.translate(_JOINERS)
    joiner = "__" if "__" in plain else "_"
    return [(plain.removesuffix(joiner + name), name) for name in TOOLS if plain.endswith(joiner + name)]
