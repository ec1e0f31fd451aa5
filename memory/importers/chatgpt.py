"""ChatGPT's conversations.json. A conversation is a tree, and only its live branch is read."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from graph.errors import InvalidInput
from graph.records import Authority, MemoryType
from memory.importers.chat import in_one_session, read_message
from memory.importers.items import Entry, Item, Skipped, guarded, statement
from memory.importers.json_values import line_of, part
from memory.importers.origin import Origin
from memory.importers.text import paragraphs
from memory.importers.times import read_time

Node = dict[str, Any]
_PRIVATE = ("thoughts", "reasoning_recap")
_MARKER = re.compile("\ue200([^\ue200\ue201]*)\ue201")  # the web page draws these as links and cards
_INSTRUCTIONS = {"about_user_message": "user_profile", "about_model_message": "user_instructions"}
_UNTITLED = "New chat"


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("mapping"), dict) and "text" not in record


def read(line: int, conversation: dict[str, Any], origin: Origin) -> Iterator[Item]:
    if not recognises(conversation):
        raise InvalidInput("a ChatGPT conversation must have a mapping")
    nodes = {key: part(conversation["mapping"], key, dict) for key in conversation["mapping"]}
    branch = _live_branch(nodes, conversation.get("current_node"))
    for key in nodes.keys() - branch.keys():
        if nodes[key].get("message"):
            yield Skipped("messages that were edited or regenerated")
    yield from in_one_session(_messages(line, list(branch.values()), conversation))


def _live_branch(nodes: dict[str, Node], current: object) -> dict[str, Node]:
    """From the root to `current_node`. An export with none shows the latest reply at each fork."""
    if current and not (isinstance(current, str) and current in nodes):
        raise InvalidInput(
            "current_node: names no message of this conversation, so its live branch is unknown"
        )
    key = current or _last_leaf(nodes)
    branch: dict[str, Node] = {}
    while isinstance(key, str) and key in nodes:
        if key in branch:
            raise InvalidInput("this conversation's messages form a loop")
        branch[key] = nodes[key]
        key = nodes[key].get("parent")
    return dict(reversed(branch.items()))


def _last_leaf(nodes: dict[str, Node]) -> Any:
    parents = {str(node.get("parent")) for node in nodes.values()}

    def written(key: str) -> float:
        time = part(nodes[key], "message", dict).get("create_time")
        return time if isinstance(time, int | float) else 0

    leaves = [key for key in reversed(nodes) if key not in parents]
    return max(leaves, key=written, default=next(iter(nodes), None))


def _messages(line: int, branch: list[Node], conversation: dict[str, Any]) -> Iterator[Item]:
    title = conversation.get("title")
    shared: dict[str, Any] = {
        "session": conversation.get("conversation_id") or conversation.get("id"),
        "metadata": {"title": title} if title else None,
    }
    at = read_time("create_time", conversation.get("create_time") or None)

    def read_node(start: int, node: Node) -> Iterator[Item]:
        nonlocal at
        if message := part(node, "message", dict):
            at = read_time("create_time", message.get("create_time") or None) or at
            yield from _message(start, message, at, shared)

    if isinstance(title, str) and title.strip() not in ("", _UNTITLED):
        # Recall searches no metadata. A model wrote the title.
        about: dict[str, Any] = {"memory_type": MemoryType.REFERENCE, "authority": Authority.AGENT, "at": at}
        yield statement(line, f"Conversation: {title.strip()}", **about, **shared)
    for node in branch:
        start = line_of(node, line)
        yield from guarded(start, read_node(start, node))


def _message(line: int, message: Node, at: datetime | None, shared: dict[str, Any]) -> Iterator[Item]:
    author, content, metadata = (part(message, name, dict) for name in ("author", "content", "metadata"))
    if instructions := list(_instructions(content, metadata)):
        for text in instructions:
            found = statement(line, text, at=at, section="custom instructions")
            yield replace(found, is_line=True, is_standing=True) if isinstance(found, Entry) else found
        return
    marked = "\n".join(_texts(content))
    text, bare = _MARKER.sub(_shown, marked).strip(), _MARKER.sub("", marked).strip()
    if (
        metadata.get("is_visually_hidden_from_conversation")
        or content.get("content_type") in _PRIVATE
        or not text
    ):
        yield Skipped("hidden or empty messages")
        return
    said = {"role": author.get("role"), "name": author.get("name"), "content": text}
    for item in read_message(line, said, at=at, **shared):
        yield item.once_read_as(text=bare) if isinstance(item, Entry) and bare != text else item


def _instructions(content: dict[str, Any], metadata: dict[str, Any]) -> Iterator[str]:
    """The user's custom instructions. The content has them in a fence, inside ChatGPT's own prompt."""
    for typed, wrapped in _INSTRUCTIONS.items():
        text = part(part(metadata, "user_context_message_data", dict), typed, str)
        prompt = part(content, wrapped, str)
        text = text or prompt.partition("```")[2].rpartition("```")[0] or prompt
        yield from (words for _, words in paragraphs(text.splitlines()))


def _shown(marker: re.Match[str]) -> str:
    """An entity, a product or a link stands for its name in the sentence. A citation stands for nothing."""
    kind, *fields = marker[1].split("\ue202")
    if not fields or kind not in ("entity", "product_entity", "product", "url", "link_title", "video"):
        return ""
    if not fields[0].startswith("["):
        return f"{fields[0]} ({fields[-1]})" if fields[-1].startswith("http") and fields[1:] else fields[0]
    try:
        return str(json.loads(fields[0])[:2][-1])
    except (ValueError, IndexError, RecursionError):
        return fields[0]


def _texts(content: dict[str, Any]) -> Iterator[str]:
    for each in [*part(content, "parts", list), content.get("text"), content.get("result")]:
        if isinstance(each, str):
            yield each
        elif isinstance(each, dict) and isinstance(each.get("text"), str):
            yield each["text"]  # what was said aloud
        elif isinstance(each, dict) and each.get("content_type") == "image_asset_pointer":
            yield "[image]"
