"""Reads LoCoMo (Maharana et al., 2024): long conversations, with questions and the turns that answer them."""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from graph.errors import InvalidInput
from graph.validation import Text, checked
from graph.whole_input import read_whole_file


class LocomoQuestion(NamedTuple):
    text: str
    evidence: set[str]
    """The `key` in the metadata of each turn that answers it."""
    category: int = 0


class Conversation(NamedTuple):
    turns: list[dict[str, Any]]
    """Items for `remember_many`."""
    questions: list[LocomoQuestion]

    @property
    def now(self) -> datetime:
        """The day after it ends."""
        last: datetime = max(turn["at"] for turn in self.turns)
        return last + timedelta(days=1)


def episode(text: str, speaker: str, session: str, at: datetime, key: str) -> dict[str, Any]:
    fields = {"text": text, "speaker": speaker, "session": session, "at": at, "metadata": {"key": key}}
    return fields | {"memory_type": "episode"}


def read_locomo(path: Path) -> list[Conversation]:
    try:
        content = read_whole_file(path)
    except OSError as error:
        raise InvalidInput(f"Can't read {path}: {error.strerror}.") from error
    try:
        return [_conversation(sample) for sample in json.loads(content)]
    except KeyError as error:
        raise InvalidInput(f"{path} is not a LoCoMo file: the field {error} is missing") from error
    except (InvalidInput, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not a LoCoMo file: {error}") from error


def _conversation(sample: dict[str, Any]) -> Conversation:
    talk, turns = sample["conversation"], []
    for session, lines in talk.items():
        if isinstance(lines, list):
            at = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            turns += [episode(_words(line), line["speaker"], session, at, line["dia_id"]) for line in lines]
    known = {turn["metadata"]["key"] for turn in turns}
    questions = []
    for item in sample["qa"]:
        if evidence := known.intersection(re.findall(r"D\d+:\d+", " ".join(item.get("evidence", [])))):
            text = checked("question", item["question"], Text)
            questions.append(LocomoQuestion(text, evidence, checked("category", item["category"], int)))
    return Conversation(turns, questions)


def _words(line: dict[str, Any]) -> str:
    text: str = checked(f"the text of {line['dia_id']}", line["text"], str)
    caption = line.get("blip_caption")
    return f"{text} [photo: {caption}]" if caption else text
