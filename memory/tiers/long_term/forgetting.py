"""Forgetting: removing memories with all that stands only on them, and mending what is left."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal

from graph.namespace import Namespace
from graph.records import RECORD_TYPES, Authority, Memory, MemoryType, Record
from graph.summaries import is_extract, without_quotes
from graph.view import Draft, View
from memory.tiers.long_term import quoting
from meta.authority import Caller
from meta.conflicts.roles import without_holders
from meta.policies.writing import RuleWriter

SAID_IN = "forgetting.said_in."
"""Starts a state key: the turns that say a forgotten memory. Format 1 left them whole until a purge."""
HELD_AS = "forgetting.held_as."
"""Starts a state key: the retired copies of a memory that was forgotten, should it be purged later."""
REWORDED = "forgetting.reworded"
"""A state key: memories whose earlier text, with forgotten words in it, the next purge wipes."""
ECHOES = 50
"""How many of the best-matching turns are searched for a forgotten statement."""
SHORTEST_ECHO = 3
"""A statement of fewer words turns up in other turns by chance."""


class Consequence(Record):
    """Another memory that a `forget` changes."""

    change: Literal["forgotten", "reworded", "unlinked"]
    """`unlinked`: it loses its parent, a dependency or the other side of a conflict."""
    memory: Memory
    """As it is now."""
    text: str | None = None
    """What a reworded one will say."""


def consequences(
    namespace: Namespace, ids: Collection[str], *, purge: bool, caller: Caller
) -> list[Consequence]:
    """What `forget` would do besides removing these. It takes the same steps, and drafts nothing."""
    with namespace.read() as view:
        going, turns = _reach(view, ids, purge=purge, caller=caller)
        doomed, linked = _with_dependants(view, going, turns)
        caller.require_right_to_change(doomed.values())
        found = [
            Consequence(change="forgotten", memory=each) for each in doomed.values() if each.id not in ids
        ]
        for old, new in _mended(view, {*linked, *turns}, doomed, turns):
            if new.text != old.text:
                found.append(Consequence(change="reworded", memory=old, text=new.text))
            elif (new.parent, new.depends_on, new.conflicts) != (old.parent, old.depends_on, old.conflicts):
                found.append(Consequence(change="unlinked", memory=old))
        return [each.detached() for each in sorted(found, key=lambda each: each.memory.order)]


def forget(namespace: Namespace, ids: Collection[str], *, purge: bool, caller: Caller) -> int:
    """Remove these memories, and give the number of them that existed."""
    return len(namespace.write(lambda draft: forget_in(namespace, draft, ids, purge=purge, caller=caller)))


def forget_in(
    namespace: Namespace, draft: Draft, ids: Collection[str], *, purge: bool, caller: Caller
) -> list[str]:
    """Draft the removal of these memories and of their words in turns, and give those that existed."""
    named = draft.many(dict.fromkeys(ids))
    going, turns = _reach(draft, ids, purge=purge, caller=caller)
    copies = dict.fromkeys(ids, ()) if purge else {each.id: _retired_copies(draft, each) for each in named}
    for key, held_as in copies.items():
        _keep_ids(draft, HELD_AS + key, held_as)
    for key in (*ids, *(memory.id for memory in going)):
        _keep_ids(draft, SAID_IN + key, ())
    remove(namespace, draft, going, purge=purge, caller=caller, turns=turns)
    return [memory.id for memory in named]


def remove(
    namespace: Namespace,
    draft: Draft,
    memories: Collection[Memory],
    *,
    purge: bool,
    caller: Caller,
    turns: Mapping[str, Memory] | None = None,
) -> None:
    """Draft the removal. `turns` are new versions of the turns that said these memories."""
    turns = turns or {}
    doomed, linked = _with_dependants(draft, memories, turns)
    caller.require_right_to_change(doomed.values())
    edited = {gone.revision_of for gone in doomed.values() if gone.revision_of}
    reworded = set(draft.state(REWORDED) or ())
    for old, new in _mended(draft, {*linked, *turns, *(reworded if purge else ())}, doomed, turns):
        if new.text != old.text:
            reworded.add(new.id)
            new = RuleWriter(namespace).in_draft(draft, new)
        analysis = namespace.analysis_for(draft, new) if new.text != old.text else None
        if draft.deferred:
            continue
        # The journal holds an earlier wording under the edited memory's id too.
        if purge and (new.id in reworded or new.id in edited):
            draft.rewrite(new, analysis or draft.analysis(new.id))
        elif new != old:
            draft.put(new, analysis, action="unlink")
    for other, analysis in list(without_holders(draft, doomed.values())):
        reworded.add(other.id)
        (draft.rewrite if purge else draft.put)(other, analysis, action="unlink")
    _keep_ids(draft, REWORDED, () if purge else reworded - doomed.keys())
    draft.delete(doomed, purge=purge)


def _reach(
    view: View, ids: Collection[str], *, purge: bool, caller: Caller
) -> tuple[list[Memory], dict[str, Memory]]:
    """The memories that a call takes, and the turns that said them, without those words."""
    copies = _copies_to_purge(view, ids) if purge else []
    going = {memory.id: memory for memory in (*view.many(ids), *copies)}
    turns, said_in = _turns_marked(view, going.values(), caller)
    for key in dict.fromkeys([*ids, *going]):
        for turn in view.many(said_in.get(key) or view.state(SAID_IN + key) or ()):
            turns[turn.id] = quoting.blanked(turns.get(turn.id, turn), key)
    return list(going.values()), turns


def _mended(
    view: View, ids: Iterable[str], doomed: Mapping[str, Memory], turns: Mapping[str, Memory]
) -> Iterator[tuple[Memory, Memory]]:
    """Each of these that stays, as it is and as it will be."""
    unquotable = {*doomed, *turns, *(gone.revision_of for gone in doomed.values() if gone.revision_of)}
    for old in view.many(sorted(set(ids) - doomed.keys())):
        new = _without_words_of(turns.get(old.id, old), doomed, unquotable, view)
        yield old, _without_links_to(new, doomed)


def _retired_copies(view: View, memory: Memory) -> list[str]:
    """What was said, replaced and said again is two memories with the same words."""
    if memory.memory_type in RECORD_TYPES:
        return []
    return [
        copy.id
        for copy in view.many(view.index.same_text(memory.text))
        if copy.id != memory.id and copy.superseded_at and copy.memory_type not in RECORD_TYPES
        if copy.speaker == memory.speaker and not copy.authority.outranks(memory.authority)
    ]


def _copies_to_purge(view: View, ids: Iterable[str]) -> list[Memory]:
    copies = []
    for key in ids:
        memory = view.find(key)
        copies += view.many(_retired_copies(view, memory) if memory else view.state(HELD_AS + key) or ())
    return [copy for copy in copies if copy.superseded_at]  # one may have been reinstated since


def _turns_marked(
    view: View, memories: Iterable[Memory], caller: Caller
) -> tuple[dict[str, Memory], dict[str, set[str]]]:
    """The turns that said these memories, each with a mark on the sentences that did, and whose they are."""
    turns: dict[str, Memory] = {}
    said_in: dict[str, set[str]] = {}
    for memory in memories:
        if memory.memory_type in RECORD_TYPES or memory.memory_type is MemoryType.INSIGHT:
            continue
        for wording in _wordings(view, memory):
            for turn, sentences in _sayings(view, wording):
                if caller.authority is not Authority.TOOL or turn.authority is Authority.TOOL:
                    turns[turn.id] = quoting.marked(turns.get(turn.id, turn), memory.id, sentences)
                    said_in.setdefault(memory.id, set()).add(turn.id)
    return turns, said_in


def _wordings(view: View, memory: Memory) -> list[Memory]:
    if not memory.derived_from:
        return [memory]
    others = view.many(view.index.referrers([memory.id]))
    return [memory, *(other for other in others if other.revision_of == memory.id)]


def _sayings(view: View, memory: Memory) -> list[tuple[Memory, list[str]]]:
    """Its source turns, and observed turns that repeat it word for word, with the sentences that say it."""
    names = [m.name for m in view.analysis(memory.id).mentions if m.kind != "concept" and m.key != "user"]
    sources = [turn for turn in view.many(memory.derived_from) if turn.memory_type is MemoryType.EPISODE]
    found = [(turn, quoting.saying(turn.text, memory.text, names)) for turn in sources]
    if len(memory.text.split()) >= SHORTEST_ECHO:
        matches = view.index.matching(memory.text, ECHOES, [MemoryType.EPISODE], current_only=False)
        for turn in view.many(key for key, _ in matches):
            if "turn" in turn.details and quoting.holds(turn.text, memory.text):
                found.append((turn, quoting.saying(turn.text, memory.text)))
    return found


def _with_dependants(
    view: View, memories: Collection[Memory], turns: Collection[str]
) -> tuple[dict[str, Memory], list[str]]:
    """What goes (these, their earlier wordings, what came only from them), and the ids linked to it."""
    doomed = {memory.id: memory for memory in memories}
    while doomed or turns:
        edited = {memory.revision_of for memory in doomed.values() if memory.revision_of}
        unquotable = {*doomed, *turns, *edited}
        linked = view.many(sorted({*view.index.referrers(unquotable), *edited} - doomed.keys()))
        dependants = {each.id: each for each in linked if _stands_only_on(each, doomed, unquotable, view)}
        if not dependants:
            return doomed, [memory.id for memory in linked]
        doomed |= dependants
    return {}, []


def _stands_only_on(memory: Memory, doomed: Collection[str], unquotable: Collection[str], view: View) -> bool:
    if memory.revision_of in doomed:
        return True
    if is_extract(memory):
        touched = any(source in unquotable for source in memory.derived_from)
        return touched and without_quotes(memory, unquotable) is None
    is_orphaned = bool(memory.derived_from) and all(source in doomed for source in memory.derived_from)
    return is_orphaned and not _was_stated(memory, view)


def _was_stated(memory: Memory, view: View) -> bool:
    """Whether it was also stored directly: before any turn said it, or again at a time when none did."""
    times_of_turns = {source.at for source in view.many(memory.derived_from)}
    return bool(memory.details.get(quoting.STATED)) or not times_of_turns.issuperset(memory.repeated_at)


def _without_words_of(
    memory: Memory, doomed: Mapping[str, Memory], unquotable: Collection[str], view: View
) -> Memory:
    """An extract loses their lines. A statement in a forgotten turn's words takes another source's."""
    if is_extract(memory):
        return without_quotes(memory, unquotable) or memory
    gone = [doomed[key] for key in memory.derived_from if key in doomed]
    if not any(quoting.holds(turn.text, memory.text) for turn in gone) or _was_stated(memory, view):
        return memory
    left = [quoting.without_forgotten(m) for m in view.many(memory.derived_from) if m.id not in doomed]
    if any(quoting.holds(text, memory.text) for text in left):
        return memory
    return memory.replace(text=next(iter(quoting.saying("\n".join(left), memory.text)), quoting.BLANK))


def _keep_ids(draft: Draft, key: str, ids: Iterable[str]) -> None:
    value = sorted(set(ids)) or None
    if value != draft.state(key):
        draft.set_state(key, value)


def _without_links_to(memory: Memory, doomed: Mapping[str, Memory]) -> Memory:
    """What a forgotten memory replaced stays retired: forgetting doesn't make the past true again."""
    successor, passed = memory.superseded_by, set()
    while successor and successor in doomed and successor not in passed:
        passed.add(successor)
        successor = doomed[successor].superseded_by
    lists = {
        field: [key for key in getattr(memory, field) if key not in doomed]
        for field in ("conflicts", "refines", "derived_from", "depends_on")
    }
    unsaid = {doomed[key].at for key in memory.derived_from if key in doomed}
    return memory.replace(
        repeated_at=[time for time in memory.repeated_at if time not in unsaid],
        superseded_by=None if successor in doomed else successor,
        parent=None if memory.parent in doomed else memory.parent,
        **lists,
    )
