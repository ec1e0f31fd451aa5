"""The memories that a model has seen for one question, each with how it stands today."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import combinations

from graph.analysis import Analysis
from graph.holding import parts_of
from graph.language.dates import find_periods, in_zone
from graph.records import Authority, Hit
from graph.search.query import Filters
from reasoning.answer import Hop
from reasoning.marks import with_marks_disarmed
from reasoning.programs.citations import require_answer_support
from reasoning.programs.evidence import LONGEST_SHOWN, CitableMemories, as_data
from reasoning.programs.reader import MemorySource

LONGEST_PART = 200
_ORIGINS = {Authority.TOOL: "from a tool", Authority.AGENT: "from the assistant"}


class Inquiry(CitableMemories):
    """With `as_of`, that day is today, and no note tells of what came later."""

    def __init__(self, reader: MemorySource, filters: Filters) -> None:
        super().__init__()
        self.reader, self.filters = reader, filters
        self.findings: list[str] = []
        """What the graph's queries gave, in words that an answer may use."""
        self.counts: set[int] = set()
        """How many results each gave."""
        self._analyses: dict[str, Analysis] = {}
        self._moment = filters.as_of or filters.now

    def __len__(self) -> int:
        return len(self._hits)

    @property
    def today(self) -> str:
        return f"Today is {self._local(self._moment):%A %Y-%m-%d}."

    def show(self, hits: Iterable[Hit]) -> list[str]:
        hits = list(hits)
        self._analyses |= self.reader.analyses(hit for hit in hits if hit.id not in self._analyses)
        numbers = [self.number(hit) for hit in hits]  # first, since a line may point to a later one
        return [self._line(number) for number in numbers]

    def lines(self) -> list[str]:
        """Oldest first."""
        return self.show(in_time_order(self._hits))

    def supporting(self, text: str, question: str, citations: Iterable[int]) -> list[Hit]:
        """The memories that an answer cites, once it is checked against them."""
        hits = self._marked(text, citations)
        cited = [*map(self._described, hits), self.today, *map(str, {len(hits), *self.counts})]
        years = {year for hit in hits for year in self._years(hit)}
        require_answer_support(text, question, cited, [*self.lines(), *self.findings], years)
        return hits

    def links(self, cited: list[Hit]) -> Iterator[Hop]:
        """A hop from each cited memory to each later one that names the same entity."""
        for source, target in combinations([hit.id for hit in cited if hit.id in self._analyses], 2):
            named = {mention.key for mention in self._analyses[source].mentions}
            for mention in self._analyses[target].mentions:
                if mention.key in named and mention.kind != "concept":
                    yield Hop(source=source, target=target, entity=mention.name)

    def _described(self, hit: Hit) -> str:
        notes = ", ".join([f"{self._local(hit.at):%Y-%m-%d/%a}", *self._notes(hit)])
        speaker = f"{hit.speaker}: " if hit.speaker else ""
        return with_marks_disarmed(as_data(f"({notes}) {speaker}{_cut(hit.text, LONGEST_SHOWN)}"))

    def _notes(self, hit: Hit) -> Iterator[str]:
        if repeats := [moment for moment in hit.repeated_at if self._is_known(moment)]:
            yield f"said again {self._day(repeats[-1])}"
        if hit.superseded_at and self._is_known(hit.superseded_at):
            yield self._ended(min(hit.superseded_at, hit.valid_until or hit.superseded_at), hit.superseded_by)
        elif hit.valid_until:
            has_lapsed = hit.valid_until <= self._moment
            yield self._ended(hit.valid_until, None) if has_lapsed else f"until {self._day(hit.valid_until)}"
        claims = self._analyses[hit.id].claims if hit.id in self._analyses else ()
        for part in parts_of(hit.replace(superseded_at=None), claims):
            if part.ending and self._is_known(part.ending.at):
                which = "a part" if part.is_vague else f'the part "{_cut(part.text, LONGEST_PART)}"'
                yield f"{which} {self._ended(*part.ending)}"
        if hit.outdated and not self.filters.as_of:
            yield "outdated, at least in part"
        if hit.conflicts and not (self.filters.as_of and self._numbers.keys().isdisjoint(hit.conflicts)):
            yield "disputed"
        if hit.authority in _ORIGINS:
            yield _ORIGINS[hit.authority]

    def _years(self, hit: Hit) -> Iterator[int]:
        """Those in which a date that is worked out from this memory may fall."""
        said = self._local(hit.at)
        yield from range(said.year - 1, said.year + 2)
        for period in find_periods(hit.text[:LONGEST_SHOWN], said):
            yield from (period.first.year, period.last.year)

    def _ended(self, moment: datetime, by: str | None) -> str:
        return f"ended {self._day(moment)}" + (f" by #{self._numbers[by]}" if by in self._numbers else "")

    def _is_known(self, moment: datetime) -> bool:
        return self.filters.as_of is None or moment <= self.filters.as_of

    def _day(self, moment: datetime) -> str:
        return f"{self._local(moment):%Y-%m-%d}"

    def _local(self, moment: datetime) -> datetime:
        return in_zone(moment, self.reader.namespace.zone)


def in_time_order(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.at, hit.order))


def _cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[:characters] + "…"
