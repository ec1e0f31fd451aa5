from datetime import UTC, datetime
from functools import cache
from itertools import count

import pytest

from graph.analysis import Analysis, Mention
from graph.language.dates import find_periods
from graph.language.models import Models
from graph.language.passages import split_passages
from graph.records import Memory
from graph.search.index import Index
from graph.search.query import Filters, Query

NOW = datetime(2025, 6, 1, tzinfo=UTC)


@cache
def embed(text):
    return Models().embed_words(text)


class Shelf:
    """An index with the real embedder. Entities are given by the test, so that no parser has to load."""

    now = NOW

    def __init__(self):
        self.index = Index()
        self.memories = {}
        self._order = count(1)

    def add(self, text, *, mentions=(), claims=(), **fields):
        memory = Memory(text=text, order=next(self._order), **{"at": NOW, **fields})
        passages = tuple(split_passages(text))
        vectors = Models().embed([text[start:end] for start, end in passages])
        named = tuple(Mention(key, key, "name") for key in mentions)
        self.index.put(
            memory, Analysis(passages, vectors, named, claims, tuple(find_periods(text, memory.at)))
        )
        self.memories[memory.id] = memory
        return memory.id

    def talk(self, session, *lines, **fields):
        turns = (line.split(": ", 1) for line in lines)
        return [
            self.add(text, speaker=speaker, session=session, memory_type="episode", **fields)
            for speaker, text in turns
        ]

    def change(self, id, **fields):
        self.memories[id] = self.memories[id].replace(**fields)
        self.index.put(self.memories[id], None)

    def search(self, text, k=5, *, min_score=None, graph_signals=True, **filters):
        return self.index.search(
            Query(text, embed(text), k, Filters(NOW, **filters), min_score, graph_signals)
        )

    def find(self, text, k=5, **options):
        return [match.id for match in self.search(text, k, **options)]


@pytest.fixture
def shelf():
    return Shelf()
