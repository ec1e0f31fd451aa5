"""Codex's configuration. It runs a hook only once the user has trusted it, which is never done for them."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from memory.interfaces.connect.entries import is_ours, set_hooks, setting
from memory.interfaces.connect.files import read_config
from memory.interfaces.connect.installation import ConfigEdit, Installation, folder_from, server_edit

END_TIMEOUT = 3
"""The most seconds that Codex allows for SessionEnd. It warns of more at every start."""


def edits(installation: Installation | None) -> dict[Path, ConfigEdit]:
    handlers = installation.handlers("codex") if installation else {}
    if handlers:
        handlers["SessionEnd"]["timeout"] = END_TIMEOUT
    return {
        _folder() / "config.toml": server_edit(installation, "--project", section="mcp_servers"),
        _folder() / "hooks.json": partial(set_hooks, handlers=handlers),
    }


def left_to_do() -> Iterator[str]:
    config, path = read_config(_folder() / "config.toml"), _folder() / "hooks.json"
    if setting(config, "features", "hooks") is False:
        yield "Codex's hooks are off, so no rule is enforced. Remove `hooks = false` from its config.toml."
    states = [(setting(config, "hooks", "state", key), digest) for key, digest in _our_hooks(path)]
    if any(setting(s, "trusted_hash") != digest or setting(s, "enabled") is False for s, digest in states):
        yield "Codex enforces no rule until you trust its hooks. Start codex, and review them under /hooks."


def _folder() -> Path:
    return folder_from("CODEX_HOME", Path.home() / ".codex")


def _our_hooks(path: Path) -> Iterator[tuple[str, str]]:
    """The key and the digest under which Codex records the trust in each."""
    home = path.parent.resolve() if os.environ.get("CODEX_HOME") else path.parent
    for event, groups in (setting(read_config(path), "hooks") or {}).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for outer, group in enumerate(groups if isinstance(groups, list) else ()):
            for inner, handler in enumerate(setting(group, "hooks") or ()):
                if is_ours(handler):
                    yield f"{home / path.name}:{name}:{outer}:{inner}", _digest(name, group, handler)


def _digest(event: str, group: Mapping[str, Any], handler: Mapping[str, Any]) -> str:
    identity = {**group, "event_name": event, "hooks": [{"async": False, **handler}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
