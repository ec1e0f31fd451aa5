"""Markdown, such as MEMORY.md, CLAUDE.md and AGENTS.md: a memory for each bullet, paragraph and table row."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TextIO

import yaml
from click import unstyle
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from graph.records import MemoryType
from graph.validation import MAX_NOTE_CHARACTERS
from memory.importers.items import BadRecord, Entry, Item, Skipped, Unreadable, statement
from memory.importers.limits import MAX_MARKDOWN_CHARACTERS, MAX_NESTING
from memory.importers.options import ImportOptions
from memory.importers.times import read_time
from memory.portability.markdown import SECTIONS
from memory.tiers.fence import without_context

LONGEST_TOPIC = 120
LONGEST_LIST_NUMBER = 3
"""Digits. A longer number, such as a year, is part of what is said."""
_SECTION_TYPES = {title.casefold(): types[0] for title, types in SECTIONS.items()}
_SECTION_TYPES["constraints"] = MemoryType.CONSTRAINT
# Titles that say what kind of file this is, and nothing about a bullet.
_NO_TOPIC = {
    *_SECTION_TYPES,
    "memory",
    "memories",
    "memory index",
    "notes",
    "memory.md",
    "claude.md",
    "agents.md",
}
# Under these, a bullet on its own would say the opposite of what is meant.
_FORBIDS = re.compile(
    r"\W*(?:(?:things|what) (?:to avoid|(?:not|never) to do|to never do)"
    r"|(?:you )?(?:must|should) (?:not|never)|never"
    r"|do not|don['’]?ts?|avoid|forbidden|prohibited|not allowed)"
    r"(?: do)?(?: (?:this|these|(?:any of )?the following))?\W*",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"(?:never|no|not|do not|don['’]?t|avoid)\b", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w-]+:)(.{0,10000}?)\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_OTHER_BULLET = re.compile(r"^([ \t]*+)[•◦▪–][ \t]", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Place:
    """What a block stands under."""

    about: dict[str, Any]
    """Arguments of `remember` that the whole file shares."""
    section: str | None = None
    topic: str | None = None
    memory_type: MemoryType | None = None
    forbids: bool = False

    def under(self, title: str) -> _Place:
        name = title.rstrip(": ")
        forbids = len(name) <= LONGEST_TOPIC and bool(_FORBIDS.fullmatch(name))
        is_topic = 0 < len(name) <= LONGEST_TOPIC and name.casefold() not in _NO_TOPIC and not forbids
        kind = _SECTION_TYPES.get(name.casefold(), self.memory_type)
        return replace(self, topic=name if is_topic else self.topic, memory_type=kind, forbids=forbids)

    def item(self, node: Node, text: str, memory_type: MemoryType | None = None) -> Item:
        kind = memory_type or self.memory_type
        found = statement(
            _line(node), text, topic=self.topic, section=self.section, memory_type=kind, **self.about
        )
        return replace(found, is_line=True) if isinstance(found, Entry) else found


def read_markdown(file: TextIO, options: ImportOptions) -> Iterator[Item]:
    source = file.read(MAX_MARKDOWN_CHARACTERS + 1)
    if len(source) > MAX_MARKDOWN_CHARACTERS:
        raise Unreadable(f"a Markdown file may have at most {MAX_MARKDOWN_CHARACTERS:,} characters")
    if "\0" in source:
        raise Unreadable(
            "this is not text: it holds a NUL character", source.count("\n", 0, source.index("\0")) + 1
        )
    about, source = _front_matter(_OTHER_BULLET.sub(r"\1- ", without_context(unstyle(source))))
    tokens = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").parse(source)
    if deepest := next((token for token in tokens if token.level >= MAX_NESTING - 1 and token.map), None):
        raise Unreadable(f"blocks may nest at most {MAX_NESTING // 2 - 1} deep", (deepest.map or [0])[0] + 1)
    said = read_time("date", about.get("date") or about.get("created"), options.date_order)
    shared = {"at": said, "reason": about.get("description", "").strip()[:MAX_NOTE_CHARACTERS] or None}
    top = _Place(shared).under(about.get("title") or about.get("name") or "")
    for place, blocks in _sections(Node([_flat(token) for token in tokens]).children, top):
        yield from _blocks(blocks, place)


def _front_matter(source: str) -> tuple[dict[str, str], str]:
    """Its plain values, and the text with as many empty lines in its place."""
    match = _FRONT_MATTER.match(source)
    try:
        values = yaml.load(match[1], yaml.BaseLoader) if match else None  # this loader builds only text
    except (yaml.YAMLError, RecursionError):
        values = None
    if not match or not isinstance(values, dict):
        return {}, source
    about = {name: value for name, value in values.items() if isinstance(value, str)}
    return about, "\n" * match[0].count("\n") + source[match.end() :]


def _sections(nodes: Sequence[Node], top: _Place) -> Iterator[tuple[_Place, list[Node]]]:
    trail: list[tuple[str, str, _Place]] = []
    place, blocks = top, list[Node]()
    for node in nodes:
        if node.type != "heading":
            blocks.append(node)
            continue
        yield place, blocks
        trail = [step for step in trail if step[0] < node.tag]
        path = " > ".join([*(title for _, title, _ in trail), _words(node)])
        place = (trail[-1][2] if trail else top).under(_words(node))
        place, blocks = replace(place, section=path[: LONGEST_TOPIC * 4]), []
        trail.append((node.tag, _words(node), place))
    yield place, blocks


def _blocks(nodes: Sequence[Node], place: _Place, *, in_item: bool = False) -> Iterator[Item]:
    inner = place
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if node.type in ("paragraph", "heading"):
            text = _words(node)
            leads = following is not None and following.type.endswith(("_list", "fence"))
            introduces = leads and text.endswith(":") and len(text) <= LONGEST_TOPIC
            inner = place.under(text) if introduces or (leads and in_item) else place
            # A lead-in such as "Always run these:" can be a rule, so only a bare label is left out.
            if text and not (introduces and (inner.forbids or len(text.split()) < 4)):
                yield _said(node, text, place if in_item else replace(place, forbids=False))
            inner = replace(inner, forbids=inner.forbids or (place.forbids and not in_item))
        else:
            yield from _block(node, inner)


def _said(node: Node, text: str, place: _Place) -> Item:
    if not place.forbids:
        return place.item(node, text)
    rule = (
        text
        if _NEGATIVE.match(text)
        else f"Never {text[0].lower() if text[1:2].islower() else text[0]}{text[1:]}"
    )
    return place.item(node, rule, MemoryType.CONSTRAINT)


def _block(node: Node, place: _Place) -> Iterator[Item]:
    match node.type:
        case "bullet_list" | "ordered_list":
            for item in node.children:
                _keep_number(item)
                yield from _blocks(item.children, place, in_item=True)
        case "blockquote":
            yield from _blocks(node.children, place)
        case "fence" | "code_block" if node.content.strip():
            yield place.item(node, node.content.strip("\n"), MemoryType.REFERENCE)
        case "html_block":
            text = _COMMENT.sub("", node.content).strip()
            yield place.item(node, text, MemoryType.REFERENCE) if text else Skipped("comments")
        case "table":
            yield from _table(node, place)
        case "hr" | "fence" | "code_block":
            pass
        case _:
            yield BadRecord(_line(node), f"a block of the kind {node.type} can't be read")


def _keep_number(item: Node) -> None:
    if len(item.info) > LONGEST_LIST_NUMBER:
        first = next((node.token for node in item.walk() if node.type == "inline"), None)
        if first:
            first.content = f"{item.info}{item.markup} {first.content}"


def _table(table: Node, place: _Place) -> Iterator[Item]:
    header, *rows = (row for part in table.children for row in part.children)
    for row in rows:
        cells = zip(map(_words, header.children), map(_words, row.children), strict=False)
        if text := "; ".join(f"{name}: {value}" if name else value for name, value in cells if value):
            yield place.item(row, text)


def _flat(token: Token) -> Token:
    """An inline token with its words as its content. Only bold type and comments are taken out."""
    if token.type != "inline":
        return token
    parts: list[str] = []
    closers: list[str] = []
    for child in token.children or []:
        if child.nesting > 0:
            # Inside a word, as in src/**/*.py, the stars are not bold type.
            is_bold = child.markup == "**" and (not parts or parts[-1][-1].isspace())
            mark = "" if is_bold or child.type == "link_open" else child.markup
            closers.append(
                f" ({child.attrs['href']})" if child.type == "link_open" and not child.markup else mark
            )
        elif child.nesting < 0:
            mark = closers.pop()
        else:
            mark = _leaf(child)
        parts += [mark] if mark else []
    return token.copy(content=" ".join("".join(parts).split()), children=[])


def _leaf(token: Token) -> str:
    if token.type == "code_inline":
        return f"`{token.content}`"
    if token.type == "html_inline" and token.content.startswith("<!--"):
        return ""
    return " " if token.type.endswith("break") else token.content


def _words(node: Node) -> str:
    return node.children[0].content if node.children else ""


def _line(node: Node) -> int | None:
    return node.map[0] + 1 if node.map else None
