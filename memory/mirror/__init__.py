"""Keeping an agent's own MEMORY.md in step with a namespace, both ways."""

MIRROR_STATES = "mirror."
"""Starts the state keys of its ledgers."""
FROM_NOTES = "from_notes"
"""A key in `Memory.details`: a file was the first to say it."""
REMOVED_LINES = "removed_lines"
"""Another: the lines that left their files when it was superseded, as they were written."""
