"""A session's turns as steps: each tool call with its outcome, whichever door it came in by."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from graph.errors import InvalidInput
from graph.patches import patched_paths
from graph.records import Memory
from memory.capturing.cuts import CUT
from memory.tiers.long_term.quoting import without_forgotten
from memory.tiers.messages import DETAILS, role_of
from memory.work import signatures
from memory.work.commands import ShellLine
from memory.work.fitted import is_refusal
from memory.work.plans import Plan
from meta.actions import Action, read_action

_CAPTURED = re.compile(r"^(?:Failed|Done)\.(?: |$)", re.MULTILINE)
"""In a hook's turn this parts the call from its output."""
_FIELD = re.compile(r"^(command|description|timeout|run_in_background|file_path): ", re.MULTILINE)
_STREAM = re.compile(r"^(?:stdout|stderr|output): ", re.MULTILINE)
_STATUS = re.compile(
    r"\A(?:(?:Chunk ID|Wall time): .*\n)*"
    r"(?:(?:Process exited with code|Exit code:?) (?P<code>-?\d+)"
    r"|Process running with session ID (?P<process>\d+))$"
    r"(?:\n(?:Wall time|Original token count|Total output lines): .*)*(?:\nOutput:)?",
    re.MULTILINE,
)
"""How Claude Code and Codex begin a shell's output. Further down, such a line is only something printed."""
_BAD_PATCH = "apply_patch verification failed"
_IN_BACKGROUND = ("run_in_background", "is_background", "background")


@dataclass(frozen=True, eq=False)
class Step:
    call: Memory
    result: Memory
    """The same turn as `call`, if a hook captured it."""
    line: ShellLine = field(default_factory=ShellLine)
    purpose: str = ""
    """What the agent said that the call is for."""
    paths: tuple[str, ...] = ()
    """The files that it changed."""
    added: str = ""
    """What it put into them. Hooks don't keep that."""
    to_do: tuple[str, ...] | None = None
    """For a call that sets the agent's plan: the items that are still open."""
    output: str = ""
    failed: bool = False
    has_ended: bool = True
    """A command that was left running proves nothing."""

    @cached_property
    def error(self) -> str | None:
        """What a command that only looks prints is data, unless it failed."""
        if not self.line.text or (not self.failed and self.line.purpose == "look"):
            return None
        return signatures.error_in(self.output, failed=self.failed)

    @property
    def went_well(self) -> bool:
        return not (self.failed or self.error)

    @property
    def changes(self) -> bool:
        return bool(self.paths) or self.line.changes

    @property
    def is_work(self) -> bool:
        """It does more than look."""
        return self.changes or self.line.purpose != "look" or self.to_do is not None


def steps_in(turns: Sequence[Memory], recorded: Mapping[str, Any]) -> list[Step]:
    """`recorded` has the arguments of the calls that have no turn of their own, by their result's id."""
    asked: dict[str | None, tuple[Memory, str, Any]] = {}
    running: dict[str, tuple[Memory, Action]] = {}
    steps, plan = [], Plan()
    for turn in turns:
        asked |= {key: (turn, tool, arguments) for key, tool, arguments in _calls_in(turn)}
        if role_of(turn) != "tool":
            continue
        own = (turn, turn.speaker or "tool", recorded.get(turn.id) or _arguments_in(turn))
        unnamed = next((key for key, (_, tool, _) in asked.items() if tool == turn.speaker), None)
        key = turn.details[DETAILS].get("call_id") or unnamed
        call, tool, arguments = asked.pop(key, own)
        try:
            action = read_action({"tool": tool, "args": arguments or {}})
        except InvalidInput:
            continue
        if tool == "write_stdin":  # how Codex waits for a command that takes a while
            call, action = running.get(str(action.call.args.get("session_id")), (call, action))
        if process := _process_in(turn):
            running[process] = call, action
        if step := _step(call, action, turn, plan):
            steps.append(step)
    return steps


def words_of(turn: Memory) -> str:
    """What was said in a turn, without its calls."""
    text, tools = without_forgotten(turn), turn.details.get(DETAILS, {}).get("calls", {}).values()
    return f"\n{text}".partition(f"\nCalled {next(iter(tools))}(")[0].strip() if tools else text


def output_in(text: str, *, captured: bool) -> tuple[str, bool]:
    """What a command printed, and whether that says it failed.

    `captured`: the text starts with the call, and its hook has told whether it failed.
    """
    if captured:
        text = _STREAM.sub("", _CAPTURED.split(text, maxsplit=1)[-1])
        return _STATUS.sub("", text).strip(), False
    if status := _STATUS.match(text):
        return text[status.end() :].strip(), bool(int(status["code"] or 0))
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(text), dict) and {"output", "stdout"} & record.keys():
            text = "\n".join(str(record.get(key) or "") for key in ("output", "stdout", "stderr"))
            about = record["metadata"] if isinstance(record.get("metadata"), dict) else record
            return text.strip(), bool(about.get("exit_code"))
    return text.strip(), text.startswith(_BAD_PATCH)


def _arguments_in(capture: Memory) -> dict[str, str]:
    """From its text, since the calls of old captures were never recorded, or have been pruned."""
    call, *output = _CAPTURED.split(without_forgotten(capture), maxsplit=1)
    _, *fields = _FIELD.split(call.removeprefix(f"{capture.speaker} ") if output and CUT not in call else "")
    return {name: value.strip() for name, value in zip(fields[::2], fields[1::2], strict=True)}


def _process_in(result: Memory) -> str | None:
    status = _STATUS.match(result.text)
    return status["process"] if status else None


def _calls_in(turn: Memory) -> Iterator[tuple[str, str, Any]]:
    """Read back from the text, which a forget or an edit may have changed since."""
    rest = "\n" + without_forgotten(turn)
    for key, tool in reversed(turn.details.get(DETAILS, {}).get("calls", {}).items()):
        before, found, given = rest.rpartition(f"\nCalled {tool}(")
        if found:
            rest = before
            yield key, tool, given.removesuffix(")")


def _step(call: Memory, action: Action, result: Memory, plan: Plan) -> Step | None:
    """None for a call that never ran, or that says nothing about the work."""
    arguments, text = action.call.args, without_forgotten(result)
    output, says_failed = output_in(text, captured=call is result and bool(_CAPTURED.search(text)))
    failed = says_failed or bool(result.details[DETAILS].get("failed"))
    patched = patched_paths(action.text) if action.is_shell and "apply_patch" in action.text else []
    is_command = action.is_shell and not patched
    if failed and (not is_command or is_refusal(output)):
        return None
    if is_command:
        line, purpose = ShellLine.of(action.text), str(arguments.get("description") or "")
        has_ended = not (
            _process_in(result) or any(arguments.get(key) in (True, "true") for key in _IN_BACKGROUND)
        )
        return Step(
            call, result, line, purpose, line.writes, output=output, failed=failed, has_ended=has_ended
        )
    paths = tuple(dict.fromkeys(patched or (path for path, is_changed in action.paths if is_changed)))
    to_do = plan.after(action.call.tool, arguments, output)
    if not paths and to_do is None:
        return None
    return Step(call, result, paths=paths, added=_added(action), to_do=to_do)


def _added(action: Action) -> str:
    old = set(action.edit.removed.splitlines())
    return " ".join(line.strip() for line in action.edit.added.splitlines() if line not in old).strip()


def short_paths(paths: Sequence[str]) -> dict[str, str]:
    """Absolute paths from the last folder that all share, since the rest differs on the next machine."""
    absolute = [path for path in paths if path.startswith(("/", "~"))]
    shared = posixpath.commonprefix(absolute).rpartition("/")[0].rpartition("/")[0]
    return {path: path.removeprefix(f"{shared}/") if shared and path in absolute else path for path in paths}
