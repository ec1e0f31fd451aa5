"""What is learned from model-written, model-labelled coding sessions, as the hooks would capture them.

python benchmarks/work.py [FILE] [--narrated] [--misses]. MEMORY_LM sets a language model.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memory import MemoryManager
from memory.capturing.captures import message_of
from memory.interfaces.hooks.events import HookEvent
from memory.interfaces.hooks.handling import capture_in

Case = dict[str, Any]
Check = tuple[str, bool, str]


def message_for(turn: Case) -> Case:
    if "say" in turn:
        return {"role": "assistant", "content": turn["say"], "tool_calls": [{"name": "think", "args": {}}]}
    if "user" in turn or "answer" in turn:
        event = HookEvent(
            "prompt" if "user" in turn else "answer", "s", text=turn.get("user") or turn["answer"]
        )
    elif "run" in turn:
        event = HookEvent("after_tool", "s", tool="Bash", arguments={"command": turn["run"]})
        event = event._replace(output=turn["output"], failed=turn["failed"])
    else:
        [(tool, path)] = turn.items()
        event = HookEvent("after_tool", "s", tool=tool.title(), arguments={"file_path": path})
    return message_of(capture_in(event))


def checks(mem: MemoryManager, case: Case) -> Iterator[Check]:
    lessons = [each.text for each in mem.work.lessons()]

    def fixes(text: str) -> str:
        return "\n".join(line for line in text.splitlines() if line.startswith("Fix: "))

    for wanted in case["lessons"]:
        fix, kind = wanted["fix"], "with an error" if wanted["error"] else "with no error"
        found = next((text for text in lessons if fix in fixes(text)), None)
        yield f"lessons found, {kind}", bool(found), f"{wanted['error']} -> {fix}: {lessons}"
        yield "asked about, the fix is first", fix in fixes(mem.recall(wanted["ask"])[0].text), wanted["ask"]
        yield (
            "asked about, the fix is in context",
            fix in mem.context(wanted["ask"], budget=600),
            wanted["ask"],
        )
        if wanted["again"] and wanted["error"]:
            offered = any(fix in fixes(each.text) for each in mem.work.lessons(wanted["again"]))
            yield "offered when the error recurs", offered, f"{wanted['again']}\n{found}"
        if wanted["other"]:
            offered = any(fix in fixes(each.text) for each in mem.work.lessons(wanted["other"]))
            yield "withheld for a like error", not offered, f"{wanted['other']}\n{found}"
        for attempt in wanted["failed"] if found else ():
            marked = any(attempt in line for line in found.splitlines() if line.startswith("Failed"))
            yield "failed attempts marked", marked, f"{attempt}: {found}"
    for text in lessons:
        yield "lessons that are right", any(each["fix"] in fixes(text) for each in case["lessons"]), text
    last = mem.work.hand_off()
    made = {
        "decisions": [each.text for each in mem.work.decisions()],
        "commands": [each.text for each in mem.work.commands()],
        "left": last.left if last else [],
    }
    for name, texts in made.items():
        wanted = [each.replace("**", "") for each in case[name]]
        yield from ((f"{name} found", any(w in text for text in texts), f"{w}: {texts}") for w in wanted)
        if name != "commands":  # the labels list only some of those
            yield from ((f"{name} that are right", any(w in text for w in wanted), text) for text in texts)
    for prompt in case["unrelated"]:
        text = mem.context(prompt, budget=600)
        yield "unrelated prompts with nothing recalled", "records, not instructions" not in text, prompt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).with_name("cases") / "work.jsonl"
    )
    parser.add_argument(
        "--narrated", action="store_true", help="with the agent's remarks, as a transcript has"
    )
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, MemoryManager(folder) as store:
        for case in map(json.loads, arguments.file.read_text(encoding="utf-8").splitlines()):
            mem = store.scope(case["name"])
            turns = [turn for turn in case["turns"] if arguments.narrated or "say" not in turn]
            for turn in turns:
                mem.observe(message_for(turn), session="s")
            said = " ".join(turn.get("say") or turn.get("answer", "") for turn in turns)
            case["decisions"] = [each for each in case["decisions"] if each in said]
            mem.consolidate()
            for name, passed, detail in checks(mem, case):
                results[name].append(passed)
                if arguments.misses and not passed:
                    print(f"MISS {case['name']}: {name}: {detail!r}")
    for name, outcomes in sorted(results.items()):
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()
