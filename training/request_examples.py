"""Reads examples/requests/, whose format examples/README.md gives, and fills the stores to ask."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory import Memory, MemoryManager
from training.markup import Turn, read_stories

EXAMPLES = Path(__file__).with_name("examples")
START, NOW = datetime(2025, 1, 1, tzinfo=UTC), datetime(2025, 9, 1, tzinfo=UTC)
WEEK, MINUTE = timedelta(weeks=1), timedelta(minutes=1)
CROWD = "crowd"
_NAMES = """Morag Dez Haruki Bryce Aoibheann Arlene Bożena Gethin Yusuf Dana Priti Odessa Philomena Minh Carla
    Theo Ruben Ingrid Wren Oskar Imogen Lionel"""
_RELATED = re.compile(r"(ask|before|step|task): (.+) => ([\d ]+)")
_QUESTION = re.compile(r"^([a-z]+): (.+) => ", re.MULTILINE)
_STEP_MARK = re.compile(r"\[| => [^\[\]]*\]")


class Case(NamedTuple):
    text: str
    kind: str
    """That of a related request, "unrelated", or "foreign" for one about another story."""
    namespace: str
    size: str
    story: str
    turns: Sequence[int] = ()
    """The turns that bear on it, counted from 1. The first matters most."""


def lines(name: str) -> list[str]:
    rows = (EXAMPLES / "requests" / f"{name}.txt").read_text("utf-8").splitlines()
    return [row for row in rows if row and (name == "related" or not row.startswith("#"))]


@cache
def related() -> dict[str, list[Case]]:
    stories: dict[str, list[Case]] = {}
    for row in lines("related"):
        if row.startswith("#"):
            stories[story := row[2:]] = []
        elif found := _RELATED.fullmatch(row):
            turns = [int(number) for number in found[3].split()]
            stories[story].append(Case(found[2], found[1], story, "story", story, turns))
        else:
            raise ValueError(f"related.txt: not `kind: request => turns`: {row}")
    return stories


def questions() -> Iterator[tuple[str, str, str]]:
    """Of each of the answerer's examples: its bare words, its kind and its file."""
    for path in sorted((EXAMPLES / "questions").glob("*.txt")):
        for kind, marked in _QUESTION.findall(path.read_text("utf-8")):
            yield _STEP_MARK.sub("", marked), kind, path.name


def turn_of(memory: Memory) -> int:
    """Each turn is stored at the minute of its number, and what is drawn from it has its time."""
    return (memory.at - START) % WEEK // MINUTE


def cases(root: MemoryManager) -> Iterator[Case]:
    """Each request with a store, which is filled unless an earlier run did it."""
    chance, unrelated = random.Random(0), lines("unrelated")
    own = [case for story in related().values() for case in story]

    def beside(case: Case, strangers: int, foreigners: int) -> Iterator[Case]:
        for text in chance.sample(unrelated, strangers):
            yield case._replace(text=text, kind="unrelated", turns=())
        for other in chance.sample([each for each in own if each.story != case.story], foreigners):
            yield case._replace(text=other.text, kind="foreign", turns=())

    for (story, asked), name in zip(related().items(), _NAMES.split(), strict=True):
        turns = _turns(story)
        _tell(root.scope(story), turns)
        yield from (*asked, *beside(asked[0], 40, 4))

        _record(root.scope(CROWD), turns, range(1, len(turns) + 1), name)
        for case in asked:
            if (text := _in_third_person(case.text, name)) != case.text:
                yield case._replace(text=text, namespace=CROWD, size=CROWD)
        yield from beside(asked[0]._replace(namespace=CROWD, size=CROWD), 12, 0)

        for number, case in list(enumerate(asked))[::2]:
            tiny = case._replace(namespace=f"{story} {number}", size="tiny")
            others = chance.sample(range(1, len(turns) + 1), chance.choice((0, 1, 3)))
            _record(root.scope(tiny.namespace), turns, sorted({*case.turns, *others}), "user")
            yield from (tiny, *beside(tiny, 9, 1))


def _turns(story: str) -> list[Turn]:
    file, number = story.split()
    return read_stories(EXAMPLES / "stories" / f"{file}.txt")[int(number) - 1]


def _timed(turns: Sequence[Turn]) -> Iterator[tuple[Turn, str, datetime]]:
    session = 0
    for number, turn in enumerate(turns, 1):
        session += not turn.before
        yield turn, str(session), START + session * WEEK + number * MINUTE


def _tell(mem: MemoryManager, turns: Sequence[Turn]) -> None:
    if mem.list(limit=1):
        return
    for turn, session, at in _timed(turns):
        if turn.role == "N":
            mem.remember(turn.text, at=at)
        else:
            role = "user" if turn.role == "U" else "assistant"
            mem.observe({"role": role, "content": turn.text}, session=session, at=at)
    mem.consolidate(now=NOW)


def _record(mem: MemoryManager, turns: Sequence[Turn], numbers: Sequence[int], speaker: str) -> None:
    """As a transcript, from which nothing is promoted."""
    if not mem.list(speaker=speaker, limit=1):
        mem.remember_many(
            {"text": turn.text, "memory_type": "episode", "at": at, "session": f"{speaker} {session}"}
            | {"speaker": "assistant" if turn.role == "A" and speaker != "user" else speaker}
            for number, (turn, session, at) in enumerate(_timed(turns), 1)
            if number in numbers
        )


def _in_third_person(text: str, name: str) -> str:
    """The grammar suffers, which neither the embedder nor the index notices."""
    text = re.sub(r"(?i)\b(?:my|our)\b", f"{name}'s", text)
    return re.sub(r"(?i)\b(?:i|me|we|us)\b(?!')", name, text)
