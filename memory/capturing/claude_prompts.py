"""What Claude Code itself writes in the user's role, for its hooks and its transcripts alike."""

from __future__ import annotations

import re

COMMAND_OUTPUT = ("<local-command-std", "<bash-std")
TASK_NOTICE = "<task-notification"
NOTICES = (
    TASK_NOTICE,
    "<teammate-message",
    "<cross-session-message",
    "<agent-message",
    "<coordinator-task",
    "<webhook-payload",
    "<channel source=",
    "<wake reason=",
    "<event nonce=",
    "<event kind=",
    # The program's own fixed openings, around a scheduled task or another session's message.
    "# Autonomous loop ",
    "# /loop tick ",
    "The following one-shot scheduled task",
    "Another Claude session sent a message",
    "A peer session sent a message",
    "Activity was observed in the bound conversation",
)

# A tag in the middle of a line that nothing closes is only mentioned.
REMINDER = re.compile(
    r"^<system-reminder>.*?(?:</system-reminder>|\Z)"
    r"|<system-reminder>(?:(?!<system-reminder>).)*?</system-reminder>",
    re.DOTALL | re.MULTILINE,
)
# An editor adds the open file and the selected lines to a prompt. They are a file's words.
FROM_EDITOR = re.compile(r"<(ide_[a-z_]+)>.*?(?:</\1>|\Z)", re.DOTALL)
