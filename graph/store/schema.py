"""The graph's tables. A graph file is disposable, so a change here needs only a new `VERSION`."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from graph.edges import LINKS
from graph.records import Memory

VERSION = 5


def naive(moment: datetime | None) -> datetime | None:
    """The engine's timestamps are UTC with no zone."""
    return moment and moment.astimezone(UTC).replace(tzinfo=None)


# `record` holds every field but the text. The other columns repeat what queries filter on.
RECORD_COLUMNS: dict[str, tuple[str, Callable[[Memory], Any]]] = {
    "id": ("STRING", lambda memory: memory.id),
    "text": ("STRING", lambda memory: memory.text),
    "memory_type": ("STRING", lambda memory: memory.memory_type.value),
    "speaker": ("STRING", lambda memory: memory.speaker),
    "session": ("STRING", lambda memory: memory.session),
    "arrival": ("INT64", lambda memory: memory.order),
    "said_at": ("TIMESTAMP", lambda memory: naive(memory.at)),
    "ends_at": ("TIMESTAMP", lambda memory: naive(memory.ends_at)),
    "retired": ("BOOLEAN", lambda memory: memory.archived or memory.superseded_at is not None),
    "record": ("STRING", lambda memory: memory.model_dump_json(exclude={"text"}, exclude_none=True)),
}

_record_columns = ", ".join(f"{name} {kind}" for name, (kind, _) in RECORD_COLUMNS.items())
TABLES = [
    f"CREATE NODE TABLE Memory({_record_columns}, extraction STRING, PRIMARY KEY (id))",
    "CREATE NODE TABLE Entity(key STRING PRIMARY KEY, name STRING, kind STRING, kind_rank INT64)",
    "CREATE NODE TABLE Session(name STRING PRIMARY KEY)",
    "CREATE NODE TABLE State(key STRING PRIMARY KEY, value STRING)",
    "CREATE REL TABLE MENTIONS(FROM Memory TO Entity, name STRING, kind STRING, kind_rank INT64)",
    "CREATE REL TABLE FACT(FROM Entity TO Entity, relation STRING, negated BOOLEAN, memory_id STRING, "
    "mood STRING, statement STRING, properties STRING, ended_at TIMESTAMP)",
    "CREATE REL TABLE IN_SESSION(FROM Memory TO Session)",
    "CREATE REL TABLE NEXT(FROM Memory TO Memory)",
    *(f"CREATE REL TABLE {kind}(FROM Memory TO Memory)" for kind in LINKS),
]


def record_columns(memories: Sequence[Memory]) -> dict[str, Any]:
    import pyarrow

    types = {
        "STRING": pyarrow.string(),
        "INT64": pyarrow.int64(),
        "TIMESTAMP": pyarrow.timestamp("us"),
        "BOOLEAN": pyarrow.bool_(),
    }
    return {
        name: pyarrow.array([value(memory) for memory in memories], types[kind])
        for name, (kind, value) in RECORD_COLUMNS.items()
    }


def timestamps(moments: Sequence[datetime | None]) -> Any:
    """A column that keeps its type when every value is null."""
    import pyarrow

    return pyarrow.array(moments, pyarrow.timestamp("us"))


def read_record(record: str, text: str) -> Memory:
    return Memory.model_validate_json(f'{{"text":{json.dumps(text)},{record[1:]}')
