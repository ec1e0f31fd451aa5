"""Makes the corpus: 1,000 of LoCoMo's turns, then distinct lines of LongMemEval's chats."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import datasets
from benchmarks.quality.sets import Haystack, read
from benchmarks.speed.corpus import FILLERS, PAGE, TIMED, VECTORS
from graph.changes import dump_extraction
from graph.language.models import Models
from graph.reading.analyse import analyse
from graph.records import Memory
from memory.demo.locomo import episode

QUERIES = 300
FIRST_TURNS = 1000
MOST_TEXTS = 100_000
LINE_LENGTHS = range(40, 241)
"""In characters. Such lines are about as long as LoCoMo's turns, and are one passage each."""


def prepare(data: Path, folder: Path, size: int) -> None:
    """Does nothing if the folder holds enough texts for a store of that size."""
    size = min(size, MOST_TEXTS)
    if (folder / VECTORS).exists() and len(np.load(folder / VECTORS, mmap_mode="r")) >= size:
        return
    (folder / VECTORS).unlink(missing_ok=True)
    talks = list(datasets.locomo(data))
    turns = [
        turn | {"session": f"{n}-{turn['session']}"} for n, talk in enumerate(talks) for turn in talk.turns
    ]
    questions = [question.text for talk in talks for question in talk.questions][:QUERIES]
    (folder / TIMED).write_text(_as_json({"questions": questions, "unseen": turns[FIRST_TURNS:]}))
    texts, vectors = islice(chain(turns[:FIRST_TURNS], _chat_lines(data)), size), []
    with (folder / FILLERS).open("w") as file:
        while page := list(islice(texts, PAGE)):
            for turn, found in zip(page, analyse(Models(), [Memory(**t) for t in page], UTC), strict=True):
                print(
                    _as_json([turn, dump_extraction(replace(found, passages=found.passages[:1]))]), file=file
                )
                vectors.append(found.vectors[0])
    np.save(folder / VECTORS, np.array(vectors))


def _chat_lines(data: Path) -> Iterator[dict[str, Any]]:
    seen: set[str] = set()
    for haystack in read(datasets.find(data, "longmemeval_s*.json*"), Haystack):
        sessions = haystack.haystack_session_ids, haystack.haystack_dates, haystack.haystack_sessions
        for session, at, turns in zip(*sessions, strict=True):
            for role, line in ((t.role, line.strip()) for t in turns for line in t.content.splitlines()):
                if len(line) in LINE_LENGTHS and line not in seen:
                    seen.add(line)
                    yield episode(line, role, session, at, str(len(seen)))


def _as_json(value: object) -> str:
    return json.dumps(value, default=lambda moment: moment.isoformat())
