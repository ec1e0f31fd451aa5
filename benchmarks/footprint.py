"""Measure the resident memory of a process that has used every default model.

    python -m benchmarks.footprint [--texts 300]

It writes, checks and asks through `MemoryManager`, on the cases in `cases/` and on long passages of the docs.
The figures are plain RSS, with mapped pages. It exits with 1 above 600 MB, or if torch was imported.
"""

from __future__ import annotations

import argparse
import json
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from graph.language import models
from graph.language.fitted.sources import BASES
from memory import MemoryManager

MOST_MB = 600
HERE = Path(__file__).parent
LONG_CHARACTERS = 3000
"""More than fills a model's window."""
RULES = ("Never force-push to main.", "Never promise a customer a refund.", "Don't be rude to a colleague.")
QUESTIONS = ("Where do I live?", "Who is my manager?", "What happens when a memory is purged?")


def cases(name: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in (HERE / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()]


def steps(mem: MemoryManager, count: int) -> Iterator[str]:
    """Gives each step's name when it is done."""
    statements = [case[part] for case in cases("conflicts_fresh") for part in ("first", "second")]
    goals = cases("goals")[: count // 10]
    pages = [page.read_text("utf-8")[:LONG_CHARACTERS] for page in sorted(HERE.parent.glob("docs/*.md"))]
    yield "an open store"
    mem.recall(QUESTIONS[0])
    mem.remember_many([{"text": page, "memory_type": "episode"} for page in pages[: count // 15]])
    yield "embedder, spaCy"
    for text in [*statements[:count], *pages[-2:]]:
        mem.remember(text)
    yield "tagger, judge"
    mem.graph.query("MATCH (:Memory)-[edge]->() RETURN count(edge)")
    yield "Kùzu"
    for rule in RULES:
        mem.remember(rule, memory_type="constraint")
    for case in goals:
        mem.check_coherence(case["action"])
    yield "rule tagger, rule judge"
    for question in QUESTIONS:
        mem.reason(question)
    yield "answerer"
    for case in goals:
        mem.goals.add(case["goal"])
        mem.goals.served_by(case["action"])
    mem.goals.served_by(f"{goals[0]['goal']} " * 100)
    yield "entailment"
    for question in QUESTIONS:
        mem.recall(question, rerank=True)
    yield "reranker"
    # The longest texts hand their working memory back, so to end on them would flatter the figure.
    for length in (1200, 900, 600, 300):
        text = " ".join(statements)[:length]
        mem.remember(text)
        mem.check_coherence(f"{goals[0]['goal']} {text}")
        mem.recall(text, k=3, rerank=True)
    yield "texts of middling length"


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure resident memory with every default model in use.")
    parser.add_argument("--texts", type=int, default=300, help="statements to remember, 30 at least")
    count = parser.parse_args().texts
    with tempfile.TemporaryDirectory() as folder, MemoryManager(folder, check_timeout=300) as mem:
        for step in steps(mem, count):
            resident = psutil.Process().memory_info().rss / 1e6
            print(f"{step:<26}{resident:5.0f} MB", flush=True)
    if unused := [task for task in BASES if task not in models._fitted]:
        raise SystemExit(f"No step used the {', '.join(unused)}, so the figures are too low.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{'peak':<26}{peak / 1e6:5.0f} MB\ntorch imported: {'torch' in sys.modules}")
    return resident > MOST_MB or "torch" in sys.modules


if __name__ == "__main__":
    sys.exit(main())
