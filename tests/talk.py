"""Holding a conversation with a memory, and seeing what came of it."""

import json

LEAST_SHARE = 0.85


def say(mem, text, role="user", session="chat", **arguments):
    """Observe a turn, and give its id."""
    return mem.observe({"role": role, "content": text}, session=session, **arguments).id


def import_chat(mem, folder, *texts, **options):
    """Import a transcript of a user's turns."""
    rows = (
        {"role": "user", "content": text, "timestamp": f"2025-03-01T09:{minute:02}:00Z"}
        for minute, text in enumerate(texts)
    )
    path = folder / "chat.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    return mem.import_files([path], **{"trust": True} | options)


def statements(mem, **filters):
    """The current memories that are neither turns nor extracts of them, oldest first."""
    return [m for m in reversed(mem.list(**filters)) if m.memory_type not in ("episode", "insight")]


def believed(mem, **filters):
    return [memory.text for memory in statements(mem, **filters)]


def assert_mostly_right(misses, cases):
    """For wordings that a fitted model decides, any one of which may go wrong when it is fitted again."""
    listed = "\n".join(map(str, misses))
    assert 1 - len(misses) / len(cases) >= LEAST_SHARE, f"{len(misses)} of {len(cases)} missed:\n{listed}"
