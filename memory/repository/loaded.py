"""Which of the files each agent loads by itself, by default. In doubt, a line is shown again."""

from __future__ import annotations

from typing import Literal, NamedTuple

from graph.view import View
from memory.importers.items import Entry
from memory.portability.export import is_in_force
from memory.repository.ledger import Ledger
from memory.repository.survey import Line, Source, Survey
from memory.repository.tree import CLAUDE_RULES, with_parents


class Habit(NamedTuple):
    choices: tuple[tuple[str, ...], ...]
    """It loads the first of these groups of which it finds a file."""
    always: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    """The files whose @imports it follows."""
    reach: Literal["anywhere", "down to its start", "its start"] = "anywhere"
    """The folders whose files it loads, at once or when it works there."""
    most_bytes: int = 1 << 20
    """It cuts longer instructions short."""


_CLAUDE = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_AGENTS = ("AGENTS.md", ".claude/AGENTS.md")
_COPILOT = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", ".github/copilot-instructions.md")
_HERMES = ((".hermes.md", "HERMES.md"), ("AGENTS.md",), ("CLAUDE.md",))

HABITS = {
    "claude-code": Habit((_CLAUDE, _AGENTS), (CLAUDE_RULES,), imports=(*_CLAUDE, *_AGENTS, CLAUDE_RULES)),
    "codex": Habit((("AGENTS.override.md",), ("AGENTS.md",)), reach="down to its start", most_bytes=32_768),
    "gemini": Habit((("GEMINI.md",),), imports=("GEMINI.md",)),
    "opencode": Habit((("AGENTS.md",), ("CLAUDE.md",))),
    "cursor": Habit((("AGENTS.md",),)),
    "copilot": Habit(((*_COPILOT, "GEMINI.md"),), imports=_COPILOT),
    "hermes": Habit(_HERMES, reach="its start", most_bytes=20_000),
    "openclaw": Habit((("AGENTS.md",),), reach="its start", most_bytes=20_000),
}


def loaded_by(agent: str, survey: Survey, start: str = "") -> list[Line]:
    """`start` is the folder where its session began."""
    if not (habit := HABITS.get(agent)):
        return []
    sources = {source for source in survey.sources if _loads(habit, source, survey, start)}
    return [
        line
        for line in survey.lines
        if line.source in sources and (line.file == line.source.path or line.source.name in habit.imports)
    ]


def needless(view: View, ledger: Ledger, survey: Survey, loaded: list[Line]) -> set[str]:
    """What a context can do without: the loaded lines', and facts that the files have dropped."""
    memories = ledger.memories(view)
    present = {ledger.lines.get(line.key) for line in survey.lines}
    ids = {id for id, memory in memories.items() if id not in present and not is_in_force(memory)}
    return ids | {*filter(None, (ledger.lines.get(line.key) for line in loaded))} | repeated(view, loaded)


def repeated(view: View, loaded: list[Line]) -> set[str]:
    """The memories with these lines' words, however they were stored."""
    said = (line.said for line in loaded if not line.scope)
    return {id for each in said if isinstance(each, Entry) for id in view.index.same_text(each.request.text)}


def _loads(habit: Habit, source: Source, survey: Survey, start: str) -> bool:
    above = [each for each in survey.sources if each.folder in with_parents(source.folder)]
    names = next((group for group in habit.choices if any(each.name in group for each in above)), ())
    size = sum(survey.sizes[each.path] for each in above if each.name in names)
    reached = with_parents(start) if habit.reach == "down to its start" else [start]
    is_reached = habit.reach == "anywhere" or source.folder in reached
    return is_reached and source.name in (*names, *habit.always) and size <= habit.most_bytes
