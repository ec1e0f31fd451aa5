"""Markdown, such as MEMORY.md, CLAUDE.md and AGENTS.md: a memory for each bullet, paragraph and table row."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from typing import Any, TextIO

import yaml
from click import unstyle
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.front_matter import front_matter_plugin

from graph.records import Authority, MemoryType
from graph.validation import MAX_NOTE_CHARACTERS
from memory.importers import notes
from memory.importers.items import BadRecord, Entry, Item, Notice, Skipped, Unreadable, statement
from memory.importers.limits import MAX_MARKDOWN_CHARACTERS, MAX_NESTING
from memory.importers.origin import Origin
from memory.portability.markdown import SECTIONS, UNTRUSTED_MARK, UNTRUSTED_TITLE
from memory.tiers.fence import without_context

LONGEST_TOPIC = 120
LONGEST_FRONT_MATTER = 10_000
LONGEST_LIST_NUMBER = 3
"""Digits. A longer number, such as a year, is part of what is said."""
_SECTION_TYPES = {title.casefold(): types[0] for title, types in SECTIONS.items()}
_SECTION_TYPES["constraints"] = MemoryType.CONSTRAINT
# Titles that say what kind of file this is, and nothing about a bullet.
_NO_TOPIC = {
    *_SECTION_TYPES,
    UNTRUSTED_TITLE.casefold(),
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
_ENTRY_DIVIDER = re.compile(r"^§[ \t]*$", re.MULTILINE)  # of Hermes Agent's MEMORY.md and USER.md
_OTHER_BULLET = re.compile(r"^([ \t]*+)[•◦▪–][ \t]", re.MULTILINE)
_PROPERTY = re.compile(r"[\w-]+:")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Note:
    """What holds for a whole file."""

    about: dict[str, Any]
    """Arguments of `remember`."""
    dates: notes.Dates
    subject: str | None
    is_note: bool
    """It is not an agent's instructions, in which double brackets are more likely TOML or Bash."""

    def shown(self, text: str) -> str:
        text = notes.without_callout(text)
        return notes.without_links(text) if self.is_note else text


@dataclass(frozen=True, slots=True)
class _Place:
    """What a block stands under."""

    note: _Note
    day: datetime | None
    section: str | None = None
    title: str | None = None
    topic: str | None = None
    """The nearest title that is more than a date."""
    memory_type: MemoryType | None = None
    forbids: bool = False

    def under(self, title: str) -> _Place:
        name = title.rstrip(": ")
        forbids = len(name) <= LONGEST_TOPIC and bool(_FORBIDS.fullmatch(name))
        is_topic = 0 < len(name) <= LONGEST_TOPIC and name.casefold() not in _NO_TOPIC and not forbids
        place = replace(
            self, memory_type=_SECTION_TYPES.get(name.casefold(), self.memory_type), forbids=forbids
        )
        if not is_topic:
            return place
        day, topic = self.note.dates.split(self.note.shown(name))
        return replace(place, day=day or self.day, title=name, topic=topic or self.topic)

    def item(self, node: Node, text: str, memory_type: MemoryType | None = None) -> Item:
        is_verbatim = memory_type is MemoryType.REFERENCE
        shown = text if is_verbatim else self.note.shown(text)
        if not shown:
            return Skipped("embeds, comments and empty callouts")
        fields = self.note.about | {"at": self.day, "memory_type": memory_type or self.memory_type}
        if shown.startswith(UNTRUSTED_MARK):
            shown, fields = shown.removeprefix(UNTRUSTED_MARK), fields | {"authority": Authority.TOOL}
        found = statement(_line(node), shown, topic=self.topic, section=self.section, **fields)
        if not isinstance(found, Entry):
            return found
        found = replace(found, last_line=node.map[1] if node.map else None)
        was = replace(found.with_request(text=text, at=self.note.about["at"]), topic=self.title)
        is_day = bool(self.day and self.day.time() == time())
        return replace(
            found,
            is_line=True,
            is_local=is_day,
            in_note=self.note.is_note,
            subject=self.note.subject,
            formerly=was if was != found else None,
        )


def read_markdown(file: TextIO, origin: Origin) -> Iterator[Item]:
    source = file.read(MAX_MARKDOWN_CHARACTERS + 1)
    if len(source) > MAX_MARKDOWN_CHARACTERS:
        raise Unreadable(f"a Markdown file may have at most {MAX_MARKDOWN_CHARACTERS:,} characters")
    if "\0" in source:
        raise Unreadable(
            "this is not text: it holds a NUL character", source.count("\n", 0, source.index("\0")) + 1
        )
    # After a no-break space, as copied from a web page, a dash would start no bullet.
    source = without_context(unstyle(source)).replace("\xa0", " ")
    source = _ENTRY_DIVIDER.sub("", _OTHER_BULLET.sub(r"\1- ", source))
    properties, tokens = _parsed(source, is_note=notes.is_note(origin.path))
    if deepest := next((token for token in tokens if token.level >= MAX_NESTING - 1 and token.map), None):
        raise Unreadable(f"blocks may nest at most {MAX_NESTING // 2 - 1} deep", (deepest.map or [0])[0] + 1)
    page = Node([_flat(token) for token in tokens])
    top = _top(properties or {}, page.children, origin)
    if properties is None:
        yield Notice("has properties that are not valid YAML. They were stored as text, and date nothing.")
        yield top.item(page.children[0], page.children[0].content, MemoryType.REFERENCE)
    elif top.note.is_note and "name" not in properties and (told := notes.described(properties)):
        yield top.item(page.children[0], notes.without_links(told), MemoryType.REFERENCE)
    for place, blocks in _sections(page.children, top):
        yield from _blocks(blocks, place)
    yield from top.note.dates.doubts


def properties_of(source: str) -> dict[str, Any]:
    """Its front matter, with every value as text."""
    return _parsed(source, is_note=False)[0] or {}


def _parsed(source: str, *, is_note: bool) -> tuple[dict[str, Any] | None, list[Token]]:
    """The properties, or None for a note's broken ones. What else stands between two rules is text."""
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").use(front_matter_plugin)
    page = source.lstrip("\n")
    tokens = parser.parse(page)
    values: Any = {}
    if tokens and tokens[0].type == "front_matter":
        block, values = tokens[0].content, ""
        if block[:1].strip() and len(block) <= LONGEST_FRONT_MATTER:
            try:
                values = yaml.load(block, yaml.BaseLoader) or ""  # this loader builds only text
            except (yaml.YAMLError, RecursionError):
                values = None if is_note and _PROPERTY.match(block) else ""
        if not isinstance(values, dict | None):
            values, tokens = {}, parser.disable("front_matter").parse(page)
    for token in tokens:
        token.map = token.map and [line + len(source) - len(page) for line in token.map]
    return values, tokens


def _top(properties: dict[str, Any], nodes: Sequence[Node], origin: Origin) -> _Place:
    plain = {name: value for name, value in properties.items() if isinstance(value, str)}
    dates, is_note = notes.Dates(origin.options.date_order), notes.is_note(origin.path)
    said = dates.stated(plain.get("date") or plain.get("created", ""))
    named_day, name = dates.split(origin.path.stem)
    about = {
        "at": said,
        "reason": plain.get("description", "").strip()[:MAX_NOTE_CHARACTERS] or None,
        "tags": notes.tags_in(properties),
    }
    title = plain.get("title") or plain.get("name") or ""
    opening = next((node for node in nodes if node.type != "front_matter"), None)
    heading = _words(opening) if opening and opening.tag == "h1" else ""
    subject = notes.subject_of(name, dates.split(title or heading)[1]) if is_note else None
    day = said if said and plain.get("date") else named_day or said
    return _Place(_Note(about, dates, subject, is_note), day).under(title)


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
        case "fence" if place.note.is_note and node.info.strip() in notes.QUERIES:
            yield Skipped("a note app's queries")
        case "fence" | "code_block" if node.content.strip():
            yield place.item(node, node.content.strip("\n"), MemoryType.REFERENCE)
        case "html_block":
            text = _COMMENT.sub("", node.content).strip()
            yield place.item(node, text, MemoryType.REFERENCE) if text else Skipped("comments")
        case "table":
            yield from _table(node, place)
        case "hr" | "front_matter" | "fence" | "code_block":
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
    first, _, rest = "".join(parts).partition("\n")
    words = [" ".join(line.split()) for line in (first, rest)]
    # A callout's title ends with its line.
    return token.copy(
        content=("\n" if notes.opens_callout(words[0]) else " ").join(words).strip(), children=[]
    )


def _leaf(token: Token) -> str:
    if token.type == "code_inline":
        return f"`{token.content}`"
    if token.type == "html_inline" and token.content.startswith("<!--"):
        return ""
    return "\n" if token.type.endswith("break") else token.content


def _words(node: Node) -> str:
    return node.children[0].content if node.children else ""


def _line(node: Node) -> int | None:
    return node.map[0] + 1 if node.map else None
