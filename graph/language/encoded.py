"""Putting a placeholder in the place of bytes that were written as text, which nobody can read or search."""

from __future__ import annotations

import re

SHORTEST_RUN = 1_024
"""Of base64 that nothing marks as such. A public key or a token is shorter, and may be worth keeping."""
SHORTEST_IN_ONE_CASE = 20_000
"""Capitals alone are more often a sequence, of DNA say, than the base64 of a blank image."""

# The text may be JSON, which escapes its line breaks and perhaps its slashes, and must stay JSON.
_DIGIT = r"(?:[A-Za-z0-9+/_-]|\\/)"
_BREAK = r"(?:\r?\n|(?:\\r)?\\n)"
_START = r"(?:(?<![A-Za-z0-9+/_\\-])|(?<=\\[nrt]))"
_PADDING = r"={0,2}"
# PEM, MIME and Ruby wrap their lines at these widths. The last line is known by its padding or its place.
_LINES = "|".join(rf"(?:{_DIGIT}{{{width}}}{_BREAK}){{14,}}+" for width in (64, 76, 60))
_WRAPPED = rf"(?:{_LINES})(?:(?:{_DIGIT}{{4}}){{0,19}}(?:{_DIGIT}{{2}}==|{_DIGIT}{{3}}=)?(?![^\r\n\\\"']))?"
_RUN = re.compile(rf"{_START}(?:{_DIGIT}{{{SHORTEST_RUN},}}+{_PADDING}|{_WRAPPED})")
_DATA_URL = re.compile(
    r"\bdata:(?P<kind>[a-z]{1,20}/[\w.+-]{1,100})?(?:;[\w-]{1,40}=[\w.%-]{1,200}){0,5}"
    rf"(?:;base64,(?:{_WRAPPED}|{_DIGIT}++{_PADDING})|(?(kind),[^\s\"'\\)<>]{{100,}}+|(?!)))"
)
_QUOTE = r"""\\{0,7}["']"""
_ENCRYPTED = re.compile(rf"""(\bencrypted_(?:content|stdout|index){_QUOTE}: ?{_QUOTE})(?:[^"'\\]|\\/)++""")
_FIELD = re.compile(
    rf"""(["'](?:data|base64|b64_json|blob|file_data){_QUOTE}: ?{_QUOTE})"""
    rf"({_DIGIT}{{64,}}+{_PADDING})(?={_QUOTE})"
)


def without_encoded(text: str) -> str:
    """The text without its `data:` URLs, its providers' encrypted fields and its long runs of base64.

    >>> without_encoded("See data:image/png;base64,iVBORw0KGgo= here")
    'See [image/png] here'
    """
    text = _DATA_URL.sub(lambda found: f"[{found['kind'] or 'data'}]", text)
    if "encrypted_" in text:
        text = _ENCRYPTED.sub(r"\1[encrypted]", text)
    text = _FIELD.sub(lambda found: found[1] + _placeholder(found[2]), text)
    return _RUN.sub(lambda found: _placeholder(found[0]), text)


def _placeholder(run: str) -> str:
    """Hexadecimal, digits and rules of dashes share base64's alphabet, and are kept."""
    letters = run.replace("\\n", "").replace("\\r", "")
    has_capitals, has_small = letters != letters.lower(), letters != letters.upper()
    if not has_capitals or not (has_small or len(run) >= SHORTEST_IN_ONE_CASE):
        return run
    return f"[base64, {len(run):,} characters]" + ("\n" if run.endswith("\n") else "")
