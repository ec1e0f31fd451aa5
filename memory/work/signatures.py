"""An error's signature: the line that names it, less what differs between two runs."""

from __future__ import annotations

import re

from click import unstyle

from memory.capturing.cuts import CUT
from memory.work.fitted import error_odds

LINES_READ = 200
LONGEST = 200
SURE = 1.0
"""The odds at which a line shows a failure that the exit status hid, as a pipe into `tail` does."""
SUSPECT = -1.5
DISTINCT = 4
"""A signature of fewer words, such as "Segmentation fault", says little without its command."""

LONG, SHARED = 8, 0.7
"""A signature of this many words also matches a line with this share of them, and half its names."""

_VARYING = re.compile(
    # An absolute path's folders; a place in a file, a port or a process; an address, a digest or an id.
    r"""(?<![^\s'"(\[=])(?:[A-Za-z]:|~|\.{0,2}|file://)[/\\](?:[\w.@+-]+[/\\])+"""
    r"|(?<=[^\W\d])(?::\d+){1,2}\b|\(\d+,\d+\)|\bline \d+|\[\d+\]"
    r"|\b0x[0-9a-f]+|\b(?=[a-f-]{0,40}\d)[0-9a-f][0-9a-f-]{6,64}\b"
    # A long number, a time or a duration.
    r"|\b(?:\d{4,}|\d\d:\d\d)(?:[-:.T]\d+)*Z?|\b\d+(?:\.\d+)? ?m?s\b"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_QUOTED = re.compile(r"""(?<!\w)['"`‘]([^'"`‘’]{1,80})['"`’](?!\w)""")


def lines_of(output: str) -> list[str]:
    """Those at both ends of a long output."""
    plain = _CONTROL.sub("", unstyle(output)).replace(CUT.strip(), "\n")
    lines, half = [line.strip() for line in plain.splitlines() if line.strip()], LINES_READ // 2
    return lines if len(lines) <= LINES_READ else [*lines[:half], *lines[-half:]]


def error_in(output: str, *, failed: bool) -> str | None:
    """The line that best names what went wrong, if anything did."""
    lines = lines_of(output)
    odds, line = max(zip(error_odds(lines), lines, strict=True), default=(0, ""))
    is_shown = line and (failed or odds > SURE)
    return (line if len(line) <= LONGEST else line[:LONGEST].rpartition(" ")[0] or None) if is_shown else None


def signature_of(text: str) -> str:
    """Its words, with a space around each, so that `in` finds one signature within another."""
    words = re.findall(r"\w+(?:[.-]\w+)*", _VARYING.sub(" ", text))
    return f" {' '.join(words).casefold()} "


def is_distinct(error: str) -> bool:
    return sum(not word.isdigit() for word in signature_of(error).split()) >= DISTINCT


class Output:
    """What a command printed, ready to be searched for many errors."""

    def __init__(self, text: str) -> None:
        signatures = [signature_of(line[: 10 * LONGEST]) for line in lines_of(text)]
        self._whole = " " + " ".join(filter(None, map(str.strip, signatures))) + " "  # a line may be wrapped
        self._lines = [frozenset(each.split()) for each in signatures]

    def shows(self, error: str) -> bool:
        signature = signature_of(error)
        words = frozenset(signature.split())
        if not words or signature in self._whole:
            return bool(words)
        near = [line for line in self._lines if len(words & line) >= SHARED * len(words) >= SHARED * LONG]
        names = [set(signature_of(name).split()) for name in _QUOTED.findall(error)]
        return any(2 * sum(name <= line for name in names) >= len(names) for line in near)


def is_part_of(output: str, failure: str) -> bool:
    """Whether it is mostly lines of a failure's output, as when `tail` has cut off the one that names it."""
    known = {signature_of(line[: 10 * LONGEST]) for line in lines_of(failure)}
    lines = lines_of(output)
    pairs = zip(lines, error_odds(lines), strict=True)
    shared = [odds for line, odds in pairs if signature_of(line[: 10 * LONGEST]) in known]
    return len(shared) > len(lines) / 2 and max(shared) > SUSPECT


def starts_alike(output: str, other: str) -> bool:
    """Whether they are the same, though one may stop sooner. Here every digit counts."""
    first, second = lines_of(output), lines_of(other)
    return bool(first and second) and first[: len(second)] == second[: len(first)]
