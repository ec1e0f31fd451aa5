"""Everything that is derived from a memory's text and journalled with it, in one call."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import numpy as np

from graph.analysis import Analysis, Span
from graph.errors import ModelUnavailable
from graph.language.dates import find_periods
from graph.language.entities import distinct
from graph.language.extraction import MAX_MENTIONS, PARSED_CHARACTERS, Source, extract, prepare
from graph.language.models import Models
from graph.language.passages import split_passages
from graph.reading import voice
from graph.reading.local import LocalReader
from graph.reading.statements import Reading, Utterance
from graph.records import CLAIM_TYPES, Memory, MemoryType
from graph.relations import as_stated

if TYPE_CHECKING:
    from spacy.tokens import Doc

BATCH = 128
MAX_DATES = 200
LONGEST_STATEMENT = 1000
"""A text of more characters is a document: it is parsed for entities, and not read for statements."""


def analyse(
    models: Models,
    memories: Sequence[Memory],
    zone: tzinfo,
    readings: Sequence[Reading | None] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Analysis]:
    """The passages, vectors, entities, claims and dates of each memory.

    One that makes statements, and comes with no reading, is read by the local reader. `progress` is given
    the number done and the total. A missing embedder raises `ModelUnavailable`; any other missing model
    gives analyses that are marked `reduced`.
    """
    readings = readings or [None] * len(memories)
    analyses: list[Analysis] = []
    for start in range(0, len(memories), BATCH):
        batch = slice(start, start + BATCH)
        analyses.extend(_analyse_batch(models, memories[batch], readings[batch], zone))
        if progress:
            progress(len(analyses), len(memories))
    return analyses


def makes_statements(memory: Memory) -> bool:
    return memory.memory_type in CLAIM_TYPES and len(memory.text) <= LONGEST_STATEMENT


def utterance_of(memory: Memory, zone: tzinfo, before: Sequence[Memory] = ()) -> Utterance:
    earlier = tuple((turn.speaker or "user", turn.text) for turn in before)
    is_turn = memory.memory_type is MemoryType.EPISODE
    return Utterance(memory.text, memory.speaker, memory.at.astimezone(zone), earlier, is_turn)


def _analyse_batch(
    models: Models, memories: Sequence[Memory], readings: Sequence[Reading | None], zone: tzinfo
) -> Iterator[Analysis]:
    passages = [split_passages(memory.text) for memory in memories]
    pieces = [
        each.text[start:end] for each, spans in zip(memories, passages, strict=True) for start, end in spans
    ]
    # Parsing uses one core, and the embedder releases the interpreter's lock, so the two overlap.
    with models.embedding(pieces) as finish:
        findings = _findings(models, memories, readings, zone)
        vectors = np.split(finish(), np.cumsum([len(spans) for spans in passages])[:-1])
    for memory, spans, rows, found in zip(memories, passages, vectors, findings, strict=True):
        # A copy, so that a text's vectors don't keep its whole batch in memory.
        yield as_stated(memory, Analysis(tuple(spans), rows.copy(), **found))


def _findings(
    models: Models, memories: Sequence[Memory], readings: Sequence[Reading | None], zone: tzinfo
) -> list[dict[str, Any]]:
    reader = LocalReader(models)
    sources = {
        n: prepare(memory.text)
        for n, (memory, reading) in enumerate(zip(memories, readings, strict=True))
        if memory.memory_type is MemoryType.EPISODE or not (reading or makes_statements(memory))
    }
    docs = dict(zip(sources, _parse(models, list(sources.values())), strict=True))
    findings = []
    for n, (memory, reading) in enumerate(zip(memories, readings, strict=True)):
        utterance = utterance_of(memory, zone)
        if n in sources:
            if reading is None and _is_users_turn(memory):
                reading = reader.skim(utterance)
            found = _of_record(memory, sources[n], docs[n], reading)
        else:
            found = _of_statements(reading or reader.read([utterance])[0])
        findings.append(found | {"dates": tuple(find_periods(memory.text, utterance.at)[:MAX_DATES])})
    return findings


def _of_statements(reading: Reading) -> dict[str, Any]:
    mentions = [*(mention for each in reading.statements for mention in each.mentions), *reading.mentions]
    return {
        "mentions": tuple(distinct(mentions)[:MAX_MENTIONS]),
        "claims": tuple(dict.fromkeys(claim for each in reading.statements for claim in each.claims)),
        "reader": reading.reader,
        "reduced": reading.reduced,
    }


def _of_record(memory: Memory, source: Source, doc: Doc | None, reading: Reading | None) -> dict[str, Any]:
    """An insight only quotes. Of a user's turn, each statement goes to a memory of its own or is no fact."""
    found = extract(source, doc, memory.speaker)
    claims = () if memory.memory_type is MemoryType.INSIGHT else found.claims
    if reading is not None:
        taken = [
            *(each.span for each in reading.statements),
            *voice.quotations(memory.text[:PARSED_CHARACTERS]),
        ]
        own = [Span(start, start + len(stretch)) for start, stretch in voice.prose(memory.text)]
        claims = tuple(each for each in claims if _within(each.span, own) and not _within(each.span, taken))
    return {"mentions": found.mentions, "claims": claims, "reduced": doc is None}


def _within(span: Span, others: Sequence[Span]) -> bool:
    return any(other.start <= span.end - 1 < other.end for other in others)


def _is_users_turn(memory: Memory) -> bool:
    turn = memory.details.get("turn", {})
    return "user" in (turn.get("role"), turn.get("untrusted_role"))


def _parse(models: Models, sources: list[Source]) -> Sequence[Doc | None]:
    try:
        return models.parse([source.to_parse for source in sources])
    except ModelUnavailable:  # reported through Analysis.reduced
        return [None] * len(sources)
