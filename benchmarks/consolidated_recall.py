"""Evidence recall on LoCoMo before and after consolidation: python -m benchmarks.consolidated_recall FOLDER

A derived memory counts as its source turns. That flatters a summary, which brings several turns in one
hit, so the last column counts only the first k distinct turns that the hits lead to.
"""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import mean

from benchmarks import datasets
from benchmarks.promotion import observe_all
from memory import Memory, MemoryManager

K = 5


def turns_behind(mem: MemoryManager, memory: Memory) -> list[str]:
    """A summary comes from statements, and those from turns."""
    return [turn for key in memory.derived_from for turn in turns_behind(mem, mem.get(key))] or [memory.id]


def scores(
    mem: MemoryManager, conversation: datasets.Conversation, keys: Mapping[str, str]
) -> list[tuple[float, float]]:
    """Each question's share of evidence found: in k hits, and in their first k turns."""
    result = []
    for question in conversation.questions:
        hits = mem.recall(question.text, K, now=conversation.now, reinforce=False)
        turns = list(dict.fromkeys(keys[key] for hit in hits for key in turns_behind(mem, hit)))
        found, within_k = question.evidence.intersection(turns), question.evidence.intersection(turns[:K])
        result.append((len(found) / len(question.evidence), len(within_k) / len(question.evidence)))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds locomo*.json")
    parser.add_argument("--limit", type=int, help="the most conversations to use")
    parser.add_argument("--observe", action="store_true", help="observe the turns, so that they are promoted")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N extracts of each kind")
    arguments = parser.parse_args()

    results, made = defaultdict(list), Counter[str]()
    for conversation in list(datasets.locomo(arguments.folder))[: arguments.limit]:
        with (
            tempfile.TemporaryDirectory() as store,
            MemoryManager(store, consolidate_turns=0, consolidate_seconds=0) as mem,
        ):
            if arguments.observe:
                keys = observe_all(mem, conversation.turns)
            else:
                mem.remember_many(conversation.turns)
                keys = {memory.id: memory.metadata["key"] for memory in mem.list()}
            results["before"] += scores(mem, conversation, keys)
            report = mem.consolidate(now=conversation.now)
            results["after"] += scores(mem, conversation, keys)
            for field in ("promoted", "superseded", "summaries", "insights", "archived", "errors"):
                made[field] += len(getattr(report, field))
            for key in (*report.summaries[: arguments.show], *report.insights[: arguments.show]):
                print(mem.get(key).text, end="\n\n")

    print(", ".join(f"{count} {field}" for field, count in made.items()))
    print(f"{len(results['before'])} questions\trecall@{K}\tfirst {K} turns")
    for stage, rows in results.items():
        print(stage, *(f"{mean(column):.3f}" for column in zip(*rows, strict=True)), sep="\t\t")


if __name__ == "__main__":
    main()
