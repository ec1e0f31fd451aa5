"""Editing a YAML file. ruamel.yaml keeps comments and layout, and PyYAML confirms the meaning."""

from __future__ import annotations

import io
import re

from memory.interfaces.connect.installation import ConfigEdit

_NEVER_FOLD = 1_000_000
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*\S")


def edited_yaml(text: str, edit: ConfigEdit) -> str | None:
    """None if there is nothing to change."""
    import yaml
    from ruamel.yaml.error import YAMLError

    try:
        expected, original = yaml.safe_load(text) or {}, yaml.safe_load(text) or {}
        if not isinstance(expected, dict):
            raise ValueError("it must hold a YAML mapping")
        edit(expected)
        if expected == original:
            return None
        written = _rewritten(text.replace("\r\n", "\n"), edit)
        if (yaml.safe_load(written) or {}) != expected:
            raise ValueError("its layout can't be kept")
    except (yaml.YAMLError, YAMLError) as error:
        raise ValueError(error) from None
    if lost := [comment for comment in _COMMENT.findall(text) if comment not in written]:
        raise ValueError(f"the comment `{lost[0]}` would be lost. Move it to the top of the file")
    return written.replace("\n", "\r\n") if "\r\n" in text else written


def _rewritten(text: str, edit: ConfigEdit) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter
    from ruamel.yaml.util import load_yaml_guess_indent

    class SpellingNull(RoundTripRepresenter):
        """The library would leave each `null` blank."""

    SpellingNull.add_representer(type(None), SafeRepresenter.represent_none)
    editor = YAML()
    if ": null" in text:
        editor.Representer = SpellingNull
    editor.preserve_quotes, editor.width = True, _NEVER_FOLD
    loaded, indent, offset = load_yaml_guess_indent(text, yaml=editor)
    editor.indent(mapping=offset or indent or 2, sequence=indent or 2, offset=offset or 0)
    document = {} if loaded is None else loaded
    edit(document)
    written = io.StringIO()
    editor.dump(document, written)
    # The library has nowhere to keep the comments of a file that holds nothing else.
    heading = f"{text.rstrip()}\n" if loaded is None and text.strip() else ""
    return heading + written.getvalue()
