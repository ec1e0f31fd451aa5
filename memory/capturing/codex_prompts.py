"""What Codex adds to a prompt, which its hooks and its transcripts both show."""

import re

TAGGED = re.compile(r"<([a-z]+(?:_[a-z]+)+)[ >].*</\1>", re.DOTALL)
"""Its notices have this form. So may a typed prompt, which is therefore kept, as an agent's words."""
EDITOR_CONTEXT = re.compile(r"\A# .*?^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
"""The open files and the selected text, which come before what the user typed."""
