"""`memory connect`: adding this installation to an agent's configuration, and taking it out again."""

from memory.interfaces.connect.agents import edits_for, left_to_do
from memory.interfaces.connect.files import Change, apply, plan
from memory.interfaces.connect.installation import Installation

__all__ = ["Change", "Installation", "apply", "edits_for", "left_to_do", "plan"]
