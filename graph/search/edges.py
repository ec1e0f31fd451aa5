"""The mentions and facts of every memory. Unlike Kùzu's tables, these follow each change at once."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from graph.analysis import Analysis, Claim
from graph.edges import properties_json, ranked
from graph.endings import ended_at
from graph.records import Memory
from graph.search.arrays import Mask, Rows
from graph.search.catalog import NEVER, ticks
from graph.search.entries import Entries


class EdgeIndex:
    """A memory's mentions are sorted by key, and its facts by subject, relation and object."""

    def __init__(self) -> None:
        self.mentions = Entries({"key": str, "name": str, "kind": str, "kind_rank": np.int8})
        """A name that is the same as its key is left empty."""
        claim = {"subject": str, "relation": str, "object": str, "negated": np.bool_, "mood": str}
        wording = {"text": str, "alone": str, "is_repeat": np.bool_}
        self.facts = Entries(claim | wording | {"properties": str, "ended_at": np.int64})

    def add(self, row: int, memory: Memory, analysis: Analysis) -> None:
        mentions = sorted(ranked(analysis.mentions, analysis.kinds))
        self.mentions.add(row, [(key, "" if name == key else name, *kind) for key, name, *kind in mentions])
        facts, said = [], set()
        for claim in sorted((c for c in analysis.claims if c.subject and c.object), key=lambda c: c[:3]):
            edge = (*claim[:4], claim.mood.value)
            saying = (edge, claim.alone or claim.text)
            facts.append((*edge, claim.text, claim.alone, saying in said, *_standing(memory, claim)))
            said.add(saying)
        self.facts.add(row, facts)

    def update(self, row: int, memory: Memory) -> None:
        """Follow a change of its record."""
        if places := self.facts.of_row(row):
            stated = self.facts.read(places, "subject", "relation", "object", "text", "alone")
            claims = (Claim(s, relation, o, text=text, alone=alone) for s, relation, o, text, alone in stated)
            properties, endings = zip(*(_standing(memory, claim) for claim in claims), strict=True)
            self.facts.change(places, properties=properties, ended_at=endings)

    def wipe(self, rows: Rows) -> None:
        self.mentions.wipe(rows)
        self.facts.wipe(rows)

    def keep(self, keep: Mask) -> None:
        self.mentions.keep(keep)
        self.facts.keep(keep)

    def dump(self) -> dict[str, Any]:
        return {"mentions": self.mentions.dump(), "facts": self.facts.dump()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.mentions.restore(state["mentions"])
        self.facts.restore(state["facts"])


def _standing(memory: Memory, claim: Claim) -> tuple[str, int]:
    """The two fields of a fact that come from its memory's record."""
    ended = ended_at(memory, claim)
    return properties_json(memory), ticks(ended) if ended else NEVER
