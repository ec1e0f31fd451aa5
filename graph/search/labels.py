"""Short digests of a memory's text, tags and metadata, so that filters can find it without holding them."""

from __future__ import annotations

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

RULE, RULE_DETAILS = "rule", frozenset({"rule", "matcher", "policy", "added_policies"})
"""The label of a memory that has one of these details, and so bears on actions whatever its type."""
CORE = "core"
"""The label of a core memory."""
DISPUTED = "disputed"
"""The label of a memory that is in an open conflict."""
LEARNED, LEARNED_KINDS = "learned", ("lesson", "decision", "command")
"""The label of these kinds of insight, which were learned from an agent's work."""


def fingerprint(labels: Iterable[str]) -> int:
    """A number that changes when the labels do. It fits a 64-bit column."""
    return int(_digest("".join(labels))[:15], 16)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def text_label(text: str) -> str:
    return _digest("text " + " ".join(text.casefold().split()).rstrip(".!?…。！？ "))


def link_label(target: str) -> str:
    return _digest("link " + target)


def field_labels(tags: Iterable[str], metadata: Mapping[str, Any]) -> list[str]:
    pairs = (json.dumps([key, _canonical(value)], sort_keys=True) for key, value in metadata.items())
    return [*map(_tag_label, tags), *map(_digest, pairs)]


def _tag_label(tag: str) -> str:
    """People write one tag as `Work`, `work` and `#work`."""
    return _digest("tag " + unicodedata.normalize("NFC", tag.casefold()).removeprefix("#"))


def _canonical(value: Any) -> Any:
    """A JSON value with whole numbers as integers, so that 1 and 1.0 are equal."""
    if isinstance(value, Mapping):
        return {str(key): _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
