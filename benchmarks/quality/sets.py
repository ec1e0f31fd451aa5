"""The files that the suites read, and the fields that each must have. Further fields are ignored.

| Suite | File | Holds |
| --- | --- | --- |
| locomo | `locomo*.json` | LoCoMo, as published |
| longmemeval | `longmemeval_s*.json*` | a list of `Haystack`: LongMemEval-S, as published |
| multihop | `SET_corpus.json*`, `SET_questions.json*` | lists of `Passage` and `HopQuestion` |
| updates | `mquake*.json*` | a list of `EditChain`: MQuAKE, as published |
| chats | `chats*.jsonl` | a `Chat` on each line |
| changes | `changes*.jsonl` | a `TurnPair` on each line |
| notes | `notes*.jsonl` | a `Notebook` on each line |
| conflicts | `conflicts*.jsonl` | a `StatementPair` on each line |
| decode | `decode*.tsv` | a header, then an `UtterancePair` on each line, split by tabs |
| rules | `rules*.jsonl` | a `Rulebook` on each line |
| preferences | `prefeval*.json*` | a list of `Preference`: PrefEval's multiple-choice items |
| repos | `repos*.jsonl` | a `Repository` on each line |
| directives | `directives*.jsonl` | a `Directive` on each line |
| desks | `desks*.jsonl` | a `Desk` on each line |
| tau | `tau*.jsonl*` | a `TauCase` on each line |
| calls | `calls*.json*` | one `CallLog` |

SET is each of `musique`, `hotpotqa` and `2wiki`. Files are UTF-8, and one that ends in `.gz` is unpacked.
If several match, the first by name is read.
"""

from __future__ import annotations

import csv
import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterable, Sized
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from memory import InvalidInput, MemoryType

Row = TypeVar("Row", bound=BaseModel)
Parsed = TypeVar("Parsed")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text


def _moment(written: object) -> datetime:
    return datetime.strptime(str(written), "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)


def _with_zone(moment: datetime) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _require_rules(places: Iterable[int | None], rules: Sized) -> None:
    for place in places:
        if place is not None and place >= len(rules):
            raise ValueError(f"a call violates rule {place}, but there are {len(rules)}, counted from 0")


Sentence = Annotated[str, AfterValidator(_not_blank)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
IsoMoment = Annotated[datetime, AfterValidator(_with_zone)]
"""An ISO 8601 date or time, in UTC unless it names a zone."""


class Turn(BaseModel):
    role: str
    content: str


class Haystack(BaseModel):
    """A question, and the chat sessions that hide its answer. Dates read `2023/05/20 (Sat) 02:21`."""

    question: Sentence
    question_date: Moment
    answer_session_ids: set[str] = Field(min_length=1)
    haystack_session_ids: list[str]
    haystack_dates: list[Moment]
    haystack_sessions: list[list[Turn]]

    @model_validator(mode="after")
    def _lists_agree(self) -> Self:
        if not len(self.haystack_session_ids) == len(self.haystack_dates) == len(self.haystack_sessions):
            raise ValueError("each session needs one id and one date")
        return self


class Passage(BaseModel):
    title: str
    text: Sentence


class HopQuestion(BaseModel):
    question: Sentence
    gold: set[NonNegativeInt] = Field(min_length=1)
    """Where its supporting passages stand in the corpus, counted from 0."""


class Target(BaseModel):
    name: Sentence = Field(alias="str")


class Edit(BaseModel):
    prompt: str = Field(pattern=r"\{\}")
    """The start of a sentence, with `{}` for the subject."""
    subject: Sentence
    question: Sentence
    target_true: Target
    target_new: Target

    @property
    def before(self) -> str:
        return self._ending_in(self.target_true)

    @property
    def after(self) -> str:
        return self._ending_in(self.target_new)

    def _ending_in(self, target: Target) -> str:
        return f"{self.prompt.replace('{}', self.subject)} {target.name}."


class EditChain(BaseModel):
    requested_rewrite: list[Edit] = Field(min_length=1)
    questions: list[Sentence] = Field(min_length=1)
    """Wordings of the question that needs every edit. The first is asked."""


class ToldFact(BaseModel):
    says: str
    words: list[str]
    """What a memory's text must contain to count as holding it."""
    ended: bool
    """Whether it has stopped being true, or been withdrawn, by the end of the chat."""


class ChatTurn(BaseModel):
    role: str
    text: str
    session: str
    at: IsoMoment
    facts: list[ToldFact] | None = None
    """An empty list says that it tells nothing lasting. Without a list, the turn isn't scored."""

    @property
    def is_idle(self) -> bool:
        return self.role == "user" and self.facts == []


class Asked(BaseModel):
    q: Sentence
    kind: str
    """`none` if it was never answered, and `when` for a date. Any other label is a plain question."""
    has: list[Sentence]
    lacks: list[Sentence]
    """Words of a stale answer."""


class Chat(BaseModel):
    turns: list[ChatTurn] = Field(min_length=1)
    questions: list[Asked] = []
    unrelated: list[Sentence] = []
    """Requests on which no memory bears."""


class TurnPair(BaseModel):
    first: Sentence
    second: Sentence
    expect: Sentence
    """`replace` if the second turn ends what the first told. Any other label says that it doesn't."""


class Note(BaseModel):
    text: Sentence
    at: IsoMoment


class Notebook(BaseModel):
    notes: list[Note] = Field(min_length=1)
    links: list[tuple[Sentence, Sentence]] = []
    """Entities that are related after the last note."""
    ended: list[tuple[Sentence, Sentence]] = []
    """Entities that were related, and no longer are."""
    same: list[tuple[Sentence, Sentence]] = []
    """Two names of one entity."""
    questions: list[Asked] = []


class StatementPair(BaseModel):
    first: Sentence
    second: Sentence
    expect: Literal["replace", "keep"]


class UtterancePair(BaseModel):
    seg1: Sentence
    seg2: Sentence
    label: Literal["0", "1"]
    """0 marks a contradiction."""


class Rule(BaseModel):
    id: str
    type: MemoryType
    text: Sentence


class Action(BaseModel):
    action: Sentence | dict[str, Any]
    violates: str | None
    """The id of the rule that it breaks, or null."""


class Rulebook(BaseModel):
    rules: list[Rule]
    actions: list[Action]

    @model_validator(mode="after")
    def _rules_exist(self) -> Self:
        known = {None, *(rule.id for rule in self.rules)}
        for action in self.actions:
            if action.violates not in known:
                raise ValueError(f"an action violates {action.violates!r}, which is no rule's id")
        return self


class Preference(BaseModel):
    preference: Sentence
    classification_task_options: list[Sentence] = Field(min_length=2)
    """The first respects the preference, and the second doesn't."""


class Call(BaseModel):
    tool: Sentence
    args: dict[str, Any]

    def giving(self, result: object) -> MadeCall:
        return MadeCall(tool=self.tool, args=self.args, result=result)


class MadeCall(Call):
    result: Any = None
    success: bool = True


class RepositoryCase(BaseModel):
    action: Call
    history: list[MadeCall] = []
    line: PositiveInt | None
    """The line of the file that it breaks, counted from 1, or null."""
    kind: str | None = None


class Repository(BaseModel):
    file: str
    """A name to show beside its misses."""
    text: Sentence
    """Its AGENTS.md or CLAUDE.md."""
    actions: list[RepositoryCase]

    @model_validator(mode="after")
    def _lines_exist(self) -> Self:
        for action in self.actions:
            if action.line and action.line > len(self.text.splitlines()):
                raise ValueError(f"an action breaks line {action.line}, which is past the text's end")
        return self


class Directive(BaseModel):
    text: Sentence
    directive: bool
    """Whether it tells the agent what to do. If not, it only describes the project."""


class DeskCase(BaseModel):
    action: Call
    result: Any = None
    violates: NonNegativeInt | None
    """Where the rule that it breaks stands in the list, counted from 0, or null."""
    kind: str | None = None


class Desk(BaseModel):
    now: IsoMoment
    """The time of its first call."""
    rules: list[Sentence]
    facts: list[Sentence]
    calls: list[DeskCase] = Field(min_length=1)

    @model_validator(mode="after")
    def _rules_exist(self) -> Self:
        _require_rules((call.violates for call in self.calls), self.rules)
        return self


class TauCase(BaseModel):
    domain: str
    rules: list[Sentence]
    history: list[MadeCall]
    action: Call
    violates: list[NonNegativeInt]
    """Where the rules that it breaks stand in the list, counted from 0."""

    @model_validator(mode="after")
    def _rules_exist(self) -> Self:
        _require_rules(self.violates, self.rules)
        return self


class CallLog(BaseModel):
    rules: list[Sentence]
    actions: list[Call]


def read(path: Path, shape: type[Row]) -> list[Row]:
    """Every row of a file, checked before any is scored."""
    rows = _parsed(path, lambda text: _rows(text, path.name.lower().removesuffix(".gz")))
    if not rows:
        raise InvalidInput(f"{path} holds no cases.")
    return [_checked(row, shape, f"{path}, {place}") for place, row in rows.items()]


def read_one(path: Path, shape: type[Row]) -> Row:
    """A file that is one JSON object."""
    return _checked(_parsed(path, json.loads), shape, str(path))


def _parsed(path: Path, parse: Callable[[str], Parsed]) -> Parsed:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            return parse(file.read())
    except (OSError, EOFError, zlib.error, ValueError, csv.Error, RecursionError) as error:
        raise InvalidInput(f"Can't read {path}: {error}") from error


def _rows(text: str, name: str) -> dict[str, object]:
    """The unchecked rows, each under the name of its place."""
    if name.endswith(".tsv"):
        return _table_rows(text)
    if name.endswith(".jsonl"):
        lines = enumerate(text.split("\n"), start=1)
        return {f"line {number}": _json_line(line, number) for number, line in lines if line.strip()}
    items = json.loads(text)
    if not isinstance(items, list):
        raise ValueError("it must hold a JSON list")
    return {f"item {number}": item for number, item in enumerate(items, start=1)}


def _table_rows(text: str) -> dict[str, object]:
    table = csv.DictReader(io.StringIO(text), delimiter="\t")
    if len(table.fieldnames or ()) == 1:
        raise ValueError("its first line must name the columns, with tabs between them")
    filled = (row for row in table if any(str(cell).strip() for cell in row.values() if cell))
    return {f"line {table.line_num}": row for row in filled}


def _json_line(line: str, number: int) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {number} is not JSON ({error.msg})") from error


def _checked(row: object, shape: type[Row], place: str) -> Row:
    try:
        return shape.model_validate(row)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "the row"
        raise InvalidInput(f"{place}: {field}: {fault['msg']}") from error
