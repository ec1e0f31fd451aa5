"""A notebook as it is on the disk."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from graph.errors import InvalidInput
from graph.language.redaction import redact
from memory.importers.items import BadRecord, Entry
from memory.importers.subjects import label_of
from memory.mirror import files
from memory.mirror.notebooks import Notebook
from memory.mirror.pages import Page, digest


class Note(NamedTuple):
    key: str
    """The digest of its words, and then that of its heading, which is part of what it says."""
    entry: Entry


class Sheet(NamedTuple):
    path: Path
    text: str | None
    page: Page
    notes: list[Note]
    problems: list[str]

    @property
    def is_blank(self) -> bool:
        """Missing or emptied, which says nothing of what is true."""
        return not (self.text or "").strip("\ufeff \t\r\n")


def words_in(key: str) -> str:
    return key.partition(" ")[0]


def sheet_of(notebook: Notebook, path: Path) -> Sheet:
    text = files.read(path)
    page = notebook.layout.split(text or "")
    items = list(notebook.layout.read(page.rest, path))
    notes = [Note(_key(each), each) for each in items if isinstance(each, Entry)]
    problems = [f"{path}, at {each.line}: {each.message}" for each in items if isinstance(each, BadRecord)]
    return Sheet(path, text, page, notes, problems)


def sheets_of(notebook: Notebook) -> tuple[list[Sheet], list[str]]:
    """Those that can be read, and what is wrong with any."""
    sheets, problems = [], []
    for path in notebook.files():
        try:
            sheets.append(sheet_of(notebook, path))
        except (InvalidInput, OSError) as error:
            problems.append(left_alone(path, error))
    return sheets, problems + [problem for each in sheets for problem in each.problems]


def left_alone(path: Path, error: Exception) -> str:
    return f"{path} was left as it is: {error.strerror if isinstance(error, OSError) else error}."


def _key(entry: Entry) -> str:
    words, label = digest(redact(entry.request.text)[0]), label_of(entry)
    return f"{words} {digest(label)[:8]}" if label else words
