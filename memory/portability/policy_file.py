"""The rules in force as a YAML file, which a team reviews in git and tests in its CI."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from datetime import tzinfo
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, field_validator, model_validator

from graph.errors import InvalidInput
from graph.namespace import Namespace
from graph.records import Memory, MemoryType, Record, utc_now
from graph.validation import Location, Name, Request, Text, Time, checked, describe
from memory.importers.items import Unreadable
from memory.portability.plain_yaml import Block, Lined, dumped, loaded
from meta.coherence.rule_index import rules_in_force
from meta.policies.attaching import MOST_ADDED, MOST_CORRECTIONS
from meta.policies.examples import faults
from meta.policies.policy import MOST_EXAMPLES, Author, Policy, PolicyExample, StoredAction
from meta.policies.rules import added_policies, compiled_rule, corrections_of, own_policy
from meta.policies.scope import Scope, scope_of

LARGEST_FILE = 8 << 20
HEADER = "# Test with `memory policy test FILE`, and put into force with `memory policy import FILE`.\n"
_SHAPE = "A policy file has a list under `rules:`, and each rule has a `text:`"

Examples = Annotated[list[PolicyExample], Field(max_length=MOST_EXAMPLES)]


class FileCorrection(Request):
    action: StoredAction
    breaks: bool


class FileRule(Request):
    """One rule, with all that decides how it is checked."""

    text: Text
    type: MemoryType | None = None
    """By default a new rule is a constraint, and a stored one keeps its type."""
    speaker: Name | None = None
    heading: str | None = None
    """For a line of a document: what it stands under."""
    valid_until: Time | None = None
    watch: bool = False
    within: Scope | None = None
    """The part of a project that it is limited to."""
    generated: str | None = Field(default=None, pattern=r"^(local|lm) [0-9a-f]{8} [0-9a-f]{8}$")
    """The writer, and digests of the text and the policy as they were exported. They reveal an edit."""
    breach: Text | None = None
    blocks: Examples = Field(default_factory=list)
    allows: Examples = Field(default_factory=list)
    added: list[Policy] = Field(default_factory=list, max_length=MOST_ADDED)
    """The policies that agents have added."""
    corrections: list[FileCorrection] = Field(default_factory=list, max_length=MOST_CORRECTIONS)

    @field_validator("blocks", "allows", "added", "corrections", mode="before")
    @classmethod
    def _bare_key_is_empty(cls, given: object) -> object:
        return [] if given is None else given

    @model_validator(mode="after")
    def _policy_belongs_to_text(self) -> Self:
        if not self.breach and (self.blocks or self.allows):
            raise ValueError("breach: is missing, so the examples test nothing")
        if self.breach and self.generated and not self.writer and self.generated.endswith(self._digest):
            raise ValueError(
                "text: has changed, and `breach` was generated from its old words. Edit `breach` too, "
                "or delete it and its examples to have it compiled, or delete `generated` to keep it"
            )
        return self

    @property
    def writer(self) -> Author | None:
        """Who generated its policy, or left it as advice. None once a person has edited that."""
        authors: tuple[Author, ...] = ("local", "lm")
        return next((each for each in authors if self.generated == self._stamp(each)), None)

    @property
    def policy(self) -> Policy | None:
        if not self.breach:
            return None
        author = self.writer or "person"
        return Policy(breach=self.breach.strip(), blocks=self.blocks, allows=self.allows, author=author)

    @property
    def policies(self) -> dict[str, Policy]:
        """Each under the prefix that its fields have in a message."""
        own = {"": policy} if (policy := self.policy) else {}
        return own | {f"added.{number}.": each for number, each in enumerate(self.added)}

    @property
    def label(self) -> str:
        return f'"{" ".join(self.text.split()):.120}"'

    def written(self) -> dict[str, Any]:
        """As the file has it, without the fields that are unset."""
        fields = self.model_dump(mode="json", exclude_defaults=True)
        fields |= _written_policy(policy) if (policy := self.policy) else {}
        return fields | ({"added": list(map(_written_policy, self.added))} if self.added else {})

    @property
    def _digest(self) -> str:
        examples = self.model_dump(mode="json", include={"blocks", "allows"}, exclude_defaults=True)
        return _digest_of([(self.breach or "").strip(), examples])

    def _stamp(self, writer: Author) -> str:
        return f"{writer} {_digest_of(self.text.strip())} {self._digest}"

    @classmethod
    def from_memory(cls, memory: Memory) -> Self:
        rule, own = compiled_rule(memory), own_policy(memory)
        policy = own or (rule.policy if rule else None)
        entry = cls(
            text=memory.text,
            type=memory.memory_type,
            speaker=memory.speaker,
            heading=rule.place if rule else None,
            valid_until=min(filter(None, (memory.valid_until, memory.expires_at)), default=None),
            watch=bool(memory.details.get("watch")),
            within=scope_of(memory),
            added=added_policies(memory),
            corrections=[FileCorrection(**each.model_dump()) for each in corrections_of(memory)],
            **(policy.model_dump(exclude={"author"}) if policy else {}),
        )
        if own or not rule:
            return entry
        return entry.model_copy(update={"generated": entry._stamp("lm" if rule.by_lm else "local")})


class Failure(Record):
    rule: str
    fault: str
    """The field and the example, such as "blocks.0: it allows issue_refund(amount=450)"."""


class PolicyTest(Record):
    """What running the examples found."""

    rules: int
    examples: int
    untested: int
    """Rules that have no example."""
    failures: list[Failure]


class PolicyFile(Request):
    """Rules, in the order of their texts.

    >>> Path("policies.yaml").write_text(PolicyFile.from_namespace(mem.long_term.namespace).as_yaml())
    >>> PolicyFile.read("policies.yaml").test().failures
    """

    timezone: str = "UTC"
    """The zone in which `test` reads the examples' hours and weekdays."""
    rules: list[FileRule]

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("must be a zone's name, such as Europe/Lisbon") from None
        return name

    @classmethod
    def from_namespace(cls, namespace: Namespace) -> Self:
        with namespace.read() as view:
            memories = list(rules_in_force(view, utc_now()))
        memories.sort(key=lambda each: (each.text.casefold(), each.text, each.speaker or ""))
        return cls(timezone=str(namespace.zone), rules=list(map(FileRule.from_memory, memories)))

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Raises `InvalidInput`, with the line and the cause."""
        try:
            with checked("path", path, Location).open("rb") as file:
                content = file.read(LARGEST_FILE + 1)
            if len(content) > LARGEST_FILE:
                raise Unreadable(f"it is larger than {LARGEST_FILE >> 20} MB")
            return cls.from_document(loaded(content))
        except OSError as error:
            raise InvalidInput(f"Can't read {path}: {error.strerror}.") from error
        except Unreadable as error:
            raise InvalidInput(f"{path}{f', line {error.line}' if error.line else ''}: {error}") from None

    @classmethod
    def from_document(cls, document: object) -> Self:
        if not isinstance(document, Lined) or not isinstance(document.get("rules"), list):
            raise Unreadable(f"it {'is empty' if document is None else 'has no rules'}. {_SHAPE}")
        rules = [_rule_of(each, number) for number, each in enumerate(document["rules"], start=1)]
        try:
            return cls.model_validate(document | {"rules": rules})
        except ValidationError as error:
            raise Unreadable(_described(error)) from None

    def as_yaml(self) -> str:
        """The same rules give the same text."""
        zone = "" if self.timezone == "UTC" else dumped({"timezone": self.timezone})
        return HEADER + zone + dumped({"rules": [rule.written() for rule in self.rules]})

    def test(self, namespaces: Sequence[Namespace] = ()) -> PolicyTest:
        """Run every example, with no model. It knows its own facts, and those of `namespaces`."""
        counts = [
            sum(len(each.blocks) + len(each.allows) for each in rule.policies.values()) for rule in self.rules
        ]
        failures = [
            Failure(rule=rule.text, fault=fault)
            for rule in self.rules
            for fault in _faults_of(rule, namespaces, ZoneInfo(self.timezone))
        ]
        return PolicyTest(
            rules=len(counts), examples=sum(counts), untested=counts.count(0), failures=failures
        )


def numbered_rules(content: bytes) -> list[tuple[int, FileRule]]:
    """A file's rules, each with its line. Raises `Unreadable`."""
    document: Any = loaded(content)
    rules = PolicyFile.from_document(document).rules
    return [(given.line, rule) for given, rule in zip(document["rules"], rules, strict=True)]


def _faults_of(rule: FileRule, namespaces: Sequence[Namespace], zone: tzinfo) -> list[str]:
    return [
        prefix + fault.removeprefix("policy.")
        for prefix, policy in rule.policies.items()
        for fault in faults(policy, namespaces, zone)
    ]


def _rule_of(given: object, number: int) -> FileRule:
    if not isinstance(given, Lined):
        raise Unreadable(f"rule {number} has no `text:`. {_SHAPE}")
    try:
        return FileRule.model_validate(given)
    except ValidationError as error:
        raise Unreadable(f"rule {number}: {_described(error)}", given.line) from None
    except InvalidInput as error:
        raise Unreadable(f"rule {number}: {error}", given.line) from None


def _described(error: ValidationError) -> str:
    return describe(error).replace("known argument", "known key")


def _written_policy(policy: Policy) -> dict[str, Any]:
    stored = policy.stored()
    examples = {name: list(map(_flat, each)) for name, each in stored.items() if name in ("blocks", "allows")}
    return {"breach": Block(policy.breach.strip()), **examples}


def _flat(example: dict[str, Any]) -> object:
    """As a person writes it: the action alone, or a call's own keys beside the others."""
    action, rest = example["action"], {key: value for key, value in example.items() if key != "action"}
    rest |= {"history": list(map(_flat, rest["history"]))} if "history" in rest else {}
    if isinstance(action, dict):
        return action | rest
    return {"action": action, **rest} if rest else action


def _digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
