"""Reads the example files, whose format examples/README.md gives. As a script, it checks them."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

LETTERS = {
    "f": "fact", "p": "preference", "c": "constraint", "g": "goal", "m": "commitment", "i": "identity",
    "k": "correction", "d": "procedure", "h": "hedged", "w": "imagined", "r": "relayed", "x": "forget",
    "o": "private",
}  # fmt: skip
SIGNS = {">": "replaces", "~": "partly", "=": "same", "+": "refines", "!": "conflicts"}
FIXED_LEADS = ("I", "I'm", "My", "?", "yes", "no")
WINDOW = 2

_PIECE = re.compile(
    r"\\(?P<escaped>[\[\]{}n])"
    r"|\[(?P<letter>[a-z])(?P<number>\d*)(?P<links>(?:[>~=+!]\d+)*) (?:\{(?P<lead>[^{}]+)\} ?)?"
    r"|(?P<close>\])|\{(?P<referent>[^{}]+)\}|(?P<plain>[^\[{}])"
)


@dataclass
class Marked:
    """A statement, by its place in the turn's plain text."""

    label: str
    number: str
    links: dict[str, str]
    lead: str
    start: int
    end: int = 0


@dataclass
class Turn:
    role: str
    before: list[Turn]
    text: str = ""
    marked: list[Marked] = field(default_factory=list)
    referents: dict[tuple[int, int], str] = field(default_factory=dict)
    """What the pronoun at each span stands for."""

    def said_before(self, position: int) -> str:
        return "\n".join([*(turn.text for turn in self.before), self.text[:position]])


class Pair(NamedTuple):
    label: str
    older: str
    newer: str


def copied(lead: str, earlier: str) -> tuple[str, str]:
    """The words of a lead that come from the earlier text, and what is added to them."""
    for added in (" is", "'s", ""):
        if lead.endswith(added) and (words := lead.removesuffix(added)) in earlier:
            return words, added
    raise ValueError(f"{{{lead}}} is not in this turn or the two before it")


def read_stories(path: Path) -> list[list[Turn]]:
    stories: list[list[Turn]] = []
    window: list[Turn] = []
    problems = []
    for number, line in _lines(path):
        if line.startswith("#"):
            stories.append([])
        if line.startswith(("#", "---")):
            window = []
            continue
        try:
            turn = _turn(line, [] if line.startswith("N") else window[-WINDOW:])
            stories[-1].append(turn)
            window.append(turn)
            _check(turn, stories[-1])
        except ValueError as error:
            problems.append(f"{path}:{number}: {error}")
    if problems:
        raise ValueError("\n".join(problems))
    return stories


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for number, line in _lines(path):
        if not line.startswith("#"):
            parts = line.split(" | ")
            if len(parts) != len(Pair._fields) or parts[0] not in (*SIGNS.values(), "compatible"):
                raise ValueError(f"{path}:{number}: not `label | older | newer`")
            pairs.append(Pair(*parts))
    return pairs


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    lines = enumerate(path.read_text("utf-8").splitlines(), 1)
    return ((number, line.strip()) for number, line in lines if line.strip())


def _turn(line: str, before: list[Turn]) -> Turn:
    if line[:3] not in ("U: ", "A: ", "N: "):
        raise ValueError("a line starts with U:, A:, N:, # or ---")
    turn, position, opened = Turn(line[0], before), 3, None
    while position < len(line):
        piece = _PIECE.match(line, position)
        if piece is None or (piece["letter"] and (opened or piece["letter"] not in LETTERS)):
            raise ValueError(f"bad mark at {line[position : position + 20]!r}")
        position = piece.end()
        if piece["letter"]:
            links = {target: SIGNS[sign] for sign, target in re.findall(r"(\D)(\d+)", piece["links"])}
            label, lead = LETTERS[piece["letter"]], piece["lead"] or ""
            opened = Marked(label, piece["number"], links, lead, len(turn.text))
        elif piece["close"]:
            if opened is None or opened.start == len(turn.text):
                raise ValueError("a ] closes no words")
            opened.end = len(turn.text)
            turn.marked.append(opened)
            opened = None
        elif piece["referent"]:
            if not (pronoun := re.search(r"\w+(?=(?:['’]\w+)?$)", turn.text)):
                raise ValueError(f"{{{piece['referent']}}} follows no pronoun")
            turn.referents[pronoun.span()] = piece["referent"]
        else:
            turn.text += piece["plain"] or piece["escaped"].replace("n", "\n")
    if opened:
        raise ValueError("a [ is not closed")
    return turn


def _check(turn: Turn, story: list[Turn]) -> None:
    numbers = [each.number for earlier in story for each in earlier.marked if each.number]
    for (start, _), referent in turn.referents.items():
        if referent not in turn.said_before(start):
            raise ValueError(f"{{{referent}}} is not in this turn or the two before it")
    for each in turn.marked:
        if numbers.count(each.number) > 1 or not set(each.links) <= set(numbers):
            raise ValueError(f"statement {each.number} repeats a number, or refers to one that is missing")
        if each.lead in ("?", "yes", "no") and not (turn.before and turn.before[-1].role == "A"):
            raise ValueError(f"{{{each.lead}}} needs an assistant's turn right before")
        if each.lead and each.lead not in FIXED_LEADS:
            copied(each.lead, turn.said_before(each.start))


def _counts(path: Path) -> Counter[str]:
    if path.parent.name == "pairs":
        return Counter(pair.label for pair in read_pairs(path))
    turns = [turn for story in read_stories(path) for turn in story if turn.role != "A"]
    marked = [each for turn in turns for each in turn.marked]
    return Counter(
        ["turns"] * len(turns)
        + ["unmarked turns" for turn in turns if not turn.marked]
        + [each.label for each in marked]
        + [link for each in marked for link in each.links.values()]
    )


if __name__ == "__main__":
    try:
        for name in sys.argv[1:]:
            print(name, dict(_counts(Path(name))))
    except ValueError as problem:
        sys.exit(str(problem))
