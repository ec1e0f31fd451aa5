"""An agent's to-do list, as its planning tools keep it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

_OPEN = ("pending", "in_progress")
_WORDS = ("content", "step", "subject", "description")


class Plan:
    def __init__(self) -> None:
        self._open: dict[str, str] = {}

    def after(self, tool: str, arguments: Mapping[str, Any], output: str) -> tuple[str, ...] | None:
        """The open items after a call, or None if it isn't about the plan.

        Most tools take the whole list. Claude Code's `TaskCreate` and `TaskUpdate` take one item.
        """
        items = arguments.get("todos", arguments.get("plan"))
        if isinstance(items, list) and all(isinstance(item, dict) and "status" in item for item in items):
            self._open = self._open if arguments.get("merge") else {}
            for place, item in enumerate(items):
                self._set(str(item.get("id", place)), item)
        elif tool == "TaskCreate" and (number := re.search(r"\d+", output)):
            self._set(number[0], arguments)
        elif tool == "TaskUpdate":
            self._set(str(arguments.get("taskId")), arguments)
        else:
            return None
        return tuple(self._open.values())

    def _set(self, key: str, item: Mapping[str, Any]) -> None:
        words = next((str(item[name]) for name in _WORDS if item.get(name)), self._open.get(key))
        if words and item.get("status", _OPEN[0]) in _OPEN:
            self._open[key] = words
        else:
            self._open.pop(key, None)
