"""YAML that holds only JSON's values, and means what it seems to: `no`, `010` and `2025-03-01` are text."""

from __future__ import annotations

import json
import re
import unicodedata
from typing import Any

import yaml

from memory.importers.items import Unreadable

_TAG = "tag:yaml.org,2002:"
_WHOLE = r"[-+]?(0|[1-9][0-9]{0,400})"
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": _WHOLE,
    "float": rf"({_WHOLE}(\.[0-9]*)?|[-+]?\.[0-9]+)([eE][-+]?[0-9]+)?",
}
_CUT_BY_COMMENT = re.compile(r" +#[^\s#]")
# YAML takes a no-break space for a letter, so a key or a dash before one becomes part of a text.
_ODD_SPACE = re.compile(r"(?:-|\w+:)?([\xa0\u2000-\u200a\u202f\u3000])")
_QUOTE_IT = "Put the value in quotes, or on its own lines after |"


class Block(str):
    """A text that is written on lines of its own, with no quotes."""


class Lined(dict[str, Any]):
    """A mapping that knows where it starts."""

    line: int


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def scan_plain(self) -> yaml.ScalarToken:
        token: yaml.ScalarToken = super().scan_plain()
        if odd := _ODD_SPACE.match(token.value):
            cause = f"it has U+{ord(odd[1]):04X}, the {unicodedata.name(odd[1]).lower()},"
            raise Unreadable(f"{cause} where YAML needs a plain space. Retype it", token.start_mark.line + 1)
        return token

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        line, end = event.start_mark.line + 1, event.end_mark
        if event.anchor:  # a few aliases can stand for billions of values
            raise Unreadable(f"anchors (&) and aliases (*) are not read. Write it out. {_QUOTE_IT}", line)
        if event.tag:  # CEL's "not" would be lost
            raise Unreadable(f"YAML takes a leading ! for a tag. {_QUOTE_IT}", line)
        is_bare = isinstance(event, yaml.ScalarEvent) and not event.style and event.value
        if is_bare and _CUT_BY_COMMENT.match(end.buffer, end.pointer):
            raise Unreadable(f"YAML takes # for a comment. If it is one, add a space. {_QUOTE_IT}", line)
        return super().compose_node(parent, index)

    def lined(self, node: yaml.MappingNode) -> Lined:
        mapping = Lined()
        mapping.line = node.start_mark.line + 1
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Unreadable(f"a key must be text. {_QUOTE_IT}", key.start_mark.line + 1)
            if key.value in mapping:
                raise Unreadable(f"the key {key.value!r:.80} is given twice", key.start_mark.line + 1)
            mapping[key.value] = self.construct_object(value, deep=True)
        return mapping


class _Dumper(yaml.SafeDumper):
    """It quotes whatever this reader or a YAML 1.1 reader would not take for text."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def text(self, value: str) -> yaml.ScalarNode:
        is_block = isinstance(value, Block) or "\n" in value
        style = '"' if not value.replace("\n", "").isprintable() else "|" if is_block else None
        return self.represent_scalar(f"{_TAG}str", str(value), style)


for _kind, _pattern in _SCALARS.items():
    for _side in (_Loader, _Dumper):
        _side.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), None)
_Loader.add_constructor(f"{_TAG}map", _Loader.lined)
_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(Block, _Dumper.text)


def dumped(value: object) -> str:
    """No line is folded, so that a change to one value is a change to one line."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)


def loaded(content: bytes) -> Any:
    """The one document of a file, or None if it has none. Raises `Unreadable`."""
    try:
        text = content.decode(json.detect_encoding(content))  # YAML's encodings are JSON's
        documents = [each for each in yaml.load_all(text, _Loader) if each is not None]
    except UnicodeDecodeError:
        raise Unreadable("this is not Unicode text. Save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        cause = ", ".join(filter(None, (error.context, error.problem)))
        advice = "Indent with spaces" if "'\\t'" in cause else f"Check its indentation. {_QUOTE_IT}"
        raise Unreadable(f"this is not YAML: {cause}. {advice}", mark.line + 1 if mark else None) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise Unreadable("it has a control character", line) from None
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except Unreadable:  # it is a ValueError too
        raise
    except (ValueError, OverflowError):
        raise Unreadable("it has an escape that is no Unicode character") from None
    if len(documents) > 1:
        raise Unreadable(f"it has {len(documents)} YAML documents, parted by ---. Join them into one")
    return documents[0] if documents else None
