"""`memory questions`: pin a question, and read its present answer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, say

if TYPE_CHECKING:
    from memory.questions import PinnedQuestion


def add_commands(commands: Commands) -> None:
    parser = commands.add("questions", show, "show the pinned questions with their answers, or change them")
    questions = Commands(parser, required=False)
    questions.add("pin", pin, "pin a question, so that each context shows its answer").add_argument(
        "question"
    )
    parser = questions.add("unpin", unpin, "remove a pinned question")
    parser.add_argument("id")
    parser.add_argument("--purge", action="store_true", help="also wipe the question from the store's files")


def show(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        pins = mem.questions.list()
    if arguments.json:
        return print_json(pins)
    return say("\n\n".join(map(_told, pins)) or 'No pinned questions. Pin one: memory questions pin "..."')


def pin(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        pinned = mem.questions.pin(arguments.question)
    return print_json(pinned) if arguments.json else say(_told(pinned))


def unpin(arguments: Arguments) -> None:
    with open_manager(arguments) as mem:
        mem.questions.unpin(arguments.id, purge=arguments.purge)
    return print_json({"removed": 1}) if arguments.json else say(f"Unpinned {arguments.id}.")


def _told(pinned: PinnedQuestion) -> str:
    return "\n  ".join([f"{pinned.id}  {pinned.question}", *pinned.answer.text.splitlines()])
