"""The plugins that `memory connect` copies into agents. They run in the agent, and import nothing of ours."""

from __future__ import annotations

import json
from importlib.resources import files
from pathlib import Path

from memory.interfaces.connect.installation import MARK, Installation, OwnFile


def shipped(name: str, installation: Installation | None) -> OwnFile:
    """A copy of a script in this folder. With no installation, its removal."""
    if installation is None:
        return OwnFile(None)
    comment = "//" if name.endswith("js") else "#"
    return OwnFile(f"{comment} {MARK}\n{files(__name__).joinpath(name).read_text(encoding='utf-8')}")


def command_file(agent: str, installation: Installation | None, **more: object) -> OwnFile:
    """`command.json`, which tells a plugin how to run a hook. The event goes after the command."""
    if installation is None:
        return OwnFile(None)
    words = installation.hook_options
    settings = {
        "description": MARK,
        "command": installation.hook("--agent", agent),
        "timeout": installation.timeout,
        "on_skip": dict(zip(words[::2], words[1::2], strict=True)).get("--on-skip"),
    }
    return OwnFile(json.dumps(settings | more, indent=2) + "\n")


def javascript_hook(
    folder: Path, agent: str, installation: Installation | None, **more: object
) -> dict[Path, OwnFile]:
    """The two files with which a plugin can `import { hook } from "./hook.mjs"`."""
    return {
        folder / "command.json": command_file(agent, installation, **more),
        folder / "hook.mjs": shipped("hook.mjs", installation),
    }
