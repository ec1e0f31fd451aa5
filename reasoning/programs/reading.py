"""The DSPy reader: several texts to a call, each read into claims and set against what is stored."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, Literal

import dspy
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from graph.definitions import Definition
from graph.reading.statements import Rival, Utterance
from reasoning.programs.evidence import DATA_ONLY, as_data
from reasoning.programs.failures import ProgramFailure

LONGEST_TEXT = 4000
LONGEST_EARLIER_TURN = 500
_DECLARED = (
    "The user's own relations, with the kinds of entity at their ends. Where a link means one of them, "
    "however it is worded, give that relation's name and direction. `one` names the end at which a new "
    "entity replaces the old. Without it, a new one stands beside the old, unless the text ends that."
)


class WrittenClaim(BaseModel):
    subject: str
    relation: str
    object: str = ""
    value: str = ""
    negated: bool = False


class WrittenStatement(BaseModel):
    id: str = ""
    text: str
    quote: str
    kind: Literal[
        "fact", "preference", "constraint", "goal", "commitment", "identity", "correction", "procedure"
    ] = "fact"
    mood: Literal["asserted", "hedged", "imagined", "relayed", "asked"] = "asserted"
    claims: list[WrittenClaim] = Field(default_factory=list)
    kinds: dict[str, str] = Field(default_factory=dict)
    replaces: list[str] = Field(default_factory=list)
    repeats: list[str] = Field(default_factory=list)
    conflicts: list[str] = Field(default_factory=list)


class WrittenReading(BaseModel):
    number: int
    statements: list[WrittenStatement] = Field(default_factory=list)
    forget: list[str] = Field(default_factory=list)
    private: list[str] = Field(default_factory=list)


_READINGS = TypeAdapter(list[WrittenReading])


class ReadTexts(dspy.Signature):
    """Read each text, in order, into single statements for an assistant's long-term memory.

    Of a "turn" of conversation, give only what will matter weeks later: facts about the speaker and their
    people, things, health, work, routines and settled plans; changes and endings; tastes; standing rules.
    Leave out questions, one-off requests, moods, jokes, passing events, suppositions, guesses, general
    knowledge and other people's quoted words. Of a "note", give all that it says, each with its mood.

    A statement says ONE thing that could change by itself, and makes sense alone: resolve pronouns and short
    answers from the turns before, and name the person or thing. Keep the speaker's language, voice ("I"),
    words, names and figures, and add no fact. State the new value of a change, and leave the old one out
    unless the news is only that it ended. Don't restate stored details that the text doesn't give.

    Its claims are its links: a subject, a short relation in its plain form ("work at", "own", "depend on"),
    and an object that is an entity, or else a value. Give one for each pair of entities that it relates,
    and one for each item of a list. The speaker is "I". Spell a name as the text does. A link that has
    ended is given only as negated.

    Then set it against the stored statements, and those of earlier texts here. `replaces`: every one that is
    no longer true because of it, if only by implication (a new job ends the old job and the old boss).
    Never list one that can still be true: retiring a true fact is the worst mistake. `repeats`: one that it
    only says again. `conflicts`: one that can't be true with it, where nothing suggests a change.
    """

    stored: str = dspy.InputField(desc=DATA_ONLY)
    texts: str = dspy.InputField(desc=DATA_ONLY)
    # Text, not a typed list: DSPy would repair JSON that was cut off, and statements would vanish unseen.
    readings: str = dspy.OutputField(
        desc='A JSON list with an object for each text: {"number": 1, "statements": [{"id": "1a", '
        '"text": ..., "quote": the exact words of that text which say it, "kind": fact, preference, '
        "constraint (a standing rule), goal, commitment (a promise), identity (of the assistant), "
        'correction or procedure, "mood": asserted, hedged, imagined, relayed or asked, '
        '"claims": [{"subject": ..., "relation": ..., "object" or "value": ..., "negated": false}], '
        '"kinds": {each proper name: person, place, organisation, work or technical}, '
        '"replaces": ["S3", "1a"], "repeats": [], "conflicts": []}], '
        '"forget": [ids of statements that the speaker asks to have forgotten], '
        '"private": [exact words that they ask not to have remembered]}. '
        "Leave out a field that is empty, and a kind of fact or a mood of asserted."
    )


class TextReader(dspy.Module):
    """Gives `readings`, one for each utterance. It raises rather than give only some."""

    def __init__(self) -> None:
        super().__init__()
        self.read = dspy.Predict(ReadTexts)

    def forward(
        self, utterances: Sequence[Utterance], rivals: Sequence[Rival], definitions: Sequence[Definition] = ()
    ) -> dspy.Prediction:
        stored = [
            f"S{n} ({each.at:%Y-%m-%d}, {as_data(each.speaker or 'user')}): {as_data(each.text)}"
            for n, each in enumerate(rivals, 1)
        ]
        texts = [_shown(n, each, utterances[: n - 1]) for n, each in enumerate(utterances, 1)]
        inputs: dict[str, Any] = {"stored": "\n".join(stored) or "Nothing.", "texts": "\n".join(texts)}
        if definitions:
            inputs["signature"] = self.read.signature.prepend(
                "relations", dspy.InputField(desc=_DECLARED), str
            )
            inputs["relations"] = "\n".join(
                as_data(
                    json.dumps(
                        each.model_dump(exclude={"authority"}, exclude_defaults=True), ensure_ascii=False
                    )
                )
                for each in definitions
            )
        reply = self.read(**inputs).readings
        try:
            readings = _READINGS.validate_json(reply.strip().strip("`").removeprefix("json"))
        except ValidationError:
            raise ProgramFailure("the language model's JSON was malformed or cut off") from None
        if [each.number for each in readings] != list(range(1, len(utterances) + 1)):
            raise ProgramFailure("the language model did not read each text once")
        return dspy.Prediction(readings=readings)


def _shown(number: int, utterance: Utterance, earlier: Sequence[Utterance]) -> str:
    shown = {each.text for each in earlier[-1:]}
    before = [
        f"{who}: {words[-LONGEST_EARLIER_TURN:]}" for who, words in utterance.before if words not in shown
    ]
    fields = {
        "number": number,
        "sort": "turn" if utterance.is_turn else "note",
        "date": f"{utterance.at:%a %Y-%m-%d}",
        "turns before": before,
        "speaker": utterance.speaker or "user",
        "text": " ".join(filter(None, utterance.text.split(" ")))[:LONGEST_TEXT],
    }
    return as_data(json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False))
