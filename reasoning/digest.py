"""A brief on a topic, with no language model: what holds now, what changed, and what is disputed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from graph.holding import Part, worded
from graph.language.dates import in_zone
from graph.namespace import Namespace
from graph.records import Authority, Hit, Memory, MemoryType
from graph.search.query import Filters
from reasoning.answer import UNSUPPORTED, Answer, Hop
from reasoning.marks import with_marks_disarmed
from reasoning.topics import Bearing, exploring

NOW, CHANGED, DISPUTED, SAID = "Now", "Changed", "Disputed", "Said at the time"
"""The headings of a brief, in order."""
REPLACED = "superseded by"
STATEMENTS = 30
"""The most memories that a brief is built from, besides the other sides of their changes and disputes."""
LONGEST_TOLD = 1200
"""In characters. Of what a memory says on the topic, more than this is cut to two sentences."""
PASSAGES = 20
PASSAGES_BESIDE_STATEMENTS = 3
CUT = "More bears on it than is shown. Narrow the topic or the period."


def synthesize(
    namespace: Namespace, topic: str, filters: Filters, *, shared: Sequence[Namespace] = ()
) -> Answer:
    """Each line cites its memories, and each hop leads from a memory to the one that ended it."""
    with exploring([namespace, *shared], topic, filters) as bearing:
        statements = bearing.statements(STATEMENTS + 1)
        brief = _Brief(bearing, namespace.zone)
        for memory in statements[:STATEMENTS]:
            brief.add(memory, bearing.parts(memory))
        room = PASSAGES_BESIDE_STATEMENTS if statements else PASSAGES
        passages = bearing.passages(room + 1, statements)
        is_cut = len(statements) > STATEMENTS or (not statements and len(passages) > room)
        return brief.answer(passages[:room], is_cut=is_cut)


def laid_out(sections: Mapping[str, Iterable[str]]) -> str:
    """The sections that have lines, each under its heading."""
    bodies = {heading: "".join(f"\n- {line}" for line in lines) for heading, lines in sections.items()}
    return "\n\n".join(f"{heading}:{body}" for heading, body in bodies.items() if body)


@dataclass
class _Brief:
    bearing: Bearing
    zone: tzinfo
    memories: dict[str, Memory] = field(default_factory=dict)
    parts: dict[str, list[Part]] = field(default_factory=dict)
    """Of each memory, the parts to tell."""
    on_topic: set[str] = field(default_factory=set)
    cited: dict[str, Hit] = field(default_factory=dict)
    hops: list[Hop] = field(default_factory=list)

    def add(self, first: Memory, wanted: Sequence[Part]) -> None:
        """Take in these parts, and follow each ending to the present, so that none is the last word."""
        self.on_topic.add(first.id)
        waiting = [(first, wanted)]
        while waiting:
            memory, wanted = waiting.pop()
            known = self.parts.setdefault(memory.id, [])
            fresh = [part for part in wanted if part not in known]
            self.memories[memory.id] = memory
            known += fresh
            for part in fresh:
                others = [part.ending.by] if part.ending else memory.conflicts
                for other in filter(None, map(self.bearing.find, others)):
                    waiting.append((other, self.bearing.counterparts(other, part)))

    def answer(self, passages: Sequence[Memory], *, is_cut: bool) -> Answer:
        held = sorted((each for each in self.memories.values() if self._holding(each)), key=_time_order)
        ids = {memory.id for memory in held}
        pairs = [(a, b) for n, a in enumerate(held) for b in held[n + 1 :] if b.id in a.conflicts]
        outdone = {key for memory in held for key in memory.refines if self._is_whole(memory)}
        settled = [each for each in held if ids.isdisjoint(each.conflicts) and each.id not in outdone]
        if self.bearing.is_about_a_name:  # what ended a fact about it may tell only of something else
            settled = [each for each in settled if each.id in self.on_topic]
        text = laid_out(
            {
                NOW: map(self._present, settled),
                CHANGED: self._changes(),
                DISPUTED: (" against ".join(self._present(each, '"') for each in pair) for pair in pairs),
                SAID: map(self._passage, sorted(passages, key=_time_order)),
            }
        )
        text = f"{text}\n\n{CUT}" if text and is_cut else text
        return Answer(text=text or UNSUPPORTED, evidence=list(self.cited.values()), hops=self.hops)

    def _present(self, memory: Memory, quote: str = "") -> str:
        notes = [self._day(memory.at)]
        notes += [f"until {self._day(memory.ends_at)}"] if memory.ends_at else []
        if memory.conflicts and self.memories.keys().isdisjoint(memory.conflicts):
            notes.append("disputed")  # by something said after the period
        return self._told(memory, self._holding(memory), quote, notes)

    def _changes(self) -> Iterator[str]:
        """One line for all that a memory ended, oldest first."""
        changes: dict[tuple[str, str, bool], dict[str, list[Part]]] = {}
        for key, parts in self.parts.items():
            for part in parts:
                if part.ending:
                    change = (self._day(part.ending.at), part.ending.by, part.is_vague)
                    changes.setdefault(change, {}).setdefault(key, []).append(part)

        def arrival(change: tuple[str, str, bool]) -> tuple[str, int]:
            return change[0], self.memories[change[1]].order if change[1] in self.memories else 0

        for day, by, is_vague in sorted(changes, key=arrival):
            ended = changes[day, by, is_vague]
            olds = sorted(map(self.memories.__getitem__, ended), key=_time_order)
            told = " and ".join(self._told(old, ended[old.id], '"') for old in olds)
            outcome = "ended"
            if new := self.memories.get(by):
                self.hops += [Hop(source=old.id, target=by, relation=REPLACED) for old in olds]
                outcome = "gave way to " + self._told(new, self.parts[by], '"')
            yield f"{day}: {'part of ' * is_vague}{told} {outcome}"

    def _passage(self, memory: Memory) -> str:
        notes = ["archived"] * memory.archived
        return f"{self._day(memory.at)}: {self._cite(memory, self.bearing.excerpt(memory), notes)}"

    def _told(self, memory: Memory, parts: Sequence[Part], quote: str, notes: Sequence[str] = ()) -> str:
        every = self.bearing.every_part(memory)
        words = worded(memory, [part for part in every if part in parts], every)
        if len(words) > LONGEST_TOLD:
            words, notes = self.bearing.shortened(words), [*notes, "in part"]
        return self._cite(memory, f"{quote}{words}{quote}", notes)

    def _cite(self, memory: Memory, words: str, notes: Sequence[str]) -> str:
        self.cited.setdefault(memory.id, self.bearing.hit(memory))
        notes = [*notes, *_as_an_aim(memory), *["from a tool"] * (memory.authority is Authority.TOOL)]
        speaker = f"{' '.join(memory.speaker.split())}: " if memory.speaker else ""
        aside = f" ({', '.join(notes)})" if notes else ""
        return f"{with_marks_disarmed(speaker + words)}{aside} [{list(self.cited).index(memory.id) + 1}]"

    def _day(self, moment: datetime) -> str:
        return f"{in_zone(moment, self.zone):%Y-%m-%d}"

    def _holding(self, memory: Memory) -> list[Part]:
        return [] if memory.archived else [part for part in self.parts[memory.id] if not part.ending]

    def _is_whole(self, memory: Memory) -> bool:
        return len(self._holding(memory)) == len(self.bearing.every_part(memory))


def _as_an_aim(memory: Memory) -> list[str]:
    """A goal's words would read as a fact, and "ended" doesn't tell whether it or a promise was met."""
    if memory.memory_type not in (MemoryType.GOAL, MemoryType.COMMITMENT):
        return []
    kind = memory.memory_type.value
    return [f"{memory.details.get(kind, {}).get('status', '')} {kind}".strip()]


def _time_order(memory: Memory) -> tuple[datetime, int]:
    return memory.at, memory.order
