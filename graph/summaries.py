"""The lines of summaries and insights, which follow their sources within the write that changes one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence

from graph.analysis import Analysis, Claim
from graph.holding import parts_of, was_merged, worded
from graph.records import Authority, Memory, MemoryType, new_id
from graph.view import Draft, View

INSIGHT = "insight"
"""In the details of a summary or an insight. After its heading, line N tells the Nth of `derived_from`."""
REWRITTEN = "rewritten"
"""In an extract's own details, once its text was edited. Any line may then hold any source's words."""
WORK = "work"
"""In an extract's own details, its kind if it was learned from an agent's work, such as `lesson`."""
HEADING = ", over time:"
"""Follows the name in an insight's first line."""


def is_extract(memory: Memory) -> bool:
    return INSIGHT in memory.details


def only_repeats(memory: Memory) -> bool:
    """A summary tells nothing that its sources don't. A lesson does, by putting them together."""
    return is_extract(memory) and WORK not in memory.details[INSIGHT]


def quotes(extract: Memory) -> dict[str, str]:
    """An extract's line for each source. Empty if an edit has lost track of whose words are where."""
    lines = extract.text.split("\n")[1:]
    if len(lines) != len(extract.derived_from) or REWRITTEN in extract.details[INSIGHT]:
        return {}
    return dict(zip(extract.derived_from, lines, strict=True))


def as_rewritten(memory: Memory) -> Memory:
    if not is_extract(memory):
        return memory
    return memory.replace(details=memory.details | {INSIGHT: memory.details[INSIGHT] | {REWRITTEN: True}})


def _name_of(extract: Memory) -> str:
    """The name in an insight's heading. A session's summary has none."""
    return extract.text.partition(HEADING)[0] if "topic" in extract.details[INSIGHT] else ""


def is_named_in(name: str, lines: Iterable[str]) -> bool:
    return any(name.casefold() in each.casefold() for each in lines)


def without_quotes(extract: Memory, sources: Collection[str]) -> Memory | None:
    """An extract less its lines from these sources, or None if nothing of it can stay."""
    return _with_lines(extract, {key: line for key, line in quotes(extract).items() if key not in sources})


def may_tell(view: View, source: Memory) -> bool:
    """A tool could plant its own words in a prompt, and what has a time to live is meant to go."""
    if source.authority is Authority.TOOL or source.expires_at or source.outdated or source.revision_of:
        return False
    return not was_merged(source, view.find(source.superseded_by or ""))


def line_of(statement: Memory, claims: Sequence[Claim]) -> str:
    """What still holds of a statement, or else when it ended."""
    parts = parts_of(statement, claims)
    holding = [part for part in parts if not part.ending]
    if holding:
        notes = [f"until {statement.valid_until:%Y-%m-%d}"] if statement.valid_until else []
        notes += ["disputed"] if statement.conflicts else []
        return line(statement, worded(statement, holding, parts), *notes)
    end = max(part.ending.at for part in parts if part.ending)
    is_vague = any(part.is_vague for part in parts)
    return line(statement, statement.text, f"{'partly ' * is_vague}ended {end:%Y-%m-%d}")


def line(source: Memory, words: str, *notes: str) -> str:
    """Notes come before the words, which therefore can't forge or disown them."""
    label = ", ".join(filter(None, (f"{source.at:%Y-%m-%d}", source.speaker)))
    aside = f" ({', '.join(notes)})" if notes else ""
    return " ".join(f"- {label}{aside}: {words}".split())


def extracts(view: View) -> dict[str, Collection[str]]:
    """The sources of each summary and insight. Under one id they only ever shrink, so each is read once."""
    ids, known = view.index.of_type([MemoryType.INSIGHT]), view.summarised
    for memory in view.many(key for key in ids if key not in known):
        known[memory.id] = frozenset(memory.derived_from if is_extract(memory) else ())
    return {key: known[key] for key in ids if known.get(key)}


def follow_sources(draft: Draft, analysis_for: Callable[[Draft, Memory], Analysis | None]) -> None:
    """Bring up to date each line whose source this draft has ended, restored, disputed or reworded."""
    changed = {memory.id: memory for memory in draft.many(draft.revised) if not is_extract(memory)}
    if not changed or draft.deferred:
        return
    touched = [key for key, sources in extracts(draft).items() if not changed.keys().isdisjoint(sources)]
    for old in draft.many(touched):
        lines = quotes(old)
        sources = changed.keys() & set(old.derived_from)
        if not only_repeats(old):  # it tells what happened, so only a change of a source's words bears on it
            sources &= draft.reworded | draft.wiped
        if not sources:
            continue
        if not lines:  # its user rewrote it
            draft.put(old.replace(outdated=True))
            continue
        lines |= {
            key: _line_now(draft, changed[key], lines[key]) if only_repeats(old) else "" for key in sources
        }
        new = _with_lines(old, {key: text for key, text in lines.items() if text})
        is_purged = not draft.wiped.isdisjoint(old.derived_from)
        if new is None or new.derived_from != old.derived_from:
            # The next purge wipes what was deleted. An edit would leave the dropped line in the journal,
            # under an id that no longer lists its source.
            draft.delete([old.id], purge=is_purged)
            new = new and new.replace(id=new_id(), order=0)
        if new and (new != old or is_purged) and (analysis := analysis_for(draft, new)):
            (draft.rewrite if is_purged else draft.put)(new, analysis, action="consolidate")


def _line_now(view: View, source: Memory, before: str) -> str:
    if not may_tell(view, source):
        return ""
    if source.memory_type is MemoryType.EPISODE:  # its line can't be worded again without a reader
        return before if before.partition(": ")[2] in " ".join(source.text.split()) else ""
    return line_of(source, view.analysis(source.id).claims)


def _with_lines(extract: Memory, lines: dict[str, str]) -> Memory | None:
    """An insight goes with the last line that has its name, which its heading would otherwise keep.

    What was learned from work goes with its first line: a lesson is nothing without its fix.
    """
    if not only_repeats(extract) and lines.keys().isdisjoint(extract.derived_from[:1]):
        return None
    if not is_named_in(_name_of(extract), lines.values()):
        return None
    text = "\n".join([extract.text.partition("\n")[0], *lines.values()])
    return extract.replace(text=text, derived_from=list(lines))
