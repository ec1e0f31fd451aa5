"""A shell line as the commands that do its work, and when two lines try the same thing."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from memory.work.fitted import Purpose, purpose_of
from meta.actions.shell import Command, parse_script

CHECKS: tuple[Purpose, ...] = ("test", "build", "lint")
LONGEST = 2000
"""Characters of a line that are read."""
MOSTLY = 0.75

_ASSIGNMENT = re.compile(r"(?<![^\s;&(])[A-Z_][A-Z0-9_]*=[^\s;&]*")
_PATH = re.compile(r"[^\s=]*[./][^\s=]*")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class ShellLine:
    text: str = ""
    parts: tuple[tuple[Purpose, Command], ...] = ()
    writes: tuple[str, ...] = ()
    """The files that it is seen to put text into."""
    setting: frozenset[str] = frozenset()
    """The variables that it sets, and the programs that it runs its commands through."""
    redirects: bool = False

    @classmethod
    def of(cls, text: str) -> Self:
        script = parse_script(text[:LONGEST])
        parts = tuple((purpose_of(each), each) for each in working(script.commands))
        targets = tuple(path for path, is_written in script.redirects if is_written)
        wrappers = (each.program for each in script.commands if each.wraps)
        setting = frozenset([*_ASSIGNMENT.findall(text[:LONGEST].partition("<<")[0]), *wrappers])
        return cls(text.strip(), parts, targets if script.written else (), setting, bool(targets))

    @cached_property
    def main(self) -> Command | None:
        """Its last command that does more than look or filter, or else its first."""
        acting = [command for purpose, command in self.parts if purpose != "look"]
        return acting[-1] if acting else next((command for _, command in self.parts), None)

    @cached_property
    def purpose(self) -> Purpose:
        if not self.parts:
            return "change" if self.setting else "look"
        return next(purpose for purpose, command in self.parts if command is self.main)

    @property
    def changes(self) -> bool:
        """A check's redirected output is only a log."""
        purposes = {self.purpose, *(purpose for purpose, _ in self.parts)}
        return "change" in purposes or (self.redirects and self.purpose not in CHECKS)

    @property
    def may_change(self) -> bool:
        """Nothing says what a project's own script does."""
        return (
            self.changes
            or self.purpose == "build"
            or (self.purpose == "run" and not all(c.only_reads for _, c in self.parts))
        )

    @cached_property
    def probe(self) -> tuple[str, ...]:
        """The same for two lines that end alike, but for how much of the output they show."""
        start = next((place for place, (_, each) in enumerate(self.parts) if each is self.main), 0)
        return tuple(re.sub(r"(?<= )-?\d+\b", "", f"{each.folder} {each}") for _, each in self.parts[start:])

    @property
    def tool(self) -> tuple[str, ...]:
        """Such as `pytest` or `cargo test`, whatever files and flags it is given."""
        return (self.purpose, *_tool_of(self.main)) if self.main else ()

    @cached_property
    def unfiltered(self) -> str:
        """Without the pipes at its end that only shorten the output."""
        text = self.text
        while (
            (head := text.rpartition(" | ")[0]) and _is_whole(head) and ShellLine.of(head).main == self.main
        ):
            text = head
        return text.strip().removesuffix("2>&1").strip()

    @property
    def detail(self) -> int:
        """How narrow it is. A whole suite has fewer arguments than one test."""
        return len(self.main.arguments) if self.main else 0

    def repeats(self, failed: ShellLine, output: str) -> bool:
        """Whether it runs again what failed. A check may be wider, or narrowed to what the output names."""
        old = failed.main
        return old is not None and any(
            (new.program, new.folder) == (old.program, old.folder)
            and (
                new.arguments == old.arguments
                or (purpose == failed.purpose and _redoes(new, old, purpose, output))
            )
            for purpose, new in self.parts
        )

    def varies(self, failed: ShellLine) -> bool:
        """Whether it goes at the same thing with another program, or with a part of an argument changed."""
        old, new = failed.main, self.main
        if not (old and new) or old.folder not in ("", new.folder):
            return False
        if old.program == new.program:
            before, now = (set(_WORD.findall(" ".join(each.arguments))) for each in (old, new))
            is_other_file = self.purpose in CHECKS and _paths(new) != _paths(old)
            return (
                self.tool == failed.tool and len(before & now) >= MOSTLY * len(before) and not is_other_file
            )
        if old.program in new.operands:  # it now runs inside something, such as a container
            return len({*old.operands} & {*new.operands}) >= len(old.operands) / 2
        return self.purpose == failed.purpose and bool(old.operands) and {*old.operands} <= {*new.operands}

    def news_since(self, failed: ShellLine) -> frozenset[str]:
        """The variables, programs and changes that it has, and that the line which failed did not."""
        return self._makings - failed._makings

    def flags_since(self, failed: ShellLine) -> frozenset[str]:
        """A check with new operands, and all the old, is only narrower, whatever flags name them."""
        old, new = failed.main, self.main
        if not (old and new) or (
            self.purpose in CHECKS and (_paths(new) - _paths(old) or {*old.operands} < {*new.operands})
        ):
            return frozenset()
        return frozenset(new.arguments) - frozenset(old.arguments)

    @cached_property
    def _makings(self) -> frozenset[str]:
        changes = (str(each) for purpose, each in self.parts if purpose == "change" and each is not self.main)
        # The parser drops a program's folder and version, and either may be the fix.
        spelt = (
            word for word in self.text.split() if self.main and _stem(word).startswith(self.main.program)
        )
        return frozenset([*self.setting, *changes, *[next(spelt, "")]])


def working(commands: list[Command]) -> list[Command]:
    return [each for each in commands if not each.wraps and each.program != "cd"]


def _is_whole(text: str) -> bool:
    """Whether its quotes are closed."""
    return not {"'", '"'} & set(_QUOTED.sub("", text))


def _redoes(new: Command, old: Command, purpose: Purpose, output: str) -> bool:
    """For two runs of one program to one purpose."""
    before, now = set(old.operands), set(new.operands)
    if now == before or _tool_of(new) != _tool_of(old):
        return now == before
    if purpose not in CHECKS:
        return purpose == "change" and before <= now
    paths = _paths(new) - before
    is_same_target = before <= now or now - before <= paths
    return is_same_target and all(_stem(path) in f"{old} {output}" for path in paths)


def _tool_of(command: Command) -> tuple[str, ...]:
    first = command.arguments[0] if command.arguments else ""
    return command.folder, command.program, first if first.isalpha() else ""


def _paths(command: Command) -> set[str]:
    return set(filter(_PATH.fullmatch, command.operands))


def _stem(path: str) -> str:
    """The last name of a path. One that means "everything", such as `./...`, has none."""
    return path.rstrip("/.*").rpartition("/")[2]
