"""Coherent Memory as Hermes's MemoryProvider: it keeps a session's opening context in the system prompt.

The hooks do the rest. `sync_turn` comes after a turn's tool calls, too late for a rule in its prompt, and
`prefetch` drops whatever is inside <memory-context>.
"""

from __future__ import annotations

import sys
from typing import Any

from agent.memory_provider import MemoryProvider
from hermes_cli.plugins import discover_plugins

_SESSIONS = "coherent_memory_sessions"


class CoherentMemory(MemoryProvider):  # type: ignore[misc]
    name = "coherent-memory"

    def is_available(self) -> bool:
        discover_plugins()
        return _SESSIONS in sys.modules

    def initialize(self, session_id: str, platform: str = "cli", **_: Any) -> None:
        self.session_id, self.platform, self.compacted = session_id, platform, False

    def system_prompt_block(self) -> str:
        """Hermes asks at the start, and again after each compression."""
        session = sys.modules[_SESSIONS].session_of(self.session_id, self.platform)
        return str(session.start(compacted=self.compacted))

    def on_pre_compress(self, messages: list[dict[str, Any]]) -> str:
        self.compacted = True
        return ""

    def on_session_switch(self, new_session_id: str, *, reset: bool = False, **_: Any) -> None:
        self.session_id, self.compacted = new_session_id, self.compacted and not reset

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return []


def register(ctx: Any) -> None:
    ctx.register_memory_provider(CoherentMemory())
