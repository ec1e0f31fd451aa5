"""Keeping an agent's own MEMORY.md in step with a namespace, both ways."""

MIRROR_STATES = "mirror."
"""Starts the state keys of its ledgers."""
