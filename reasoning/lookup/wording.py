"""Puts what was looked up into words: the answer, and then its support."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import tzinfo

from graph.language.dates import in_zone
from graph.language.fitted.questions import WHOLE
from graph.language.numbers import in_digits
from graph.language.passages import split_sentences
from graph.records import Authority, Hit, Memory
from reasoning.lookup.choosing import OF_THE_PRESENT
from reasoning.lookup.dating import dated
from reasoning.lookup.finding import Found
from reasoning.lookup.steps import Step
from reasoning.marks import with_marks_disarmed
from reasoning.quoting import FROM_A_TOOL, quote

CUT_SHORT = "There may be more: too much bears on it to read it all."
_GAPS = re.compile(r" ?…[… .]*")


def worded(steps: Sequence[Step], numbers: Mapping[str, int], zone: tzinfo) -> str:
    """`numbers` has the citation of each memory that is given as evidence."""
    last = steps[-1]
    lines = [] if last.kind == "quote" else [_headline(steps, numbers, zone)]
    lines += [f"That is as of {step.as_of}." for step in steps if step.as_of]
    lines += [CUT_SHORT] * last.is_cut_short
    for step in steps:
        cited = (each for each in step.answer if each.entry.memory.id in numbers)
        lines += [_support(each, step.kind, zone) + _cite(each.entry.memory, numbers) for each in cited]
    further = [each.hits[-1] for each in last.further if each.hits[-1].id in numbers]
    for hit in [*unsaid_rivals(steps), *further]:
        lines.append(f"{in_zone(hit.at, zone):%Y-%m-%d}: {quote(hit, last.question)}{_cite(hit, numbers)}")
    return "\n".join(dict.fromkeys(lines))


def unsaid_rivals(steps: Sequence[Step]) -> list[Hit]:
    """The other side of each dispute, where it is not an answer itself."""
    entries = [each.entry for step in steps for each in step.answer]
    said = {entry.memory.id for entry in entries}
    return [hit for entry in entries for hit in entry.disputed_by if hit.id not in said]


def _headline(steps: Sequence[Step], numbers: Mapping[str, int], zone: tzinfo) -> str:
    *earlier, step = steps

    def listed(items: Sequence[Found], kind: str = step.kind) -> str:
        return ", ".join(
            with_marks_disarmed(_item(each, kind, zone)) + _doubts(each) + _cite(each.entry.memory, numbers)
            for each in items
        )

    ended = [each for each in step.answer if each.ended and step.kind in OF_THE_PRESENT]
    held = [each for each in step.answer if each not in ended]
    counted = [each for each in held if not in_digits(each.words).replace(",", "").isdigit()]
    if not held:
        parts = ["Nothing current"]
    elif step.kind == "count":  # of the items, or else the latest number that was stated
        parts = [f"{len(counted)}: {listed(counted)}" if counted else listed(held[-1:])]
    else:
        parts = [listed(held)]
    if step.further:
        further = (with_marks_disarmed(name) + _cite(hits[-1], numbers) for name, hits in step.further)
        parts.append(f"Indirectly: {', '.join(further)}")
    if ended:
        parts.append(f"Marked as ended: {listed(ended)}")
    if lapsed := [each.best for each in earlier if each.best.ended]:
        parts.append(f"By way of what has ended: {listed(lapsed, 'value')}")
    return ". ".join(parts) + "."


def _item(found: Found, kind: str, zone: tzinfo) -> str:
    told = in_zone(found.entry.memory.at, zone)
    if kind == "when":
        day = dated(found.words, _sentence(found, kind), told, found.ahead)
        is_off = found.ended and day[:4].isdigit() and f"{in_zone(found.ended, zone):%Y-%m-%d}" < day[:10]
        return f"{day} (no longer holds)" if is_off else day  # a plan that ended before its day came
    if kind == "count":
        return in_digits(found.words) or f"{told:%Y-%m-%d}"
    return found.words.rstrip(".") or _sentence(found, kind).rstrip(".")


def _doubts(found: Found) -> str:
    memory = found.entry.memory
    notes = {
        "disputed": found.entry.disputed_by,
        "outdated": memory.outdated,
        FROM_A_TOOL: memory.authority is Authority.TOOL,
    }
    return "".join(f" ({note})" for note in notes if notes[note])


def _support(found: Found, kind: str, zone: tzinfo) -> str:
    memory, speaker = found.entry.memory, found.entry.line.speaker
    ending = f" (until {in_zone(found.ended, zone):%Y-%m-%d})" if found.ended else ""
    said = f"{with_marks_disarmed(speaker)}: {_sentence(found, kind)}" if speaker else _sentence(found, kind)
    return " ".join(f"{in_zone(memory.at, zone):%Y-%m-%d}: {said}{ending}{_doubts(found)}".split())


def _sentence(found: Found, kind: str) -> str:
    """What states the answer. For a question about the present, without what has ended."""
    entry, text = found.entry, found.entry.text
    if found.span != WHOLE:
        own = [
            each
            for each in split_sentences(text)
            if each.start < found.span.end and found.span.start < each.end
        ]
        text = text[own[0].start : own[-1].end]
    if kind in OF_THE_PRESENT and not found.ended:
        holding = [part.text for part in entry.stating(found.words) if not part.ending]
        if holding and len(entry.parts) > 1:
            text = holding[0]
        for former in (entry.text[slice(*span)] for span in found.former):
            if found.words not in former and former not in found.words:
                text = re.sub(rf"(?<!\w){re.escape(former)}(?!\w)", "…", text)
    return with_marks_disarmed(_GAPS.sub(" … ", " ".join(text.split())).strip())


def _cite(memory: Memory, numbers: Mapping[str, int]) -> str:
    return f" [{numbers[memory.id]}]" if memory.id in numbers else ""
