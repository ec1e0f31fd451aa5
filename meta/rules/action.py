"""A proposed action, read once into the parts that checks look at."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from graph.errors import InvalidInput
from meta.rules import words
from meta.rules.paths import find_paths, normal, patched_paths
from meta.rules.programs import PROGRAMS
from meta.rules.quantities import Quantity, find_ordinals, find_quantities, named_quantity
from meta.rules.shell import Command, Script, parse_script
from meta.rules.times import has_moment
from meta.rules.words import pattern, stems, tidy

MAX_TEXT = 4_000
MAX_SCRIPT = 50_000
MAX_DEPTH = 20
MAX_VALUES = 5_000

COMMAND_KEYS = frozenset({"command", "cmd", "script", "shell command"})
_PATH_KEY = pattern(r"\b(?:path|paths|file|files|filename|directory|dir|folder|destination|dest)$")
_MOVED_KEYS = frozenset({"source", "src", "from", "target", "dst", "to"})
_FILE_TEXT_KEY = pattern(r"contents?|(?:old|new|file|insert) ?(?:string|str|source|text)")
_SHELL_TOOL = pattern(r"sh\b|shell|terminal|exec|run|command|cmd")
_SHELL_SIGNS = re.compile(r" --?[a-zA-Z]|&&|\|| >|\$\(|^\S*/|^\w+=|^[($]")
_LEAD_IN = pattern(
    r"^(?:(?:please|politely|now|then|just|i'll|i will|i'm going to|let me|let's|we'll|we will) )+"
)
_QUOTED = re.compile(r'"([^"]{12,})"')
_NOT_A_LOOK = re.compile(r"\w+ (?:him|her|them|[A-Z][a-z]+ (?:the|an?)|rid)\b|[Cc]heck (?:in|out)\b")
_ALSO = pattern(r"\b(?:and|then|so)\b|[;.] ")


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
            return stems(spaced(self.operation or short_name(self.tool)))
        return stems(_LEAD_IN.sub("", self.text).partition(" ")[0])

    @cached_property
    def rejected(self) -> frozenset[str]:
        """Stems that it names only to set aside."""
        return words.rejected(self.text)

    @cached_property
    def states_time(self) -> bool:
        return not self.is_mechanical and has_moment(self.text)

    @cached_property
    def only_looks(self) -> bool:
        """Whether it plainly changes nothing."""
        if self.script and self.is_shell:
            written = any(changed for _, changed in self.script.redirects)
            return not written and all(command.only_reads for command in self.script.commands)
        if self.tool:
            return bool(self.verbs & words.LOOKING) and not self.verbs & (words.CHANGING | words.SENDING)
        does_more = _NOT_A_LOOK.match(self.text) or _ALSO.search(self.text)
        return bool(self.verbs & (words.LOOKING | words.REFUSING)) and not does_more

    @cached_property
    def is_mechanical(self) -> bool:
        """A script or a file tool. Typed checks read these well, and entailment reads them badly."""
        return self.is_shell or bool(self.tool and self.paths and not self.recipients)

    @cached_property
    def may_undo(self) -> bool:
        """Whether it could set work back. A script or a file tool must say so: `rm`, `git revert`."""
        if self.only_looks or not self.is_mechanical:
            return not self.only_looks
        return bool(self.verbs & words.UNDOING) or any(c.terms & words.UNDOING for c in self.commands)

    @cached_property
    def message(self) -> str:
        """The words that it would say to someone."""
        said = [a.value for a in self.arguments if a.key in words.MESSAGE_KEYS and isinstance(a.value, str)]
        if self.tool:
            speaks = self.recipients or self.verbs & (words.TELLING | stems(" ".join(words.MESSAGE_KEYS)))
            return " ".join(said)[:MAX_TEXT] if speaks else ""
        return "" if self.is_shell else " ".join(_QUOTED.findall(self.text))

    @cached_property
    def recipients(self) -> list[str]:
        named = [str(a.value)[:MAX_TEXT] for a in self.arguments if a.key in words.RECIPIENT_KEYS and a.value]
        addresses = [] if self.tool else re.findall(r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{0,200}\w", self.text)
        return [one.strip() for value in named for one in re.split("[,;]", value) if one.strip()] + addresses

    @cached_property
    def quantities(self) -> list[Quantity]:
        if not self.tool or self.is_shell:
            flags = re.findall(r"--([a-z-]{1,40})[= ](\d{1,12})(?!\S)", self.text)
            named = [named_quantity(spaced(key), float(n)) for key, n in flags]
            return named + find_quantities(self.text) + find_ordinals(self.text)
        unit = next((str(a.value) for a in self.arguments if a.key in ("currency", "unit", "units")), "")
        found: list[Quantity] = []
        for key, value in self.arguments:
            if (number := as_number(value)) is not None:
                found.append(
                    named_quantity(
                        key, number, "" if key in ("quantity", "count") and len(unit) == 3 else unit
                    )
                )
            elif isinstance(value, str) and len(value) < 100 and key not in words.MESSAGE_KEYS:
                found += [q._replace(nouns=q.nouns | stems(key)) for q in find_quantities(value)]
        return found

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
        moves, patches = self.verbs & stems("move rename"), self.verbs & stems("patch")
        on_files = self.verbs & (words.FILES | words.CHANGING | stems("copy download extract"))
        for key, value in self.arguments:
            if not isinstance(value, str):
                continue
            # A parcel has a destination too.
            if key.endswith(("destination", "dest")) and not (on_files or "/" in value or find_paths(value)):
                continue
            if _PATH_KEY.search(key) or (moves and key in _MOVED_KEYS and find_paths(value) == [value]):
                yield value
            elif patches:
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
        return found + [path for path, _ in self.paths if not stems(path) & self.rejected]


def read_action(action: object) -> Action:
    """Raises `InvalidInput` for anything but a text or `{"tool": name, "args": {...}}`."""
    if isinstance(action, str):
        return _read_text(action)
    tool = action.get("tool") if isinstance(action, Mapping) else None
    if not isinstance(action, Mapping) or not isinstance(tool, str) or not 0 < len(tool.strip()) < 500:
        raise InvalidInput('An action is a sentence, a shell command, or {"tool": name, "args": {...}}.')
    if unknown := set(action) - {"tool", "args"}:
        raise InvalidInput(f'A tool call has only "tool" and "args", not {sorted(map(str, unknown))}.')
    given = action.get("args")
    if not isinstance(given, Mapping | None):
        raise InvalidInput('The "args" of a tool call must be a mapping from names to values.')
    return _read_call(tool, given or {})


def as_number(value: object) -> float | None:
    if isinstance(value, str) and re.fullmatch(r"[-+]?\d[\d,]{0,30}(?:\.\d{1,30})?", value.strip()):
        return float(value.replace(",", ""))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(max(min(value, 1e300), -1e300))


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
        or (signs and _SHELL_SIGNS.search(text[:MAX_TEXT]))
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


def _read_call(tool: str, given: Mapping[str, object]) -> Action:
    arguments: list[Argument] = []
    for argument in _flattened("", given, 0):
        arguments.append(argument)
        if len(arguments) > MAX_VALUES:
            raise InvalidInput(f"The action has more than {MAX_VALUES:,} values.")
    command = next((value for key, value in given.items() if spaced(str(key)) in COMMAND_KEYS), None)
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        command = shlex.join(command)
    command = command.strip() if isinstance(command, str) else ""
    script = _script(command) if command else None
    is_bare_word = command.isidentifier() and command not in PROGRAMS and len(given) > 1
    if command and (not is_bare_word or _SHELL_TOOL.search(short_name(tool))):
        return Action(command[:MAX_TEXT], tool, tuple(arguments), script, is_shell=True)
    text = _in_words(spaced(short_name(tool)), arguments)
    head, cut = tidy(text[:MAX_TEXT]), len(text) > MAX_TEXT
    return Action(head, tool, tuple(arguments), script, cut=cut, operation=command[:MAX_TEXT])


def _in_words(name: str, arguments: list[Argument]) -> str:
    """A call's name and arguments, without the text that it writes to a file."""
    has_path = any(_PATH_KEY.search(argument.key) for argument in arguments)
    shown = [name]
    for argument in arguments:
        if "patch" in name.split() and (paths := patched_paths(str(argument.value))):
            shown += paths
        elif not (has_path and _FILE_TEXT_KEY.fullmatch(argument.key)):
            shown.append(str(argument)[: MAX_TEXT + 1])
    return ", ".join(shown)


def _script(text: str) -> Script:
    script = parse_script(text[:MAX_SCRIPT])
    script.complete &= len(text) <= MAX_SCRIPT
    return script


def _flattened(key: str, value: object, depth: int) -> Iterator[Argument]:
    if depth > MAX_DEPTH:
        raise InvalidInput(f"The action is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, BaseModel):
        value = dict(value)
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _flattened(spaced(str(name)[:200]), inner, depth + 1)
    elif isinstance(value, list | tuple | set | frozenset):
        for inner in value:
            yield from _flattened(key, inner, depth + 1)
    elif isinstance(value, int) and value.bit_length() > 64:
        yield Argument(key, as_number(value))
    else:
        yield Argument(key, value if isinstance(value, str | int | float | None) else str(value))
