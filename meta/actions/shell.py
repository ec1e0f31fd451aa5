"""The commands that a shell script would run, found with tree-sitter's Bash grammar."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from meta.actions import programs
from meta.actions.paths import normal
from meta.actions.words import spelled_out, stems

MAX_DEPTH = 8
MAX_COMMANDS = 500
_PYTHON = re.compile(r"(python|pip)[\d.]*")
_MESSAGE_FLAG = re.compile(r"-[a-z]{0,4}m|--message|--title|--body|--trailer")
_HERE_DOCUMENT = re.compile(r"""\A\$\(cat <<-? ?['"]?(\w+)['"]?\n(.*)\n\s*\1\s*\)\Z""", re.DOTALL)
_VALUE_FLAGS = frozenset({"-C", "-c", "-n", "--namespace", "--context", "--git-dir"})


@dataclass(frozen=True)
class Command:
    program: str
    arguments: tuple[str, ...] = ()
    folder: str = ""
    """Where an earlier `cd` of the script went."""
    context: str = ""
    """Words that earlier commands add: the branch of a commit, or what is piped into a shell."""
    wraps: bool = field(default=False, compare=False)
    """It only runs the command that follows."""

    @cached_property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @cached_property
    def subcommand(self) -> str:
        pairs = zip(("", *self.arguments), self.arguments, strict=False)
        return next((word for last, word in pairs if word[:1] != "-" and last not in _VALUE_FLAGS), "")

    @cached_property
    def flags(self) -> frozenset[str]:
        """By their long names where those are known, so `-rf` equals `--force --recursive`."""
        tables = [
            programs.FLAGS.get(key, {}) for key in ("", self.program, f"{self.program} {self.subcommand}")
        ]
        long = tables[0] | tables[1] | tables[2]
        found: list[str] = []
        for word in self.arguments:
            name = re.split("[=.]", word, maxsplit=1)[0]  # `sed -i.bak` joins a suffix to its flag
            if name.startswith("-"):
                found += [name.lstrip("-")] if name.startswith("--") or len(name) > 5 else name[1:]
            elif name.startswith("+") and (self.program, self.subcommand) == ("git", "push"):
                found.append("force")
        return frozenset(name for flag in found for name in long.get(flag, flag).split())

    @cached_property
    def values(self) -> frozenset[str]:
        """Operands and the values of flags, also in their parts: `HEAD:main` gives `main`."""
        given = self.operands + [word.partition("=")[2] for word in self.arguments if word.startswith("-")]
        parts = [part for word in given if " " not in word for part in re.split("[=:,+]", word)]
        return frozenset(given + [part.removeprefix("refs/heads/") for part in parts]) - {""}

    @cached_property
    def terms(self) -> frozenset[str]:
        """Stems of what it does. Quoted prose and the parts of longer names don't count."""
        if self.program in programs.QUOTERS:
            return stems(self.program)
        whole = self.program in programs.SQL_CLIENTS
        words = [value for value in self.values if whole or value.isalnum()]
        return spelled_out(
            stems(" ".join([self.program, self.context, *self.flags, *words, *self._meanings()]))
        )

    @cached_property
    def doing(self) -> frozenset[str]:
        """Those of its terms that say what it does, and not to what."""
        if self.program in programs.QUOTERS | programs.SQL_CLIENTS:
            return self.terms
        takes_paths = self.program in programs.READERS | programs.WRITERS | programs.COPIERS
        named = [] if takes_paths else [word for word in self.operands[:2] if not {*word} & {*" /"}]
        return spelled_out(stems(" ".join([self.program, *named, *self.flags, *self._meanings()])))

    @cached_property
    def message(self) -> str:
        """That of a commit, a tag or a pull request."""
        if self.program not in ("git", "gh", "glab", "hg", "jj"):
            return ""
        said = [word for flag, word in pairwise(self.arguments) if _MESSAGE_FLAG.fullmatch(flag)]
        joined = (word.partition("=") for word in self.arguments)
        said += [word for flag, _, word in joined if word and _MESSAGE_FLAG.fullmatch(flag)]
        return "\n\n".join(_HERE_DOCUMENT.sub(r"\2", each) for each in said)

    @cached_property
    def removed(self) -> list[str]:
        """The paths that it takes away with all that is under them."""
        if self.program == "mv":
            operands = self.operands[:-1]
        elif self.program == "rm" and "recursive" in self.flags:
            operands = self.operands
        elif (self.program, self.subcommand) == ("git", "rm") and "r" in self.flags:
            operands = self.operands[1:]
        else:
            return []
        return [normal(word, self.folder) for word in operands]

    @cached_property
    def staged(self) -> list[str]:
        """The paths that it adds to Git."""
        if self.program != "git" or self.subcommand not in ("add", "commit"):
            return []
        messages = [word for flag, word in pairwise(self.arguments) if _MESSAGE_FLAG.fullmatch(flag)]
        return [normal(word, self.folder) for word in self.operands[1:] if word not in messages]

    @cached_property
    def runs_a_task(self) -> bool:
        return self.program in programs.TASK_RUNNERS

    @cached_property
    def only_reads(self) -> bool:
        if self.flags & programs.WRITING_FLAGS:
            return False
        if self.program in programs.READERS:
            return "-delete" not in self.arguments
        return self.program not in programs.WRITERS and self.subcommand in programs.READING_SUBCOMMANDS

    def paths(self) -> Iterator[tuple[str, bool | None]]:
        """Each operand as a path, with whether it is changed: None when the program is not known."""
        if self.program in ("echo", "printf", "cd") or self.program in programs.WRAPPERS:
            return
        operands = [word.removeprefix("of=") for word in self.operands]
        if self.program in programs.QUOTERS:
            operands = operands[1:]
        for place, word in enumerate(operands, 1):
            yield normal(word, self.folder), self._changes(first=place == 1, last=place == len(operands))

    def includes(self, wanted: Command) -> bool:
        """Whether this runs the same program with at least the same flags and operands."""
        given = self.values | {normal(value) for value in self.values}
        return (
            self.program == wanted.program
            and wanted.flags <= self.flags
            and all(word in given or normal(word) in given for word in wanted.operands)
        )

    def _meanings(self) -> list[str]:
        options = ["", *(f" --{flag}" for flag in self.flags), *(f" {word}" for word in self.arguments)]
        names = (self.program, f"{self.program} {self.subcommand}")
        meanings = [programs.MEANINGS.get(name + option, "") for name in names for option in options]
        return [*meanings, "install add package dependency library"] if self.installs else meanings

    @cached_property
    def installs(self) -> bool:
        """Whether it installs a package by name, and not what the project already lists."""
        adds = self.program in programs.INSTALLERS and self.subcommand in ("install", "add", "i", "require")
        adds |= (self.program, self.subcommand) == ("go", "get")
        return adds and not self.flags & {"r", "e"} and any(word[:1].isalpha() for word in self.operands[1:])

    def _changes(self, *, first: bool, last: bool) -> bool | None:
        if self.only_reads or (first and self.program in programs.INTERPRETERS):
            return False
        if self.program == "cp" and self.arguments[0] in ("-t", "--target-directory"):
            return first
        if self.program in programs.COPIERS:
            return last
        if self.program == "git":
            return self.subcommand in ("rm", "mv", "checkout", "restore", "clean")
        return (
            self.program in programs.WRITERS | programs.READERS | {"dd"} or "in-place" in self.flags or None
        )

    def __str__(self) -> str:
        return " ".join([self.program, *self.arguments])[:200]


@dataclass
class Script:
    commands: list[Command] = field(default_factory=list)
    """A wrapper such as `sudo` comes as a command of its own, before the one that it runs."""
    redirects: list[tuple[str, bool | None]] = field(default_factory=list)
    complete: bool = True
    """False if some of it could not be read, or a program's name is computed."""
    folder: str = ""
    branch: str = ""
    written: list[str] = field(default_factory=list)
    """The text that it is seen to put into files."""


def parse_script(text: str, branch: str = "", folder: str = "") -> Script:
    script = Script(branch=branch, folder=folder)
    _read(text, script, 0)
    return script


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def _read(text: str, script: Script, depth: int) -> None:
    root = Parser(_bash()).parse(text.encode(errors="replace")).root_node
    script.complete &= not root.has_error
    pending: list[Node | str] = [root]
    while pending and len(script.commands) < MAX_COMMANDS:
        node = pending.pop()
        if isinstance(node, str):
            script.folder = node
            continue
        if node.type in ("subshell", "command_substitution"):
            pending.append(script.folder)  # to return to, since a `cd` ends with its subshell
        elif node.type == "command":
            parts = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
            _unwrap([_word(part) for part in parts if part], script, depth, _fed_to(node))
        elif node.type == "file_redirect" and (target := node.child_by_field_name("destination")):
            written = ">" in _source(node)[:3]
            if target.type != "number" and _word(target) != "/dev/null":
                script.redirects.append((normal(_word(target), script.folder), written))
                if written and script.commands and script.commands[-1].program in ("echo", "printf"):
                    script.written.append(" ".join(script.commands[-1].operands))
        pending += reversed(node.named_children)
    script.complete &= not pending


def _fed_to(command: Node) -> str | None:
    """The text of its here-document or here-string."""
    is_redirected = command.parent and command.parent.type == "redirected_statement"
    for each in (*command.children, *(command.parent.children if command.parent and is_redirected else ())):
        if each.type == "herestring_redirect" and each.named_children:
            return _word(each.named_children[-1])
        if each.type == "heredoc_redirect":
            return "".join(_source(part) for part in each.children if part.type == "heredoc_body")
    return None


def _unwrap(words: list[str], script: Script, depth: int, fed: str | None = None) -> None:
    if not words or depth > MAX_DEPTH:
        script.complete &= not words
        return
    name, arguments = words[0].rpartition("/")[2], words[1:]
    program = versioned[1] if (versioned := _PYTHON.fullmatch(name)) else name
    script.complete &= "$" not in program and "`" not in program
    inner = _wrapped(program, arguments)
    own = arguments[: len(arguments) - len(inner)]
    command = Command(program, tuple(own), script.folder, wraps=bool(inner))
    if program == "git" and command.subcommand in ("checkout", "switch"):
        # A start point may follow the branch, as in `git checkout -b fix main`.
        script.branch = command.operands[command.operands.index(command.subcommand) :][:2][-1]
    elif program == "git" and _acts_on_current_branch(command):
        command = replace(command, context="" if "-C" in own else script.branch)
    elif program in programs.SHELLS and not inner and not command.operands and script.commands:
        command = replace(command, context=f"pipe {script.commands[-1].program} shell script")
    script.commands.append(command)
    if program == "cd" and command.operands:
        script.folder = normal(command.operands[0], script.folder)
    if fed is not None and program in ("cat", "tee"):
        script.written.append(fed)
    if fed is not None and program in programs.SHELLS and not inner and not command.operands:
        _read(fed, script, depth + 1)
    elif program in programs.SHELLS and not inner and not command.operands:
        script.complete &= bool(command.flags & {"version", "help"})  # it runs whatever is piped in
    if inner and (program in programs.SHELLS or program in ("eval", "ssh", "watch")):
        _read(inner[0] if program in programs.SHELLS else " ".join(inner), script, depth + 1)
    else:
        _unwrap(inner, script, depth + 1, fed)


def _acts_on_current_branch(git: Command) -> bool:
    names_no_branch = len(git.operands) < 3
    return git.subcommand in ("commit", "merge") or (git.subcommand == "push" and names_no_branch)


def _wrapped(program: str, arguments: list[str]) -> list[str]:
    """The words of the command that this one runs, if any."""
    if program == "eval":
        return arguments
    if program in programs.WRAPPERS and not (program == "command" and "-v" in arguments):
        valued, operands = programs.WRAPPERS[program].split(), int(program in programs.TAKES_OPERAND)
        for place, word in enumerate(arguments):
            if word.startswith("-") or re.match(r"\w+=", word) or (place and arguments[place - 1] in valued):
                continue
            if not operands:
                return arguments[place:]
            operands -= 1
        return []
    if program in programs.RUNNERS and arguments[:1] in (["run"], ["exec"]):
        for place, word in enumerate(arguments[1:], 1):
            if not (word.startswith("-") or arguments[place - 1] in programs.RUNNER_FLAGS):
                return arguments[place:]
        return []
    for place, word in enumerate(arguments):
        if (
            (program in programs.SHELLS and re.fullmatch("-[a-z]{0,4}c", word))
            or (program == "python" and word == "-m" and not place)
            or (program == "find" and word in ("-exec", "-execdir"))
            or (program == "kubectl" and word == "--")
        ):
            return arguments[place + 1 :]
    return []


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: Node) -> str:
    """A word as the program gets it, with its quotes and escapes removed."""
    source = _source(node)
    if len(source) > 2_000 or not re.search(r"""["'\\]""", source):
        return source[1:-1] if source[:1] in ("'", '"') else source
    try:
        return " ".join(shlex.split(source))
    except ValueError:
        return source
