"""Where an agent keeps its own MEMORY.md. The hook finds it, since the server has another's environment."""

from __future__ import annotations

import json
import os
import re
import time
import unicodedata
from contextlib import suppress
from pathlib import Path

from graph.errors import Error
from memory.capturing.captures import Json
from memory.interfaces.hooks.events import HookEvent, Reply, signed
from memory.interfaces.hooks.link import ServerLink
from memory.interfaces.hooks.project import namespace_for
from memory.projects.checkout import checkout_at

PATIENCE = 0.5
LONGEST_FOLDER_NAME = 200
"""Claude Code cuts a longer one, and adds a hash."""


def notes_in(event: HookEvent) -> Json | None:
    """A subagent doesn't load the file. Claude Code names the project, which a hook run by hand lacks."""
    if not event.home or event.subagent or not Path(event.home).is_absolute():
        return None
    home = Path(event.home)
    match event.agent:
        case "claude-code":
            folder = _claude_codes(home, event.project) if event.project and _is_in_use(home) else None
        case "hermes":
            folder = home / "memories"
        case "openclaw":
            folder = home
        case _:
            folder = None
    if folder is None:
        return None
    file = {"path": str(folder / "MEMORY.md"), "agent": event.agent, "session": event.session}
    return file | {"is_start": event.moment == "start", "is_end": event.moment == "end"}


def with_mirroring(link: ServerLink, event: HookEvent, reply: Reply) -> Reply:
    """Ask for a round, and pass on what went wrong in the last."""
    if event.moment not in ("start", "answer", "end") or not (notes := notes_in(event)):
        return reply
    deadline = min(link.deadline, time.monotonic() + PATIENCE)
    try:
        found = ServerLink(link.places, _owner(link, event), deadline).post(
            "notes", notes, wait_for_start=False
        )
    except Error:  # the next round sees all that this one would have
        return reply
    told = [signed(each) for each in found["problems"]]
    return reply._replace(notice="\n".join(filter(None, [reply.notice, *told])))


def _owner(link: ServerLink, event: HookEvent) -> str:
    """A namespace that the user has named wins here too."""
    if not event.home_namespace or event.namespace:
        return link.namespace
    is_named = link.namespace != namespace_for(event.project or event.folder or ".", link.places.store)
    return link.namespace if is_named else event.home_namespace


def _is_in_use(home: Path) -> bool:
    """A recorded payload may name another's, such as the real one in a trial with a scratch HOME."""
    with suppress(OSError, RuntimeError, ValueError):
        return home.samefile(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    return False


def _claude_codes(home: Path, project: str) -> Path | None:
    """None if its auto memory is off, or in a folder that other projects may share."""
    settings: Json = {}
    for file in (
        home / "settings.json",
        *(Path(project, ".claude", f"settings{each}.json") for each in ("", ".local")),
    ):
        with suppress(OSError, ValueError, TypeError):  # Claude Code goes on without such a file too
            settings |= json.loads(file.read_bytes()) if file.is_file() else {}
    is_off = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true", "yes", "on")
    if is_off or settings.get("autoMemoryEnabled") is False or settings.get("autoMemoryDirectory"):
        return None
    root = unicodedata.normalize("NFC", str(checkout_at(project).root))
    # JavaScript counts a character beyond the first plane as two.
    name = re.sub(r"[^a-zA-Z0-9]", lambda found: "-" * (1 + (found[0] > "\uffff")), root)
    if len(name) <= LONGEST_FOLDER_NAME:
        return home / "projects" / name / "memory"
    found = list((home / "projects").glob(f"{name[:LONGEST_FOLDER_NAME]}-*"))
    return found[0] / "memory" if len(found) == 1 else None
