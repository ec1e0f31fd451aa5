"""How a real language model fares as the reasoner: python -m benchmarks.small_model MODEL URL

URL is an OpenAI-style chat server. The people and their 24 questions are made up: one hop, two hops,
two hops through a fact that changed, and one that has no answer. With --examples, each prompt carries
worked examples, as an optimised program's does.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import dspy

from memory import Answer, MemoryManager, RLMMemoryReasoner

PEOPLE = (
    ("Ana", "Boris Keller", "cello", "Lisbon", "Tallinn"),
    ("Carla", "Dev Patel", "flute", "Dublin", "Nairobi"),
    ("Emil", "Farah Aziz", "harp", "Vienna", "Lima"),
    ("Greta", "Hugo Marin", "trumpet", "Oslo", "Osaka"),
    ("Ivan", "Julia Novak", "violin", "Prague", "Toronto"),
    ("Kira", "Leon Fischer", "banjo", "Athens", "Seoul"),
)
"""A person, their manager, the manager's instrument, and the manager's old and new city."""

SHOWN = ["[1] (2024-05-01) Tom's coach is Rita Moss.", "[2] (2024-05-02) Rita Moss drives a Volvo."]
PLANS = (
    ("What does Tom's coach drive?", ["Who is Tom's coach?", "What does #1 drive?"]),
    ("Who is Tom's coach?", ["Who is Tom's coach?"]),
)
ANSWERS = (
    ("Who is Tom's coach?", "Rita Moss", [1]),
    ("How old is Tom?", "unknown", []),
    ("What does Tom's coach drive?", "a Volvo", [1, 2]),
)


def facts() -> Iterator[dict[str, str]]:
    for person, manager, instrument, old, new in PEOPLE:
        yield {"text": f"{person}'s manager is {manager}.", "at": "2025-01-05"}
        yield {"text": f"{manager} plays the {instrument}.", "at": "2025-01-06"}
        yield {"text": f"{manager} lives in {old}.", "at": "2025-01-07"}
        yield {"text": f"{manager} moved to {new}.", "at": "2025-06-01"}


def questions() -> Iterator[tuple[str, str, str | None]]:
    for person, manager, instrument, _, city in PEOPLE:
        yield "one hop", f"Who is {person}'s manager?", manager
        yield "two hops", f"Which instrument does {person}'s manager play?", instrument
        yield "changed", f"Where does {person}'s manager live?", city
        yield "no answer", f"What is the name of {person}'s dog?", None


def save_examples(mem: MemoryManager, path: Path) -> None:
    reasoner = RLMMemoryReasoner(mem)
    reasoner.decompose.demos = [dspy.Example(question=question, steps=steps) for question, steps in PLANS]
    reasoner.look_up.demos = reasoner.conclude.demos = [
        dspy.Example(memories=SHOWN, question=question, answer=answer, citations=citations, queries="")
        for question, answer, citations in ANSWERS
    ]
    reasoner.save(path)


def is_right(answer: Answer, gold: str | None) -> bool:
    return gold.lower() in answer.text.lower() if gold else answer.text.startswith("Nothing in memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("url")
    parser.add_argument("--examples", action="store_true")
    parser.add_argument("--reply-tokens", type=int, default=64)
    options = parser.parse_args()
    lm = dspy.LM(
        f"openai/{options.model}",
        model_type="chat",
        api_base=options.url,
        api_key=os.environ.get("OPENAI_API_KEY", "none"),
        temperature=0,
        max_tokens=options.reply_tokens,
    )
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        store, program = Path(folder, "store"), Path(folder, "program.json") if options.examples else None
        with (
            MemoryManager(store) as plain,
            MemoryManager(store, lm=lm, lm_timeout=600, lm_program=program) as assisted,
        ):
            plain.remember_many(facts())
            if program:
                save_examples(plain, program)
            for kind, question, gold in questions():
                answer = assisted.reason(question)
                verdict = "right" if is_right(answer, gold) else "wrong"
                outcomes[f"{answer.method}: {verdict}"] += 1
                outcomes["right with no model"] += is_right(plain.reason(question), gold)
                print(f"{kind} | {question} | {verdict} | {answer.method} | {answer.text!r}", flush=True)
    print(json.dumps(dict(sorted(outcomes.items())), indent=2))


if __name__ == "__main__":
    main()
