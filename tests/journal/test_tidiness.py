"""A purge rewrites only the tables whose rows may have moved, and still leaves no byte in SQLite's files."""

import random
import re
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from graph.journal import sqlite
from graph.journal.calls import CallRow
from graph.journal.database import stamp
from graph.journal.entries import Entry, Head
from graph.journal.log import Journal
from graph.journal.sqlite import SqliteDatabase
from graph.journal.tidiness import JOURNAL, TABLES, note_untidy, tidy_tables
from graph.records import Event

WORD = re.compile(rb"zq(\d{6})")
START = datetime(2025, 1, 1, tzinfo=UTC)
SIZES = [4, 40, 280, 280, 280, 700, 1050, 2500]
"""In words of 8 bytes: many rows to a page, a few, and those that overflow it."""


class Fuzz:
    """Each memory's number is its word, which fills every row that a purge of it must take."""

    def __init__(self, database, seed, names=("a", "b", "c")):
        self.journal, self.rng, self.names = Journal(database), random.Random(seed), names
        self.heads, self.held, self.gone, self.count = dict.fromkeys(names, Head()), {}, set(), 0

    def run(self, rounds):
        """Gives the purged memories that were found in a file."""
        database, found = self.journal.database, set()
        for _ in range(rounds):
            with database.writing(""):
                for _ in range(self.rng.choice([10, 60])):
                    self.write()
                self.purge()
            database.scrub()
            files = b"".join(path.read_bytes() for path in database.path.parent.glob("journal*"))
            found |= self.gone & set(map(int, set(WORD.findall(files))))
        return found

    def words(self, number, sizes=SIZES):
        return f"zq{number:06}" * self.rng.choice(sizes)

    def write(self):
        self.count += 1
        rng, journal, at = self.rng, self.journal, START + timedelta(seconds=self.count)
        number = rng.choice(list(self.held)) if self.held and rng.random() < 0.2 else self.count
        name, id = self.held.setdefault(number, rng.choice(self.names)), str(number)
        entry = Entry("put", "remember", id, self.words(number).encode())
        self.heads[name] = journal.append(name, self.heads[name], [entry])
        if number % 3 == 0:
            event = Event(at=at, kind="block", text=self.words(number, SIZES[:3]), memory_ids=[id])
            journal.activity.add_events(rng.choice(self.names), [event])
        if number % 3 == 1:  # a second put replaces the row with one of another size
            payload = self.words(number, SIZES[:3])
            journal.calls.put(name, [CallRow(id, stamp(at), 0, None, "t", "done", None, id, None, payload)])
        if rng.random() < 0.01:
            journal.activity.prune_events(name, at - timedelta(seconds=200))
            journal.calls.remove(name, str(rng.choice(list(self.held))))

    def purge(self):
        name = self.rng.choice(list(self.held.values()))
        own = [number for number, holder in self.held.items() if holder == name]
        going = self.rng.sample(own, min(len(own), self.rng.choice([1, 1, 12])))
        ids = set(map(str, going))
        self.heads[name] = self.journal.append(name, self.heads[name], [], ids, ids)
        self.gone |= set(going)
        self.held = {number: holder for number, holder in self.held.items() if number not in self.gone}


@pytest.fixture
def database(tmp_path):
    with closing(SqliteDatabase(tmp_path / "journal.sqlite3")) as database:
        yield database


@pytest.fixture
def rewritten(monkeypatch):
    """How often each table has been, for any reason but to give space back."""
    monkeypatch.setattr(sqlite, "UNUSED_SHARE", 1)
    counts, rewrite = Counter(), SqliteDatabase._rewrite
    monkeypatch.setattr(SqliteDatabase, "_rewrite", lambda *a: counts.update(a[-1]) or rewrite(*a))
    return counts


def test_random_purges_leave_no_byte_though_the_journal_is_never_rewritten(database, rewritten):
    assert Fuzz(database, 0).run(20) == set()
    assert rewritten.keys() == {"events", "calls"}


def test_the_same_search_finds_copies_when_no_table_is_rewritten(database, monkeypatch):
    monkeypatch.setattr(sqlite, "refill", lambda *_: None)
    assert Fuzz(database, 0).run(20)


def test_names_so_long_that_blanking_moves_rows_have_the_file_rewritten(database, rewritten):
    assert Fuzz(database, 0, names=["\U0001d49c" * 256]).run(3) == set()
    assert rewritten[JOURNAL] == 3


def test_a_store_from_before_the_notes_is_rewritten_once(database, rewritten):
    with database.writing("") as db:
        for table in TABLES:
            note_untidy(db, table)
    assert (Fuzz(database, 0).run(3), rewritten[JOURNAL]) == (set(), 1)


def test_the_space_of_blanked_payloads_is_given_back(database):
    journal, ids = Journal(database), [str(number) for number in range(400)]
    head = journal.append("a", journal.head("a"), [Entry("put", "remember", id, bytes(2000)) for id in ids])
    database.scrub()
    full = database.path.stat().st_size
    journal.append("a", head, [], ids[:300])
    database.scrub()
    assert database.path.stat().st_size < full / 2


@pytest.mark.parametrize(
    ("table", "statement"),
    [*((table, f"DELETE FROM {table}") for table in TABLES), (JOURNAL, "UPDATE journal SET namespace = 'z'")],
)
def test_rows_that_a_writer_without_the_notes_moves_are_noticed(database, table, statement):
    Fuzz(database, 0, names=["a"]).run(2)
    with closing(sqlite3.connect(database.path)) as db, db:
        assert tidy_tables(db).keys() == set(TABLES)
        db.execute(statement)
        assert tidy_tables(db).keys() == set(TABLES) - {table}
