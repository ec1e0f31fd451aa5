"""Reads the files of examples/questions/, whose README.md gives the format."""

from __future__ import annotations

import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from graph.language.fitted.questions import KINDS

_LINE = re.compile(r"(\d+)((?:[>~]\d+)*) (?:(.{1,30}?) :: )?(.+)")
_QUESTION = re.compile(rf"({'|'.join(KINDS)}): (.+) => (.+)")
_STEP = re.compile(r"\[([^\[\]]+?) => ([^\[\]]+)\]")
_FORMER = re.compile(r"\{(.+?)\}")


class Line(NamedTuple):
    text: str
    speaker: str | None
    ends: list[int]
    """The earlier lines that it ends, counted from 0."""
    ends_part_of: list[int]
    former: list[tuple[int, int]]


class Item(NamedTuple):
    line: int
    words: str
    """Empty for the whole line."""
    is_ahead: bool | None = None
    """Of a date: whether it was still to come."""


class Step(NamedTuple):
    phrase: str
    answer: list[Item]


class Asked(NamedTuple):
    kind: str
    wordings: list[str]
    """As it is asked, and then with each step's answer in place of its phrase."""
    steps: list[Step]
    answer: list[Item]
    seen: int
    """How many lines stand above it."""


class Story(NamedTuple):
    title: str
    lines: list[Line]
    questions: list[Asked]


def read_questions(path: Path) -> tuple[list[Story], list[str]]:
    """A file's stories, and what is wrong in it."""
    stories: list[Story] = []
    faults = []
    for number, row in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if row.startswith("#"):
                stories.append(Story(row, [], []))
            elif found := _LINE.fullmatch(row):
                _add_line(stories[-1].lines, found)
            elif found := _QUESTION.fullmatch(row):
                stories[-1].questions.append(_asked(stories[-1].lines, *found.groups()))
            elif row.strip():
                raise ValueError("it is neither a line nor a question")
        except ValueError as fault:
            faults.append(f"{path}:{number}: {fault}")
    return stories, faults


def _add_line(lines: list[Line], found: re.Match[str]) -> None:
    number, links, speaker, text = found.groups()
    former = []
    while marked := _FORMER.search(text):
        former.append((marked.start(), marked.end() - 2))
        text = text[: marked.start()] + marked[1] + text[marked.end() :]
    ends, parts = ([int(each) - 1 for each in re.findall(rf"{sign}(\d+)", links)] for sign in ">~")
    lines.append(Line(text, speaker, ends, parts, former))
    if int(number) != len(lines) or any(each >= len(lines) - 1 for each in ends + parts):
        raise ValueError(f"this is line {len(lines)}, and can end only earlier lines")


def _asked(lines: list[Line], kind: str, marked: str, answer: str) -> Asked:
    wordings, steps = [_plain(marked)], []
    while found := _STEP.search(marked):
        steps.append(Step(found[1], _items(lines, found[2])))
        if not steps[-1].answer:
            break
        marked = marked[: found.start()] + steps[-1].answer[0].words + marked[found.end() :]
        wordings.append(_plain(marked))
    if any(sign in wordings[0] for sign in ("[", "]", "=>")):
        raise ValueError("a step is not of the form [words => answer]")
    if any(not item.words for step in steps for item in step.answer):
        raise ValueError("a step's answer needs words")
    items = _items(lines, answer.removesuffix(" ^"))
    if kind == "when":
        items = [item._replace(is_ahead=answer.endswith(" ^")) if item.words else item for item in items]
    return Asked(kind, wordings, steps, items, len(lines))


def _plain(marked: str) -> str:
    while _STEP.search(marked):
        marked = _STEP.sub(r"\1", marked)
    return marked


def _items(lines: list[Line], answer: str) -> list[Item]:
    items = []
    for each in [] if answer.strip() == "-" else answer.split(" | "):
        number, _, words = each.strip().partition(" ")
        if not (number.isdigit() and 0 < int(number) <= len(lines) and words in lines[int(number) - 1].text):
            raise ValueError(f"no line above has {each!r}")
        items.append(Item(int(number) - 1, words))
    return items


def main() -> int:
    counts: Counter[str] = Counter()
    for name in sys.argv[1:]:
        stories, faults = read_questions(Path(name))
        sys.stdout.writelines(f"{fault}\n" for fault in faults)
        counts.update(faults=len(faults), stories=len(stories))
        for story in stories:
            counts.update(lines=len(story.lines), questions=len(story.questions))
            for asked in story.questions:
                counts.update(
                    {asked.kind: 1, "unanswered": not asked.answer, "with steps": bool(asked.steps)}
                )
    print(dict(counts))
    return bool(counts["faults"])


if __name__ == "__main__":
    sys.exit(main())
