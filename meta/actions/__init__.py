"""What an agent is about to do, parsed: tool calls, shell commands, edits, paths, amounts and times."""

from meta.actions.action import Action, read_action

__all__ = ["Action", "read_action"]
