"""Putting a policy file into force, in one write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from graph.errors import InvalidInput
from graph.records import Authority, Memory, MemoryType, Record, utc_now
from graph.view import Draft, View
from memory.portability.policy_file import FileRule, PolicyFile
from memory.requests import NewMemory
from memory.tiers.long_term import LongTermMemory
from memory.tiers.long_term.writing import Admit, Prepared, Writer, without_secrets
from meta.actions import read_action
from meta.coherence import Rule, rule_of
from meta.coherence.rule_index import rules_in_force
from meta.policies.attaching import corrected, vetted
from meta.policies.policy import Policy
from meta.policies.rules import CompiledRule, compiled_rule, policies_of
from meta.policies.scope import WITHIN
from meta.policies.writing import RuleWriter, with_rule


class ImportedRule(Record):
    outcome: Literal["added", "changed", "unchanged"]
    changed: list[str] = Field(default_factory=list)
    """The file's keys whose values the store now has in place of its own."""
    rule: Rule


class PolicyImport(Record):
    """What importing a policy file did."""

    rules: list[ImportedRule]
    replaced: list[Rule]
    """Rules that one of the file's has superseded."""
    not_in_file: list[Rule]
    """They stay in force."""
    warnings: list[str]


def import_policies(long_term: LongTermMemory, file: PolicyFile) -> PolicyImport:
    """Make each of the file's rules what the file says, with the user's authority: all of them, or none.

    A rule is known by its text and speaker. One that the file lacks is left as it is.

    >>> import_policies(mem.long_term, PolicyFile.read("policies.yaml"))
    """
    namespace, writer, now = long_term.namespace, long_term.writer, utc_now()
    namespace.require_writable()
    with namespace.read() as view:
        stored = _matched(view, file.rules)
    entries, fresh, notes = list[FileRule](), dict[int, Prepared](), list[str]()
    for entry, old in zip(file.rules, stored, strict=True):
        if not old and entry.valid_until and entry.valid_until <= now:
            notes.append(f"Rule {entry.label} has ended, and was left out.")
            continue
        with _naming(entry):
            entries.append(_vetted(entry, old, long_term))
            if not old:
                fresh[len(entries) - 1] = _prepared(entries[-1], writer)
    # A file's rules hold together, so none of them may retire another.
    beside = {*(old.id for old in stored if old), *(item.memory.id for item in fresh.values())}
    batch = [replace(item, beside=beside) for item in fresh.values()]

    def decide(draft: Draft, items: Sequence[Prepared], admit: Admit) -> PolicyImport:
        before, olds = list(rules_in_force(draft, utc_now())), _matched(draft, entries)
        new, done = dict(zip(fresh, items, strict=True)), dict[str, ImportedRule]()
        warnings = list(notes)
        for number, (entry, old) in enumerate(zip(entries, olds, strict=True)):
            with _naming(entry):
                if not old and number not in new:
                    raise InvalidInput("it was changed during the import. Run that again")
                taken = {*done, *(each.id for each in olds if each)}
                id = old.id if old else _admitted(draft, new[number], admit, taken, warnings)
                done[id] = _apply(draft, draft.get(id), entry, writer.rules, is_new=not old)
        after = {memory.id for memory in rules_in_force(draft, utc_now())}
        for entry, id in zip(entries, done, strict=True):
            if (
                id not in after
                and not draft.deferred
                and not (entry.valid_until and entry.valid_until <= now)
            ):
                with _naming(entry):
                    raise InvalidInput("it would not be in force. Give it the type constraint")
        others = [rule_of(memory) for memory in before if memory.id not in done]
        return PolicyImport(
            rules=list(done.values()),
            replaced=[rule for rule in others if rule.id not in after],
            not_in_file=[rule for rule in others if rule.id in after],
            warnings=list(dict.fromkeys(warnings)),
        )

    return writer.commit(batch, decide)


def prepared_alone(long_term: LongTermMemory, entry: FileRule) -> Prepared:
    """A new memory with all that the file says of it. Raises `InvalidInput` if its policy is refused."""
    entry = _vetted(entry, None, long_term)
    [item] = long_term.writer.read([_prepared(entry, long_term.writer)])
    return replace(item, memory=_checked_as(item.memory.replace(valid_until=entry.valid_until), entry))


@contextmanager
def _naming(entry: FileRule) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"Nothing was imported. Rule {entry.label}: {error}") from None


def _matched(view: View, entries: Iterable[FileRule]) -> list[Memory | None]:
    """Rules with the same words pair off in order."""
    stored = defaultdict[tuple[str, str | None], list[Memory]](list)
    for memory in rules_in_force(view, utc_now()):
        stored[_key(memory.text, memory.speaker)].append(memory)
    return [same.pop(0) if (same := stored[_key(each.text, each.speaker)]) else None for each in entries]


def _key(text: str, speaker: str | None) -> tuple[str, str | None]:
    clean, _ = without_secrets({"text": text, "speaker": speaker})
    return " ".join(clean["text"].split()), clean["speaker"]


def _vetted(entry: FileRule, old: Memory | None, long_term: LongTermMemory) -> FileRule:
    """With its secrets redacted. A policy that the rule has already is not tested again."""
    known = [_content(each) for each in policies_of(old)] if old else []
    namespaces = [long_term.namespace, *long_term.shared]

    def sound(policy: Policy) -> Policy:
        is_known = _content(policy) in known
        return policy if is_known else Policy.model_validate(vetted(policy, Authority.USER, namespaces))

    clean = sound(policy) if (policy := entry.policy) else None
    examples = {"blocks": clean.blocks, "allows": clean.allows} if clean else {}
    added = [sound(each).model_copy(update={"author": "agent"}) for each in entry.added]
    heading = entry.heading and without_secrets({"text": entry.heading})[0]["text"]
    return entry.model_copy(update={"added": added, "heading": heading, **examples})


def _content(policy: Policy) -> tuple[object, ...]:
    return policy.breach.strip(), policy.blocks, policy.allows


def _prepared(entry: FileRule, writer: Writer) -> Prepared:
    request = NewMemory.of(
        text=entry.text.strip(), memory_type=entry.type or MemoryType.CONSTRAINT, speaker=entry.speaker
    )
    own = {"policy": policy.stored()} if (policy := entry.policy) and not entry.writer else {}
    item = replace(writer.prepare(request, details=own), place=entry.heading)
    if not entry.writer:
        return item
    # The file has its policy, so no language model is paid to write one.
    [(memory, warning, _)] = replace(writer.rules, lm=None).understand([item.memory], [item.place])
    return replace(item, memory=memory, is_compiled=True, warnings=(warning,) if warning else ())


def _admitted(draft: Draft, item: Prepared, admit: Admit, taken: set[str], warnings: list[str]) -> str:
    """The file's rule is stored in its own words, even where it repeats another."""
    receipt = admit(item)
    warnings += receipt.warnings
    kept = draft.get(receipt.id)
    if kept.text != item.memory.text or kept.id in taken:
        return draft.put(item.memory, item.analysis, action="remember").id
    warnings += [f"Rule {kept.id} conflicts with {id}. See `memory conflicts`." for id in receipt.conflicts]
    return kept.id


def _apply(draft: Draft, old: Memory, entry: FileRule, rules: RuleWriter, *, is_new: bool) -> ImportedRule:
    was, new = FileRule.from_memory(old), old
    if entry.type not in (None, old.memory_type):
        new = rules.in_draft(draft, new.replace(memory_type=entry.type))
    if entry.valid_until != was.valid_until:
        if entry.valid_until and entry.valid_until <= old.at:
            raise InvalidInput(
                "valid_until: is before the rule was stored. To remove it, use `memory forget`"
            )
        new = new.replace(valid_until=entry.valid_until, expires_at=None)
    new = _checked_as(new, entry)
    before, after = was.written(), FileRule.from_memory(new).written()
    changed = [name for name in FileRule.model_fields if before.get(name) != after.get(name)]
    if changed:
        new = draft.put(new, action="update")
    if is_new:
        return ImportedRule(outcome="added", rule=rule_of(new))
    return ImportedRule(outcome="changed" if changed else "unchanged", changed=changed, rule=rule_of(new))


def _checked_as(memory: Memory, entry: FileRule) -> Memory:
    added, within = (
        [each.stored() for each in entry.added],
        entry.within and entry.within.model_dump(mode="json"),
    )
    details = {"watch": entry.watch, "added_policies": added, "corrections": None, WITHIN: within}
    memory = _with_details(_with_policy(memory, entry), **details)
    for each in entry.corrections:
        memory = corrected(memory, read_action(each.action), breaks=each.breaks)
    return memory


def _with_policy(memory: Memory, entry: FileRule) -> Memory:
    """What a writer generated stays the writer's, so that new tools and `compile_rules` still renew it."""
    now, policy = FileRule.from_memory(memory), entry.policy
    if (now.writer, now.policy) == (entry.writer, policy):
        return memory
    own = policy.stored() if policy and not entry.writer else None
    memory = _with_details(memory, matcher=None, policy=own)
    if not entry.writer or FileRule.from_memory(memory).generated == entry.generated:
        return memory
    rule = compiled_rule(memory) or CompiledRule(kind="rule", place=entry.heading)
    # It was written for another store's tools, so each of this one's is new to it.
    return with_rule(memory, rule.replace(policy=policy, by_lm=entry.writer == "lm", tools_seen=0))


def _with_details(memory: Memory, **details: Any) -> Memory:
    """An empty value removes its key."""
    kept = {kind: value for kind, value in (memory.details | details).items() if value or kind not in details}
    return memory.replace(details=kept)
