"""What consolidation draws from observed turns: python -m benchmarks.promotion FOLDER

Each PrefEval preference is observed amid small talk, and should become a preference or a rule. Each
LoCoMo turn is observed as a user's turn; it is talk between friends, so it should make no blocking rule.
Each session has its own namespace, which spares conflict checks that have no bearing on a memory's type.
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from benchmarks import datasets
from memory import MemoryManager, MemoryType
from meta.policies.rules import is_hard

OPENERS = ("Hi!", "Morning, how are you?", "Thanks for the help earlier.", "Ok, sounds good.")
CLOSERS = ("Anyway, how is your day going?", "Thanks!", "Talk to you later.", "What do you think?")


def preferences_kept(mem: MemoryManager, preferences: list[str]) -> float:
    choose, kept = random.Random(0).choice, 0
    for number, preference in enumerate(preferences):
        user = mem.scope(f"prefeval {number}")
        for role, content in (
            ("user", choose(OPENERS)),
            ("assistant", "Hello! What can I do for you?"),
            ("user", f"{choose(OPENERS)} {preference} {choose(CLOSERS)}"),
        ):
            user.observe({"role": role, "content": content}, session="chat")
        kept += any(each.memory_type is MemoryType.PREFERENCE or is_hard(each) for each in user.list())
    return kept / len(preferences)


def observe_all(mem: MemoryManager, turns: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Observe each turn as its speaker's, and give the data set's key for each turn's id."""
    keys = {}
    for turn in turns:
        message = {"role": "user", "name": turn["speaker"], "content": turn["text"]}
        keys[mem.observe(message, session=turn["session"], at=turn["at"]).id] = turn["metadata"]["key"]
    return keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds prefeval*.json and locomo*.json")
    parser.add_argument("--limit", type=int, help="the most conversations to use")
    arguments = parser.parse_args()
    items = json.loads(datasets.find(arguments.folder, "prefeval*.json").read_bytes())

    with tempfile.TemporaryDirectory() as store, MemoryManager(store) as mem:
        share = preferences_kept(mem, [item["preference"] for item in items])
        print(f"PrefEval: {share:.3f} of {len(items)} became a preference or a rule", flush=True)

        turns, blocking, kinds = 0, set[str](), Counter[str]()
        conversations = list(datasets.locomo(arguments.folder))[: arguments.limit]
        sessions = (groupby(each.turns, itemgetter("session")) for each in conversations)
        for number, (_, session) in enumerate(chain.from_iterable(sessions)):
            pair = mem.scope(f"locomo {number}")
            turns += len(observe_all(pair, session))
            memories = pair.list(include_history=True)
            blocking.update(turn for each in memories if is_hard(each) for turn in each.derived_from)
            kinds.update(each.memory_type.value for each in memories if each.derived_from)
        print(f"LoCoMo: {len(blocking) / turns:.4f} of {turns} turns became a blocking rule")
        print("Derived from them:", ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()))


if __name__ == "__main__":
    main()
