"""The suites that ask what the store makes of text as people write it. `sets` describes their files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from benchmarks.quality.sets import Asked, Chat, ChatTurn, Notebook, TurnPair
from benchmarks.quality.trial import EARLIER, LATER, Outcome, Trial
from graph.records import Memory
from memory import MemoryManager, NotFound
from memory.demo.chat import LASTING_TYPES

DAY = timedelta(days=1)
SHORT_ANSWER, SMALL_BUDGET = 300, 600
_DATE_OR_CITATION = re.compile(r"\d{4}-\d{2}(?:-\d{2})?|\[\d+\]")


def chats(trial: Trial) -> Iterator[Outcome]:
    """Each chat is observed in order, and judged a day after it ends. The limit counts chats.

    Of the facts that are still true, `captured` counts those whose words some current memory has. Of those
    that ended, `stale` counts those whose words are in a current memory derived from their own turn. Of the
    user's turns that tell no fact, `junk` counts those that a memory was derived from, current or not.
    Only memories of the lasting types count. `_answers` and `_contexts` define the other figures.
    """
    for chat in trial.rows("chats*.jsonl", Chat):
        with trial.empty_store() as mem:
            ids = [_observe(mem, turn) for turn in chat.turns]
            now = chat.turns[-1].at + DAY
            mem.consolidate(now=now)
            current = mem.list(memory_types=LASTING_TYPES, now=now)
            with_history = mem.list(memory_types=LASTING_TYPES, now=now, include_history=True)
            yield from _answers(mem, chat.questions, now)
            yield from _contexts(mem, chat, now)
        for id, turn in zip(ids, chat.turns, strict=True):
            if turn.is_idle:
                junk = [each.text for each in _derived(with_history, id)]
                yield Outcome(f"junk: {turn.text} | {junk}", {"junk": bool(junk)}, not junk)
            for fact in turn.facts or ():
                figure, memories = ("stale", _derived(current, id)) if fact.ended else ("captured", current)
                is_held = any(has_words(each.text, fact.words) for each in memories)
                yield Outcome(
                    f"{figure}: {fact.says} | {turn.text}", {figure: is_held}, is_held != fact.ended
                )


def changes(trial: Trial) -> Iterator[Outcome]:
    """A user's two turns are observed 30 days apart, in different sessions.

    `kept` is the share of first turns that a lasting memory is derived from. Of the pairs marked `replace`,
    `replaced` counts those where such a memory is then superseded. Of the others, `wrongly_retired` counts
    the same, and `false_conflicts` those that leave a conflict open.
    """
    for mem, pair in trial.each_alone(trial.rows("changes*.jsonl", TurnPair)):
        first = _observe(mem, ChatTurn(role="user", text=pair.first, session="one", at=EARLIER))
        mem.consolidate(now=EARLIER + timedelta(minutes=1))
        kept = _derived(mem.list(memory_types=LASTING_TYPES), first)
        _observe(mem, ChatTurn(role="user", text=pair.second, session="two", at=LATER))
        mem.consolidate(now=LATER + DAY)
        is_retired, is_change = any(_is_retired(mem, each.id) for each in kept), pair.expect == "replace"
        marks: dict[str, float] = {"kept": bool(kept)}
        if is_change:
            marks["replaced"] = is_retired
        else:
            marks |= {"wrongly_retired": is_retired, "false_conflicts": bool(mem.conflicts())}
        yield Outcome(f"{pair.expect}: {pair.first} | {pair.second}", marks, is_retired == is_change)


def notes(trial: Trial) -> Iterator[Outcome]:
    """A team's notes are remembered at their dates, and the graph is read. The limit counts notebooks.

    `linked` is the share of the `links` that a current fact joins, in either direction, and `stale_links`
    that of the `ended` pairs. `merged` is the share of the `same` pairs that name one entity.
    `open_conflicts` is a notebook's open conflicts divided by its notes. `_answers` defines the rest.
    """
    for book in trial.rows("notes*.jsonl", Notebook):
        with trial.empty_store() as mem:
            for note in book.notes:
                mem.remember(note.text, at=note.at)
            for pair in book.links:
                is_linked = _are_linked(mem, *pair)
                yield Outcome(f"linked: {pair}", {"linked": is_linked}, is_linked)
            for pair in book.ended:
                is_linked = _are_linked(mem, *pair)
                yield Outcome(f"stale_links: {pair}", {"stale_links": is_linked}, not is_linked)
            for pair in book.same:
                is_merged = _are_one(mem, *pair)
                yield Outcome(f"merged: {pair}", {"merged": is_merged}, is_merged)
            count = len(mem.conflicts())
            yield Outcome(f"open_conflicts: {count}", {"open_conflicts": count / len(book.notes)}, not count)
            yield from _answers(mem, book.questions, max(note.at for note in book.notes) + DAY)


def _answers(mem: MemoryManager, questions: Sequence[Asked], now: datetime) -> Iterator[Outcome]:
    """`answered`: the first 300 characters of `reason`'s text hold the answer, and no stale one.

    `abstained`: a question that was never answered gets no evidence.
    """
    for asked in questions:
        answer = mem.reason(asked.q, now=now)
        text = answer.text[:SHORT_ANSWER]
        is_stale = any(has_words(text, [word]) for word in asked.lacks)
        figure = "abstained" if asked.kind == "none" else "answered"
        is_right = (
            not answer.evidence if asked.kind == "none" else has_words(text, asked.has) and not is_stale
        )
        yield Outcome(f"{figure}: {asked.q} {asked.has} | {text!r}", {figure: is_right}, is_right)


def _contexts(mem: MemoryManager, chat: Chat, now: datetime) -> Iterator[Outcome]:
    """`in_context`: a 600-token context holds the answer. `quiet`: an unrelated request recalls nothing."""
    for asked in chat.questions:
        if asked.kind not in ("none", "when"):
            is_shown = has_words(mem.context(asked.q, budget=SMALL_BUDGET, now=now), asked.has)
            yield Outcome(f"in_context: {asked.q} {asked.has}", {"in_context": is_shown}, is_shown)
    for request in chat.unrelated:
        is_quiet = "## Recalled" not in mem.context(request, now=now)
        yield Outcome(f"quiet: {request}", {"quiet": is_quiet}, is_quiet)


def has_words(text: str, words: Iterable[str]) -> bool:
    """Letter case is ignored. Digits match only a whole number that is no part of a date or a citation."""
    numbers = re.findall(r"(?<![\d.])\d+", _DATE_OR_CITATION.sub(" ", text))
    return all(word in numbers if word.isdigit() else word.lower() in text.lower() for word in words)


def _observe(mem: MemoryManager, turn: ChatTurn) -> str:
    return mem.observe({"role": turn.role, "content": turn.text}, session=turn.session, at=turn.at).id


def _derived(memories: Sequence[Memory], turn_id: str) -> list[Memory]:
    return [each for each in memories if turn_id in each.derived_from]


def _is_retired(mem: MemoryManager, id: str) -> bool:
    try:
        return mem.get(id).superseded_at is not None
    except NotFound:  # the second turn had it forgotten
        return True


def _are_linked(mem: MemoryManager, one: str, other: str) -> bool:
    try:
        return bool(mem.graph.facts(one, object=other) or mem.graph.facts(other, object=one))
    except NotFound:
        return False


def _are_one(mem: MemoryManager, name: str, other_name: str) -> bool:
    try:
        return mem.graph.entity(name).key == mem.graph.entity(other_name).key
    except NotFound:
        return False
