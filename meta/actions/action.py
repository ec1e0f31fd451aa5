"""A proposed action, read once into the parts that checks look at."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from graph.errors import InvalidInput
from graph.patches import BEGIN_PATCH, patched_paths
from meta.actions import words
from meta.actions.edits import NEW_TEXT_KEY, OLD_TEXT_KEY, Edit, edit_in
from meta.actions.paths import find_paths, normal
from meta.actions.programs import PROGRAMS
from meta.actions.quantities import Quantity, find_ordinals, find_quantities, named_quantity
from meta.actions.shapes import Call, call_in
from meta.actions.shell import Command, Script, parse_script
from meta.actions.times import has_moment
from meta.actions.words import pattern, stems, tidy

MAX_TEXT = 20_000
MAX_SCRIPT = 50_000
LONGEST_NAME = 6
"""In words. A longer value is prose, which may mention a thing and not be about it."""

COMMAND_KEYS = frozenset({"command", "cmd", "script", "shell command"})
_PATH_KEY = pattern(r"\b(?:path|paths|file|files|filename|directory|dir|folder|destination|dest)$")
FOLDER_KEYS = frozenset({"cwd", "workdir", "working directory", "dir path"})
_MOVED_KEYS = frozenset({"source", "src", "from", "target", "dst", "to"})
_SHELL_TOOL = pattern(r"sh\b|shell|terminal|exec|run|command|cmd")
_SHELL_SIGNS = re.compile(r" --?[a-zA-Z]|&&|\|\| |\| | >|<<|\$\(|^\S*/|^\w+=|^[($]")


class Argument(NamedTuple):
    key: str
    """Its innermost name, as lower-case words."""
    value: str | float | bool | None

    def __str__(self) -> str:
        if isinstance(self.value, bool) or self.value is None:
            return self.key if self.value else f"not {self.key}"
        return f"{self.key}: {self.value}"


@dataclass(frozen=True)
class Action:
    text: str
    """The action in words. For a tool call: its name, then its arguments."""
    tool: str = ""
    arguments: tuple[Argument, ...] = ()
    script: Script | None = None
    is_shell: bool = False
    """Whether it is only a script, and not a sentence that may name a command."""
    cut: bool = False
    """Whether `text` is only its beginning."""
    operation: str = ""
    """What a tool with several uses is asked to do, such as an editor's `view`."""
    call: Call = field(default_factory=lambda: Call("", {}))

    @property
    def given(self) -> str | dict[str, Any]:
        """In the shape that `read_action` reads back."""
        return {"tool": self.tool, "args": self.call.args} if self.tool else self.text

    @property
    def is_sentence(self) -> bool:
        return not (self.tool or self.is_shell)

    @property
    def commands(self) -> list[Command]:
        return self.script.commands if self.script else []

    @cached_property
    def terms(self) -> frozenset[str]:
        return words.spelled_out(stems(self.text)).union(*(command.terms for command in self.commands))

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The first word of a sentence, or the words of a tool's operation or name."""
        if self.tool:
            return words.spelled_out(stems(spaced(self.operation or short_name(self.tool))))
        return frozenset() if self.is_shell else stems(self.text[:100].partition(" ")[0])

    @cached_property
    def names(self) -> list[str]:
        """The short texts among its arguments: names, ids and labels."""
        texts = (value for key, value in self.arguments if key not in words.MESSAGE_KEYS | COMMAND_KEYS)
        return [v for v in texts if isinstance(v, str) and len(v) < 200 and len(v.split()) <= LONGEST_NAME]

    @cached_property
    def identifiers(self) -> dict[str, str]:
        """Its arguments that could say whom or what it is for."""
        given = ((spaced(key), value) for key, value in self.call.args.items())
        return {
            key: str(value).casefold()
            for key, value in given
            if key not in words.MESSAGE_KEYS
            and (value in self.names or (isinstance(value, int) and stems(key) & words.LABELS))
        }

    @cached_property
    def timing(self) -> str:
        """The text that may say when it happens. What a message says doesn't."""
        given = (each for each in self.arguments if each.value in self.names)
        return "" if self.is_mechanical else ", ".join(map(str, given)) if self.tool else self.text

    @cached_property
    def states_time(self) -> bool:
        return has_moment(self.timing)

    @cached_property
    def only_looks(self) -> bool:
        """Whether a script or a call plainly changes nothing."""
        if self.script and self.is_shell:
            written = any(changed for _, changed in self.script.redirects)
            return not written and all(command.only_reads for command in self.script.commands)
        looks = self.tool and self.verbs & words.LOOKING
        return bool(looks) and not self.verbs & (words.CHANGING | words.SENDING)

    @cached_property
    def is_mechanical(self) -> bool:
        """A script or a file tool. Policies read these well, and a model reads them badly."""
        return self.is_shell or bool(self.tool and self.paths and not self.recipients)

    @cached_property
    def may_undo(self) -> bool:
        """Whether it could set work back. A script or a file tool must say so: `rm`, `git revert`."""
        if self.only_looks or not self.is_mechanical:
            return not self.only_looks
        return bool(self.verbs & words.UNDOING) or any(c.terms & words.UNDOING for c in self.commands)

    @cached_property
    def edit(self) -> Edit:
        if self.script and self.is_shell:
            writes = any(changed for _, changed in self.paths)
            return Edit("\n".join(self.script.written) if writes else "")
        return edit_in(self.arguments, has_path=bool(self.paths))

    @cached_property
    def recipients(self) -> list[str]:
        named = [str(a.value)[:MAX_TEXT] for a in self.arguments if a.key in words.RECIPIENT_KEYS and a.value]
        addresses = [] if self.tool else re.findall(r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{0,200}\w", self.text)
        return [one.strip() for value in named for one in re.split("[,;]", value) if one.strip()] + addresses

    @cached_property
    def quantities(self) -> list[Quantity]:
        found: list[Quantity] = []
        if not self.tool or self.is_shell:
            flags = re.findall(r"--([a-z-]{1,40})[= ](\d{1,12})(?!\S)", self.text)
            found += [named_quantity(spaced(key), float(n)) for key, n in flags]
            return found + find_quantities(self.text) + find_ordinals(self.text)
        unit = next((str(a.value) for a in self.arguments if a.key in ("currency", "unit", "units")), "")
        for key, value in self.arguments:
            if (number := as_number(value)) is not None:
                found.append(
                    named_quantity(
                        key, number, "" if key in ("quantity", "count") and len(unit) == 3 else unit
                    )
                )
            elif isinstance(value, str) and len(value) < 100 and key not in words.MESSAGE_KEYS:
                found += [q._replace(nouns=q.nouns | stems(key)) for q in find_quantities(value)]
        lists = ((key, value) for key, value in self.call.args.items() if isinstance(value, list))
        return found + [
            named_quantity(spaced(key), len(value))._replace(dimension="") for key, value in lists
        ]

    @cached_property
    def paths(self) -> list[tuple[str, bool | None]]:
        """Each path that it names, with whether it is changed: None if that isn't known."""
        found = [path for command in self.commands for path in command.paths()]
        found += self.script.redirects if self.script else []
        if self.is_shell:
            return found
        changed = False if self.only_looks else bool(self.verbs & words.CHANGING) or None
        named = self._path_arguments() if self.tool else find_paths(self.text)
        return found + [(normal(path[:MAX_TEXT]), changed) for path in named]

    def _path_arguments(self) -> Iterator[str]:
        moves = self.verbs & stems("move rename")
        on_files = self.verbs & (words.FILES | words.CHANGING | stems("copy download extract"))
        for key, value in self.arguments:
            if not isinstance(value, str):
                continue
            # A parcel has a destination too.
            if key.endswith(("destination", "dest")) and not (on_files or "/" in value or find_paths(value)):
                continue
            if _PATH_KEY.search(key) or (moves and key in _MOVED_KEYS and find_paths(value) == [value]):
                yield value
            elif self.verbs & stems("patch"):
                yield from patched_paths(value)

    @cached_property
    def removed(self) -> list[str]:
        """The paths that it takes away with all that is under them."""
        found = [path for command in self.commands for path in command.removed]
        if self.is_shell or not self.verbs & words.REMOVING:
            return found
        # "Remove the imports from app/" leaves app/ where it is.
        if self.tool:
            whole = self.verbs <= words.REMOVING | words.FILES
            return found + [path for path, _ in self.paths[:1] if whole]
        named = [(path, stems(self.text.partition(path)[0])) for path, _ in self.paths[:1]]
        return found + [path for path, lead in named if lead <= words.REMOVING | words.FILES]

    @cached_property
    def committed(self) -> list[str]:
        """The paths that it stages or commits."""
        found = [path for command in self.commands for path in command.staged]
        if self.is_shell or not self.verbs & stems("commit stage"):
            return found
        return found + [path for path, _ in self.paths]


def read_action(action: object) -> Action:
    """Raises `InvalidInput` for anything but a text or a tool call."""
    call = call_in(action)
    return _read_text(str(action)) if call is None else replace(_read_call(call), call=call)


def as_number(value: object) -> float | None:
    if isinstance(value, str) and re.fullmatch(
        r"[-+]?\d[\d,]{0,30}(?:\.\d{1,30})?(?:e\d{1,2})?|NaN|-?Infinity", value.strip()
    ):
        return float(value.replace(",", ""))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value)


def short_name(tool: str) -> str:
    return tool.rpartition("__")[2]


def spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]+", " ", name).lower().strip()


def _read_text(text: str) -> Action:
    text = text.strip()
    if not text:
        raise InvalidInput("The action is empty.")
    first = text[:100].split()[0]
    signs = not first[0].isupper() or "=" in first
    if (
        first in PROGRAMS
        or (signs and _SHELL_SIGNS.search(text[:MAX_TEXT].partition("\n")[0]))
        or (
            first.islower()
            and len(text[:200].split()) == 2
            and find_paths(text[:200])
            and not stems(first) & words.CHANGING
        )
    ):
        return Action(text[:MAX_TEXT], script=_script(text), is_shell=True)
    head = tidy(text[:MAX_TEXT])
    named = re.findall(r"`([^`]+)`", head) or re.findall(r"\b(?:[Rr]un|[Ee]xecute):? ([a-z].*?)\.?$", head)
    script = parse_script("\n".join(named)) if named else None
    return Action(head, script=script, cut=len(text) > MAX_TEXT)


def _read_call(call: Call) -> Action:
    tool, arguments = call.tool, tuple(_flattened("", call.args))
    command = _command_in(call.args)
    if _is_script(command, call):
        shell = _script(command, call.branch, _folder_of(call))
        return Action(command[:MAX_TEXT], tool, arguments, shell, is_shell=True)
    text = _in_words(spaced(short_name(tool)), arguments)
    is_operation = command.isidentifier()
    script = _script(command) if command and not patched_paths(command) else None
    operation = command if is_operation else ""
    return Action(
        tidy(text[:MAX_TEXT]), tool, arguments, script, cut=len(text) > MAX_TEXT, operation=operation
    )


def _command_in(args: Mapping[str, Any]) -> str:
    """It may be one line, a list of words, or a program with its words in another argument."""
    command = next((value for key, value in args.items() if spaced(key) in COMMAND_KEYS), None)
    more = next((args[key] for key in ("args", "arguments", "argv") if key in args), None)
    parts = (part for part in ((command, more) if command else ()) if isinstance(part, str | list))
    return " ".join(shlex.join(map(str, p)) if isinstance(p, list) else p for p in parts).strip()


def _folder_of(call: Call) -> str:
    """Where a shell tool is told to run, from the project. With no project, a full path may be its root."""
    given = next((value for key, value in call.args.items() if spaced(key) in FOLDER_KEYS), None)
    if not isinstance(given, str) or (given.startswith("/") and not call.project):
        return ""
    return f"{given[:MAX_TEXT]}/".removeprefix(f"{call.project}/") if given else ""


def _is_script(command: str, call: Call) -> bool:
    """Or else it selects what a tool does, or is a patch, or only shares the name."""
    if not command or command.startswith(BEGIN_PATCH):
        return False
    has_numbers = any(as_number(value) is not None for value in call.args.values())
    reads_as_one = command.split()[0] in PROGRAMS or _SHELL_SIGNS.search(command[:MAX_TEXT])
    is_shell_tool = _SHELL_TOOL.search(short_name(call.tool))
    return bool(is_shell_tool or len(call.args) == 1 or (reads_as_one and not has_numbers))


def _in_words(name: str, arguments: tuple[Argument, ...]) -> str:
    """A call's name and arguments, without the text that it writes to a file."""
    has_path = any(_PATH_KEY.search(argument.key) for argument in arguments)
    shown = [name]
    for argument in arguments:
        if "patch" in name.split() and (paths := patched_paths(str(argument.value))):
            shown += paths
        elif not (
            has_path and (NEW_TEXT_KEY.fullmatch(argument.key) or OLD_TEXT_KEY.fullmatch(argument.key))
        ):
            shown.append(str(argument)[: MAX_TEXT + 1])
    return ", ".join(shown)


def _script(text: str, branch: str = "", folder: str = "") -> Script:
    script = parse_script(text[:MAX_SCRIPT], branch, folder)
    script.complete &= len(text) <= MAX_SCRIPT
    return script


def _flattened(key: str, value: Any) -> Iterator[Argument]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(spaced(name), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(key, inner)
    else:
        yield Argument(key, value)
