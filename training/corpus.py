"""The examples, split into those to fit on and those held out to choose thresholds."""

from __future__ import annotations

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from graph.analysis import Span
from graph.language.models import Models
from graph.reading.marks import Mark, Tagging
from graph.reading.standalone import standalone
from training.markup import Marked, Pair, Turn, read_pairs, read_stories
from training.question_markup import Story, read_questions
from training.rule_markup import Case, MarkedRule, read_cases, read_rules

EXAMPLES = Path(__file__).parent / "examples"
HELD_OUT = 14
"""One story or family of pairs in this many is never fitted on."""


def stories(*, held_out: bool, rare: bool | None = None) -> list[list[Turn]]:
    found = (story for path in _files("stories", rare) for story in read_stories(path))
    return [part for story in found for part in _parts(story) if _is_held_out(part[-1].text) == held_out]


def pairs(*, held_out: bool, rare: bool | None = None) -> list[Pair]:
    found = (pair for path in _files("pairs", rare) for pair in read_pairs(path))
    return [pair for pair in found if _is_held_out(pair.older) == held_out]


def rules(*, held_out: bool, rare: bool | None = None) -> list[MarkedRule]:
    found = (rule for path in _files("rules", rare) for rule in read_rules(path))
    return [rule for rule in found if _is_held_out(rule.texts[-1]) == held_out]


def cases(folder: str, *, held_out: bool, rare: bool | None = None) -> list[Case]:
    """Of `actions`, `tools` or `conventions`. Conventions are held out by whole projects."""
    found = (case for path in _files(folder, rare) for case in read_cases(path))
    by_project = folder == "conventions"
    return [case for case in found if _is_held_out(case.group if by_project else case.rule) == held_out]


def questioned(*, held_out: bool, rare: bool | None = None) -> list[Story]:
    found = (story for path in _files("questions", rare) for story in read_questions(path)[0])
    return [story for story in found if _is_held_out(story.title) == held_out]


def public(folder: Path | None, name: str) -> list[dict[str, Any]]:
    """Rows drawn from a public set, which the repository doesn't hold. README.md describes the files."""
    if folder is None:
        return []
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def worded(turn: Turn, marked: Marked, models: Models) -> str:
    """A statement as the product would word it, had the tagger marked it rightly."""
    turns = [*turn.before, turn]
    referents = [{Span(*span): name for span, name in each.referents.items()} for each in turns]
    mark = Mark(Span(marked.start, marked.end), marked.label, marked.lead)
    return standalone(models, [each.text for each in turns], Tagging([mark], referents), mark)


def _files(folder: str, rare: bool | None) -> list[Path]:
    """The files named rare-*, the others, or with None all."""
    paths = sorted((EXAMPLES / folder).glob("*.txt"))
    return [path for path in paths if rare in (None, path.name.startswith("rare-"))]


def _parts(story: list[Turn]) -> list[list[Turn]]:
    """Lines whose statements have no numbers are independent of one another."""
    is_linked = any(marked.number for turn in story for marked in turn.marked)
    return [story] if is_linked else [[turn] for turn in story]


def _is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % HELD_OUT == 0
