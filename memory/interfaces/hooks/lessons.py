"""What an agent is told when a command gives an error that has been fixed before."""

from __future__ import annotations

from graph.records import utc_now
from memory.capturing.captures import Json, message_of
from memory.tiers.context.items import Section, item_of
from memory.tiers.context.layouts import LAYOUTS, render
from memory.tiers.long_term import LongTermMemory
from memory.work.commands import ShellLine
from memory.work.offering import lessons_for
from memory.work.steps import output_in


def offered(long_term: LongTermMemory, capture: Json) -> str:
    """A pipe may hide the exit status, so a command that seemed to succeed is looked at too."""
    arguments, message = capture["arguments"], message_of(capture)
    command = arguments.get("command") if isinstance(arguments, dict) else None
    if not (message and isinstance(command, str)):
        return ""
    if not capture["failed"] and ShellLine.of(command).purpose == "look":
        return ""
    output, now = output_in(message["content"], captured=True)[0], utc_now()
    found = lessons_for(
        [long_term.namespace, *long_term.shared], output, command, unlearned=capture["failed"]
    )
    items = [item_of(Section.WORK, lesson, now) for lesson in found]
    return f"This error has been seen before.\n{render(LAYOUTS['markdown'], items)}" if items else ""
