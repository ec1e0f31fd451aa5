"""Kill writers at random moments, and look for a lost write or a purged byte.

    python -m benchmarks.kills --kills 1000 --seed 1

Each store starts in format 1. One writer is killed while it upgrades the store, and then pairs of writers are
killed among their writes, checks, purges, erasures, closings and openings. The seed fixes the choices, and
the scheduler the exact instant. A kill leaves the system's cache intact, so it is not a power cut.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from graph import replica
from graph.analysis import Analysis, Span
from graph.changes import dump_vectors
from graph.journal.log import Journal
from graph.journal.migrations import MIGRATIONS, stored_format
from graph.journal.sqlite import APPLICATION_ID, FILE_NAME, connect_to_read
from graph.records import Memory, MemoryType
from memory import MemoryManager, Policy, Settings

COMMON = "common"
"""The namespace that both writers write to, and whose checks meet the others' rules."""
OLD_MEMORIES = 200
PAIRS_A_STORE = 3
STEPS = Counter({"write": 6, "check": 2, "purge": 4, "erase": 1, "close": 1})
TARGETS = ["write"] * 4 + ["purge"] * 4 + ["erase"] * 2 + ["check", "close", "open"]
TARGET_WEIGHT = 8
"""Added to the kind of step that a writer is to be killed in, so that a rare one comes soon."""
COMMIT = "commit"
"""Reported as a step starts its transaction. Most kills come after that, where they can do most harm."""
LATE_SHARE = 0.8
WORD = re.compile(rb"zq[0-9a-f]{12}")
# The models play no part in durability, and would take most of the time.
ANALYSIS = Analysis((Span(0, 14),), np.full((1, 384), 384**-0.5, dtype=np.float32), ())

Step = dict[str, Any]
"""Its `kind`, its `namespace`, and the word of each memory that it writes or purges, by id, as `words`."""


def new_word(rng: random.Random) -> str:
    return f"zq{rng.getrandbits(48):012x}"


def note(rng: random.Random, word: str) -> Memory:
    return Memory(text=word + " and so on" * rng.choice([1, 30, 900]), memory_type=MemoryType.EPISODE)


@dataclass
class Ledger:
    """What one writer was told: what the store holds, and what it must not."""

    held: dict[str, dict[str, str]] = field(default_factory=lambda: {COMMON: {}})
    gone: set[str] = field(default_factory=set)

    def apply(self, step: Step) -> None:
        name = step.get("namespace", "")
        if step["kind"] == "write":
            self.held.setdefault(name, {}).update(step["words"])
        elif step["kind"] in ("purge", "erase"):
            self.gone |= {self.held[name].pop(id) for id in step["words"]}
        if step["kind"] == "erase":
            del self.held[name]
            self.gone.add(name)


def make_format_1(store: Path, ledgers: list[Ledger], rng: random.Random) -> None:
    store.mkdir()
    fields = {"passages": [[0, 14]], "mentions": [], "facts": [], "dates": [], "reduced": False}
    derived = b"\n".join([b"", json.dumps(fields).encode(), dump_vectors(ANALYSIS)])
    owners = [(ledger, name) for ledger in ledgers for name in (COMMON, new_word(rng), new_word(rng))]
    seqs: Counter[str] = Counter()
    with closing(sqlite3.connect(store / FILE_NAME)) as db:
        db.executescript(
            f"PRAGMA page_size = 8192; PRAGMA application_id = {APPLICATION_ID}; PRAGMA journal_mode = WAL;"
            "CREATE TABLE store (key TEXT PRIMARY KEY, value TEXT NOT NULL);"
            "INSERT INTO store VALUES ('format', '1')"
        )
        MIGRATIONS[0](db, "BLOB")
        for ledger, name in rng.choices(owners, k=OLD_MEMORIES):
            seqs[name] += 1
            memory = note(rng, word := new_word(rng)).replace(order=seqs[name])
            row = (name, seqs[name], memory.id, memory.at.isoformat(), memory.id)
            payload = memory.model_dump_json(exclude_none=True).encode() + derived
            db.execute(
                "INSERT INTO journal VALUES (?, ?, ?, ?, 'put', 'remember', ?, NULL, ?)", (*row, payload)
            )
            ledger.held.setdefault(name, {})[memory.id] = word
        db.execute(
            "INSERT INTO heads SELECT namespace, max(seq), entry_id, 0, sum(length(payload)) "
            "FROM journal GROUP BY namespace"
        )
        db.commit()


class Writer:
    """Runs in a child. It reports each step before taking it, and again once it has returned."""

    def __init__(self, store: Path, ledger: Ledger, rng: random.Random, pipe: int) -> None:
        self._store, self._ledger, self._rng, self._pipe = store, ledger, rng, pipe
        self._since = 0.0

    def run_for_ever(self, first: str, target: str) -> None:
        for name in ("append", "erase"):
            setattr(Journal, name, self._announced(getattr(Journal, name)))
        steps = STEPS + Counter({target: TARGET_WEIGHT if target in STEPS else 0})
        while True:
            mem = self._take({"kind": first}, lambda: MemoryManager(self._store))
            while (kind := self._rng.choices(list(steps), list(steps.values()))[0]) != "close":
                self._step(mem, kind)
            self._take({"kind": "close"}, mem.close)
            first = "open"

    def _announced(self, commit: Callable[..., Any]) -> Callable[..., Any]:
        def announce(*arguments: Any) -> Any:
            self._report(COMMIT)
            self._since = time.monotonic()
            return commit(*arguments)

        return announce

    def _report(self, news: Step | str | list[float]) -> None:
        os.write(self._pipe, json.dumps(news).encode() + b"\n")

    def _step(self, mem: MemoryManager, kind: str) -> None:
        rng, held = self._rng, self._ledger.held
        own = sorted(name for name in held if name != COMMON and held[name])
        name = rng.choice([*own, COMMON])
        if kind == "erase" and name != COMMON:
            self._take({"kind": kind, "namespace": name, "words": held[name]}, mem.scope(name).erase)
        elif kind == "purge" and held[name]:
            id = rng.choice(list(held[name]))
            step = {"kind": kind, "namespace": name, "words": {id: held[name][id]}}
            self._take(step, lambda: mem.scope(name).forget(id, purge=True))
        else:
            self._write(mem, new_word(rng) if len(own) < 2 else name, is_rule=kind == "check")

    def _write(self, mem: MemoryManager, name: str, *, is_rule: bool) -> None:
        memories = [note(self._rng, new_word(self._rng)) for _ in range(self._rng.randint(1, 3))]
        if is_rule:
            policy = Policy(breach='tool == "launch"', author="person").stored()
            memories = [memories[0].replace(memory_type=MemoryType.CONSTRAINT, details={"policy": policy})]
        words = {memory.id: memory.text.split()[0] for memory in memories}

        def write() -> None:
            space = mem.scope(name).long_term.namespace
            space.write(lambda draft: [draft.put(memory, ANALYSIS) for memory in memories])

        self._take({"kind": "write", "namespace": name, "words": words}, write)
        if is_rule:  # the event of this check quotes the rule
            checking = mem.scope(COMMON, shared={name} - {COMMON})
            verdict = self._take({"kind": "check"}, lambda: checking.check_coherence({"tool": "launch"}))
            assert verdict.decision == "block", verdict

    def _take(self, step: Step, act: Callable[[], Any]) -> Any:
        self._report(step)
        started = self._since = time.monotonic()
        result = act()
        self._report([time.monotonic() - moment for moment in (started, self._since)])
        self._ledger.apply(json.loads(json.dumps(step)))
        return result


@dataclass
class Trial:
    rng: random.Random
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    """How long each kind of step takes, in all and from its commit, on a moving average."""

    def run(self, kills: int, folder: Path) -> None:
        while self.counts["kills"] < kills:
            store, ledgers = folder / "store", [Ledger(), Ledger()]
            make_format_1(store, ledgers, self.rng)
            for writers in (1, *[2] * PAIRS_A_STORE):
                if left := min(writers, kills - self.counts["kills"]):
                    self._round(store, ledgers, left, "migration" if writers == 1 else "open")
            shutil.rmtree(store)
            print(f"{self.counts['kills']} of {kills}; faults: {self.faults}", file=sys.stderr)

    def _round(self, store: Path, ledgers: list[Ledger], writers: int, first: str) -> None:
        children = [self._start(store, ledger, first) for ledger in ledgers[:writers]]
        with ThreadPoolExecutor() as pool:
            cut_short = list(pool.map(lambda child: self._kill(*child), children))
        for step, acknowledged in cut_short:
            self.counts.update(["kills", f"kills in: {step['kind']}", *acknowledged])
        if cut_short[0][0]["kind"] == "migration":
            with closing(connect_to_read(store / FILE_NAME)) as db:
                self.counts[
                    f"cut short: migration, {'undone' if stored_format(db) == 1 else 'committed'}"
                ] += 1
        self._require_gone(ledgers, words_in(store), "once the purge had returned")
        started = time.monotonic()
        with MemoryManager(store) as mem:
            if first == "migration":
                self.seconds.setdefault(first, time.monotonic() - started)
            found = words_in_copy(store)
            names = {name for ledger in ledgers for name in ledger.held} | set(mem.namespaces())
            stored = {m.id: m.text.split()[0] for name in names for m in mem.scope(name).list()}
        for ledger, (step, _) in zip(ledgers, cut_short, strict=False):
            self._settle(ledger, step, stored)
        self._require_gone(ledgers, found, "after the next opening")
        expected = {id: word for each in ledgers for held in each.held.values() for id, word in held.items()}
        self.faults += [f"lost: {id}" for id, _ in expected.items() - stored.items()]
        self.faults += [f"came back: {id}" for id in stored.keys() - expected.keys()]

    def _start(self, store: Path, ledger: Ledger, first: str) -> tuple[int, int, Ledger, str, random.Random]:
        rng, (reader, writer) = random.Random(self.rng.random()), os.pipe()
        target = first if first == "migration" else self.rng.choice(TARGETS)
        if (pid := os.fork()) == 0:
            try:
                if rng.random() < 0.25:  # so that graph files are written, sealed and swept
                    replica.FILE_FROM_BYTES, replica.FLUSH_CHANGES = 1, 3
                Writer(store, ledger, rng, writer).run_for_ever(first, target)
            finally:
                traceback.print_exc()
                os._exit(1)
        os.close(writer)
        return pid, reader, ledger, target, random.Random(self.rng.random())

    def _kill(
        self, pid: int, pipe: int, ledger: Ledger, target: str, rng: random.Random
    ) -> tuple[Step, list[str]]:
        """Kill it some way into a step of the target's kind. Gives the step it was in, and those done."""
        idle: Step = {"kind": "no step"}
        step, done, is_killed = idle, [], False
        is_late = target in ("write", "purge", "erase") and rng.random() < LATE_SHARE
        with os.fdopen(pipe, "rb") as lines:
            for line in (line for line in lines if line.endswith(b"\n")):
                report = json.loads(line)
                if isinstance(report, list):
                    for key, took in zip((step["kind"], step["kind"] + COMMIT), report, strict=True):
                        self.seconds[key] = 0.8 * self.seconds.get(key, took) + 0.2 * took
                    ledger.apply(step)
                    done.append(f"acknowledged: {step['kind']}")
                    step = idle
                elif report != COMMIT:
                    step = report
                if step["kind"] == target and (report == COMMIT) == is_late and not is_killed:
                    time.sleep(rng.random() * self.seconds.get(target + COMMIT * is_late, 0.1))
                    os.kill(pid, signal.SIGKILL)
                    is_killed = True
        if os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) != -signal.SIGKILL:
            self.faults.append(f"a writer failed in: {step['kind']}")
        return step, done

    def _settle(self, ledger: Ledger, step: Step, stored: dict[str, str]) -> None:
        """A step that was cut short may have been applied, but not in part."""
        if ids := step.get("words"):
            present = {id in stored for id in ids}
            if len(present) > 1:
                self.faults.append(f"half applied: {step['kind']}")
            is_applied = all(present) == (step["kind"] == "write")
            self.counts[f"cut short: {step['kind']}, {'committed' if is_applied else 'undone'}"] += 1
            if is_applied:
                ledger.apply(step)

    def _require_gone(self, ledgers: list[Ledger], found: dict[str, Path], when: str) -> None:
        left = [word for ledger in ledgers for word in ledger.gone & found.keys()]
        self.faults += [f"in {found[word]} {when}: {word}" for word in left]


def words_in(store: Path) -> dict[str, Path]:
    """Each with a file that holds it, in its bytes or its name."""
    files = [path for path in store.rglob("*") if path.is_file()]
    return {
        word.decode(): path.relative_to(store)
        for path in files
        for word in WORD.findall(bytes(path) + path.read_bytes())
    }


def words_in_copy(store: Path) -> dict[str, Path]:
    """Read by another process: closing a file here would drop SQLite's locks on it."""
    subprocess.run(["cp", "-R", store, copy := store.with_name("copy")], check=True)
    try:
        return words_in(copy)
    finally:
        shutil.rmtree(copy)


def kill_writers(kills: int, seed: int) -> Trial:
    for module in (Settings.load().engine, "pyarrow", "cel"):  # once, and not in each child
        importlib.import_module(module)
    trial = Trial(random.Random(seed))
    with tempfile.TemporaryDirectory(prefix="kills-") as folder:
        trial.run(kills, Path(folder))
    return trial


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    trial = kill_writers(arguments.kills, arguments.seed)
    for name, count in sorted(trial.counts.items()):
        print(f"{name:36}{count:6}")
    print(f"{'faults':36}{len(trial.faults):6}", *trial.faults, sep="\n")
    raise SystemExit(bool(trial.faults))


if __name__ == "__main__":
    main()
