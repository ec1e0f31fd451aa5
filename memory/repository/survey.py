"""Reading a checkout's files into lines. No model runs, and no store is touched."""

from __future__ import annotations

import hashlib
import io
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from graph.errors import InvalidInput
from graph.records import MemoryType
from memory.importers import formats
from memory.importers.decoding import as_text
from memory.importers.items import BadRecord, Entry, Notice, Unreadable
from memory.importers.keys import plain_text
from memory.importers.markdown import properties_of
from memory.importers.options import ImportOptions
from memory.importers.origin import Origin
from memory.portability.policy_file import LARGEST_FILE, FileRule, numbered_rules
from memory.repository.tree import CLAUDE_RULES, POLICY_FILES, Tree
from meta.policies.scope import Scope

LARGEST_INSTRUCTIONS = 1 << 20
MOST_PATTERNS = 1000
_IMPORT = re.compile(r"`[^`]*`|(?<!\S)@((?:\\ |[^\s#])+?\.(?:md|markdown|mdc|mdx|txt))(?:#\S*)?(?![\w/-])")
_BRACES = re.compile(r"\{([^{}]*)\}")
_OUTER_COMMA = re.compile(r",(?![^{]*\})")
_RULES_KEY = re.compile(rb"^[^\w\s]*rules\b", re.MULTILINE)
# Whatever an imported file is called, it is an agent's instructions, and no note or chat.
_AS_INSTRUCTIONS = Origin(PurePath("AGENTS.md"), ImportOptions(format="markdown"))


@dataclass(frozen=True)
class Source:
    """A file that an agent or `memory trust` looks for by name."""

    path: str
    name: str
    """One of `NAMES` or `POLICY_FILES`."""
    folder: str = ""
    """The one that it speaks for."""


@dataclass(frozen=True)
class Line:
    key: str
    """The same for the same words in the same scope and under the same heading, in any file."""
    file: str
    """Its source's, or one that this imports."""
    number: int | None
    source: Source
    said: Entry | FileRule
    scope: Scope | None = None
    is_personal: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}" if self.number else self.file


@dataclass
class Survey:
    tree: Tree
    folders: set[str]
    """Those that were looked in."""
    sources: list[Source] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)
    """Of each file that was read."""
    lines: list[Line] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why, by file."""
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    """Sources that were not read whole. A line that one seems to lack may still be in it."""

    @classmethod
    def of(cls, top: Path, folders: Iterable[str], *, walk: bool = False) -> Survey:
        """The files of the top and of these folders. With `walk`, those of every folder."""
        survey = cls(Tree(top), {"", *folders, *(Tree(top).folders() if walk else ())})
        tree = survey.tree
        sources = [Source(name, name) for name in POLICY_FILES if tree.has(name)]
        for folder in filter(tree.is_own_folder, sorted(survey.folders)):
            sources += [Source(path, name, folder) for path, name in tree.files_in(folder)]
        for source in sources:
            survey._read(source.path, source, Scope(folder=source.folder) if source.folder else None, set())
        survey.sources = [source for source in sources if source.path in survey.sizes]
        return survey

    def distinct(self) -> list[Line]:
        """Each once, the policy file's first."""
        first: dict[str, Line] = {}
        return [first.setdefault(line.key, line) for line in self.lines if line.key not in first]

    def fail(self, source: Source, file: str, number: int | None, cause: str) -> None:
        self.unread.add(source.path)
        problem = f"{file}{f':{number}' if number else ''}: {cause}"
        self.problems += [problem] * (problem not in self.problems)

    def _read(self, file: str, source: Source, scope: Scope | None, seen: set[str]) -> None:
        seen.add(file)
        if cause := self.tree.refusal(file):
            self.skipped[file] = cause
            return
        is_policies = source.name in POLICY_FILES
        most = LARGEST_FILE if is_policies else LARGEST_INSTRUCTIONS
        try:
            with (self.tree.top / file).open("rb") as stream:
                content = stream.read(most + 1)
            if len(content) > most:
                raise Unreadable(f"it is larger than {most >> 20} MB")
            if file.encode(errors="replace").decode() != file:
                raise Unreadable("its name is not valid UTF-8")
            if is_policies:
                self._read_policies(content, source)
            else:
                self._read_markdown(content, file, source, scope, seen)
        except OSError as error:
            self.fail(source, file, None, error.strerror or str(error))
        except InvalidInput as error:
            cause = _without_option(str(error))
            self.fail(source, file, error.line if isinstance(error, Unreadable) else None, cause)

    def _read_policies(self, content: bytes, source: Source) -> None:
        try:
            rules = numbered_rules(content)
        except Unreadable:
            if _RULES_KEY.search(content):
                raise
            self.skipped[source.path] = "it has no list under `rules:`, so it may be another program's"
            self.unread.add(source.path)
            return
        self.sizes[source.path], is_personal = len(content), self.tree.is_personal(source.path)
        for number, rule in rules:
            key = _digest(rule.written())
            self.lines.append(Line(key, source.path, number, source, rule, rule.within, is_personal))

    def _read_markdown(
        self, content: bytes, file: str, source: Source, scope: Scope | None, seen: set[str]
    ) -> None:
        document, imports = formats.recognise(io.BytesIO(content), _AS_INSTRUCTIONS), list[str]()
        if source.name == CLAUDE_RULES and file == source.path:
            with as_text(document.stream, document.encoding) as text:
                paths = _patterns(properties_of(text.read()).get("paths", ()))
            scope = Scope.of(folder=source.folder, paths=paths) if paths else scope
        self.sizes[file], is_personal = len(content), any(map(self.tree.is_personal, {source.path, file}))
        for item in formats.read(document, _AS_INSTRUCTIONS):
            if isinstance(item, BadRecord):
                self.fail(source, file, item.line, item.message)
            elif isinstance(item, Notice) and document.is_encoding_guessed:  # the others are about dates
                self.warnings.append(f"{file} {_without_option(item.message)}")
            elif isinstance(item, Entry):
                words, is_code = item.request.text, item.request.memory_type is MemoryType.REFERENCE
                imports += [] if is_code else filter(None, _IMPORT.findall(words))
                if is_code or _IMPORT.sub(lambda found: "" if found[1] else found[0], words).strip():
                    self.lines.append(
                        Line(_key(item, scope), file, item.line, source, item, scope, is_personal)
                    )
        for written in imports:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file), written.replace("\\ ", " ")))
            if written.startswith(("~", "/")) or path.startswith("../"):
                self.skipped[written] = "it is outside the repository"
            elif not self.tree.has(path):
                self.skipped[path] = f"{file} imports it, and it is missing"
            elif path not in seen:
                self._read(path, source, scope, seen)


def _without_option(message: str) -> str:
    """The importer's advice may name an option that only `memory import` has."""
    cause, _, advice = message.partition(". ")
    return f"{cause}. Save it as UTF-8." if "--encoding" in advice else message


def _patterns(given: object) -> list[str]:
    """`paths` is a list of patterns, or one text with commas between them."""
    listed = _OUTER_COMMA.split(given) if isinstance(given, str) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(each, str) for each in listed):
        raise Unreadable("paths: must be a list of patterns")
    found = (whole for each in listed if each.strip() for whole in _expanded(each.strip().removeprefix("./")))
    patterns = [each for each, _ in zip(found, range(MOST_PATTERNS + 1), strict=False)]
    if len(patterns) > MOST_PATTERNS:
        raise Unreadable(f"paths: may have at most {MOST_PATTERNS:,} patterns")
    return patterns


def _expanded(pattern: str) -> Iterator[str]:
    pending = [pattern]
    while pending:
        each = pending.pop()
        if braces := _BRACES.search(each):
            before, after = each[: braces.start()], each[braces.end() :]
            pending += [before + choice.strip() + after for choice in reversed(braces[1].split(","))]
        else:
            yield each


def words_of(key: str) -> str:
    """The part of a line's key that no heading changes."""
    return key.partition(" ")[0]


def _key(entry: Entry, scope: Scope | None) -> str:
    words = [plain_text(entry.request.text), entry.request.authority, scope and scope.model_dump()]
    return f"{_digest(words)} {_digest(plain_text(entry.topic or ''))}"


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]
